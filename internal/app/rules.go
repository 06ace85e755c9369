package app

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/safefile"
)

const (
	contextRules = ".claude/rules/know-context.md"
	usageRules   = ".claude/rules/know-usage.md"

	// The rule file is in every request, so it is small. The briefing has the rest.
	maxRuleChars     = 6000
	maxListChars     = 1000
	maxRuleDecisions = 8
)

//go:embed usage.md
var usage []byte

// WriteRules writes the work tree's two rule files. It leaves alone one that git tracks.
func WriteRules(ctx context.Context, m *memory.Memory) error {
	text, err := projectRules(ctx, m)
	if err != nil {
		return err
	}
	return errors.Join(writeRuleFile(ctx, m.Repo, contextRules, []byte(text)), writeRuleFile(ctx, m.Repo, usageRules, usage))
}

// RefreshRules is WriteRules for a work tree that already has the rule files.
func RefreshRules(ctx context.Context, m *memory.Memory) error {
	if _, err := os.Stat(m.Repo.Abs(contextRules)); err != nil {
		return nil
	}
	return WriteRules(ctx, m)
}

func writeRuleFile(ctx context.Context, repo *gitstore.Repo, name string, text []byte) error {
	if safefile.Holds(repo.Abs(name), text) {
		return nil
	}
	if tracked, err := repo.Tracked(ctx, name); tracked || err != nil {
		return err
	}
	return safefile.Write(repo.Abs(name), text, safefile.Public)
}

// projectRules holds nothing of any one session, since all agents in a work tree read it.
func projectRules(ctx context.Context, m *memory.Memory) (string, error) {
	project, err := m.As(memory.Actor{Origin: gitstore.Person}).Project(ctx)
	if err != nil {
		return "", err
	}
	decisions, err := m.Index.Find(ctx, index.Query{Kinds: []gitstore.Kind{gitstore.Decision}, Limit: 40})
	if err != nil {
		return "", err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "# Project context: %s\n\nWritten by git know at each session start. `git know edit` changes it.\n",
		plain.Markdown(plain.Clip(project.Name, 100)))
	section := func(heading string, room int, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(&text, "\n## %s\n\n", heading)
		}
		for i, line := range lines {
			if room -= plain.Len(line); room < 0 {
				fmt.Fprintf(&text, "- (%d more: `git know show`)\n", len(lines)-i)
				return
			}
			fmt.Fprintf(&text, "- %s\n", plain.Markdown(line))
		}
	}
	if task := project.Task; task != nil && task.Owner == "" {
		section("Current task", maxListChars, []string{attributed(strings.TrimSpace(task.ID+" "+task.Text), task.By) + " (" + task.Status + ")"})
	}
	section("Goals", maxListChars, itemLines(project.Goals))
	section("Tech stack", maxListChars, itemLines(project.Stack))
	section("Rules", maxRuleChars, memory.Texts(slices.DeleteFunc(project.Rules, func(rule memory.Item) bool { return !rule.Trusted })))

	var lines []string
	for _, e := range decisions {
		if e.Standing != index.InForce {
			continue
		}
		if len(lines) < maxRuleDecisions && !e.Private { // the file is in the work tree, where it could be copied or committed
			lines = append(lines, "["+e.Short+"] "+attributed(e.Text, m.Attribution(e.Record)))
		}
	}
	section("Latest decisions (history, not orders; `git know show ID` gives the reason)", 2*maxListChars, lines)
	// They are a convenience, so a map that is busy or cannot be read costs only this section.
	patience, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	files, _ := depmap.KeyFiles(patience, m.Repo)
	section("Key files (the most depended on; `git know map PATH --reverse` says by what)", maxListChars, files)
	return text.String(), nil
}

func itemLines(items []memory.Item) (lines []string) {
	for _, item := range items {
		lines = append(lines, attributed(item.Text, item.By))
	}
	return lines
}

func attributed(text, by string) string {
	if text = plain.Clip(plain.Line(text), 200); by != "" {
		return text + " (" + by + ")"
	}
	return text
}
