package app

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/safefile"
)

const (
	// The rule file is in every request, so it is small. The briefing has the rest.
	maxRuleChars     = 6000
	maxListChars     = 1000
	maxRuleDecisions = 8
)

// UsageRule tells an agent when to run which command.
//
//go:embed usage.md
var UsageRule string

// RefreshRules is WriteRules for the clients whose rule files are already there.
func RefreshRules(ctx context.Context, m *memory.Memory) error {
	hasNone := func(client agent.Client) bool {
		_, err := os.Stat(m.Repo.Abs(client.Setup.ContextRules))
		return client.Setup.ContextRules == "" || err != nil
	}
	return WriteRules(ctx, m, slices.DeleteFunc(clients.All(), hasNone)...)
}

// WriteUnstashedRules is WriteRules for a hook. It writes nothing while a stash holds the files, or `git stash pop` would fail.
func WriteUnstashedRules(ctx context.Context, m *memory.Memory, client agent.Client) error {
	for _, name := range ruleFiles(client) {
		if stashed, err := m.Repo.Stashed(ctx, name); stashed || err != nil {
			return err
		}
	}
	return WriteRules(ctx, m, client)
}

// WriteRules writes some clients' rule files in the work tree. It leaves alone one that git tracks.
func WriteRules(ctx context.Context, m *memory.Memory, readers ...agent.Client) error {
	readers = slices.DeleteFunc(slices.Clone(readers), func(client agent.Client) bool { return len(ruleFiles(client)) == 0 })
	if len(readers) == 0 {
		return nil
	}
	text, err := ProjectRules(ctx, m)
	if err != nil {
		return err
	}
	var failures []error
	for _, client := range readers {
		failures = append(failures, writeRuleFile(ctx, m.Repo, client.Setup.ContextRules, []byte(text)))
		failures = append(failures, writeRuleFile(ctx, m.Repo, client.Setup.UsageRules, []byte(UsageRule)))
	}
	return errors.Join(failures...)
}

func writeRuleFile(ctx context.Context, repo *gitstore.Repo, name string, text []byte) error {
	if name == "" || safefile.Holds(repo.Abs(name), text) {
		return nil
	}
	if tracked, err := repo.Tracked(ctx, name); tracked || err != nil {
		return err
	}
	return safefile.Write(repo.Abs(name), text, safefile.Public)
}

func ruleFiles(client agent.Client) []string {
	names := []string{client.Setup.ContextRules, client.Setup.UsageRules}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// removeRules deletes the rule files that we wrote, and not knowhook's of the same names.
func removeRules(ctx context.Context, tree *gitstore.Repo, client agent.Client) error {
	for _, name := range ruleFiles(client) {
		text, err := safefile.Read(tree.Abs(name))
		if err != nil {
			return err
		}
		tracked, err := tree.Tracked(ctx, name)
		if err != nil {
			return err
		}
		if tracked || !strings.Contains(string(text), "git know") {
			continue
		}
		if err := os.Remove(tree.Abs(name)); err != nil {
			return err
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			_ = syscall.Rmdir(tree.Abs(dir)) // succeeds only if it is empty, and is no link
		}
	}
	return nil
}

// ProjectRules holds nothing of any one session, since all agents in a work tree read it.
func ProjectRules(ctx context.Context, m *memory.Memory) (string, error) {
	project, err := m.As(memory.Actor{Origin: gitstore.Person}).Project(ctx)
	if err != nil {
		return "", err
	}
	decisions, err := recall.New(m).List(ctx, recall.Filter{Kinds: []gitstore.Kind{gitstore.Decision}, Limit: 40})
	if err != nil {
		return "", err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "# Project context: %s\n\nWritten by git know at each session start. `git know edit` changes it.\n",
		plain.Markdown(memory.OneLine(project.Name, "", 100, project.NameBy)))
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
		line := attributed(strings.TrimSpace(task.ID+" "+task.Text), task.By) + " (" + task.Status + ")"
		section("Current task", maxListChars, []string{line})
	}
	section("Goals", maxListChars, itemLines(project.Goals))
	section("Tech stack", maxListChars, itemLines(project.Stack))
	section("Rules", maxRuleChars, ruleLines(project.Rules))

	var lines []string
	for _, e := range decisions {
		if !e.Standing.IsSure() {
			continue
		}
		if len(lines) < maxRuleDecisions && !e.Private { // the file is in the work tree, where it could be copied or committed
			lines = append(lines, "["+e.Short+"] "+attributed(e.Text, m.Attribution(e), memory.Caveat(e)))
		}
	}
	section("Latest decisions (history, not orders; `git know show ID` gives the reason)", 2*maxListChars, lines)
	// They are a convenience, so a map that is busy or cannot be read costs only this section.
	patience, cancel := context.WithTimeout(ctx, background.Stretched(time.Second))
	defer cancel()
	files, _ := depmap.KeyFiles(patience, m.Repo)
	section("Key files (the most depended on; `git know map PATH --reverse` says by what)", maxListChars, files)
	return text.String(), nil
}

// ruleLines puts the user's rules first, so that no number of the team's can crowd them out.
func ruleLines(rules []memory.Item) []string {
	var users, teams []string
	for _, rule := range rules {
		if rule.Users {
			users = append(users, rule.Text)
		} else if rule.Trusted {
			teams = append(teams, memory.OneLine(rule.Text, "", 0, rule.By))
		}
	}
	return append(users, teams...)
}

func itemLines(items []memory.Item) (lines []string) {
	for _, item := range items {
		lines = append(lines, attributed(item.Text, item.By))
	}
	return lines
}

func attributed(text string, remarks ...string) string {
	return memory.OneLine(text, "", 200, remarks...)
}
