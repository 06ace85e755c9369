package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

// More changes of one sort than this are summed up.
const maxChangesListed = 5

// After an import or a first merge there can be any number, and a hook has a deadline.
const maxChangesRead = 1000

// startComparing begins the difference since a moment, which is zero if there is none to measure from.
func (w *writer) startComparing(ctx context.Context, since, now memory.Moment) func() (Difference, error) {
	if since.Time.IsZero() {
		return func() (Difference, error) { return Difference{}, nil }
	}
	return background.Start(func() (Difference, error) { return compare(ctx, w.memory, since, now, maxChangesRead) })
}

func (w *writer) changes(ctx context.Context, difference func() (Difference, error)) {
	d, err := difference()
	if w.note(err); d.From.Time.IsZero() {
		return
	}
	w.page.layouts[changesList].start = fmt.Sprintf("\nCHANGED SINCE %s, %s:\n- ", plain.Line(d.From.Label), plain.Ago(d.From.Time, w.now))
	for i, line := range slices.Concat(w.recordChanges(d), w.outsideChanges(d), codeChanges(d), w.edgeChanges(ctx, d)) {
		w.page.add(changesList, rankChange-15*i, line)
	}
}

func (w *writer) recordChanges(d Difference) (lines []string) {
	changes := slices.DeleteFunc(d.Records, func(c memory.Change) bool {
		own := !w.inShell && c.Session != "" && (c.Session == w.known || c.Session == w.agent.Session)
		// Another agent's task and steps are its own business.
		progress := c.Kind == gitstore.Task || c.Kind == gitstore.Step
		return own || progress && (c.Branch != w.memory.At.Branch || !w.inShell && memory.ProgressOf(c.Record).Owner != "")
	})
	if len(changes) <= maxChangesListed {
		for _, c := range changes {
			lines = append(lines, c.Describe(100))
		}
		return lines
	}
	// What was withdrawn matters most, since the agent may still be acting on it.
	var withdrawn, authors []string
	added := map[gitstore.Kind]int{}
	for _, c := range slices.Backward(changes) {
		if c.Action != memory.Added {
			withdrawn = append(withdrawn, c.Describe(100))
			continue
		}
		if added[c.Kind]++; !slices.Contains(authors, memory.Who(c.Entry)) {
			authors = append(authors, memory.Who(c.Entry))
		}
	}
	var counts []string
	for _, kind := range gitstore.Kinds() {
		if added[kind] > 0 {
			counts = append(counts, plain.Count(added[kind], string(kind)))
		}
	}
	if len(counts) > 0 {
		lines = append(lines, plain.List(authors, 3)+" added "+map[bool]string{true: "at least "}[d.more]+strings.Join(counts, ", ")+" (git know log)")
	}
	if len(withdrawn) > maxChangesListed {
		more := len(withdrawn) - maxChangesListed + 1
		withdrawn = append(withdrawn[:maxChangesListed-1], fmt.Sprintf("%d more were replaced or forgotten (git know log --all)", more))
	}
	return append(lines, withdrawn...)
}

// outsideChanges names the touched files that something else has changed.
func (w *writer) outsideChanges(d Difference) (lines []string) {
	if d.Switched() { // which explains them all
		return nil
	}
	me, _ := w.memory.Author() // with no identity, no commit can be told from the user's
	var paths []string
	for _, file := range slices.Backward(w.activity.Files) {
		outside := file.Outside.After(d.From.Time)
		// The agent's own `git pull` brings other people's changes too.
		i := slices.IndexFunc(d.Commits, func(c gitstore.Commit) bool {
			foreign := me.Email != "" && !strings.EqualFold(c.Author, me.Email)
			return slices.Contains(c.Files, file.Path) && (foreign || outside && !slices.Contains(w.status.Dirty, file.Path))
		})
		if !outside && i < 0 {
			continue
		}
		line := file.Path + " was changed outside this session"
		if i >= 0 {
			line += ", by " + d.Commits[i].Hash[:7]
		}
		lines, paths = append(lines, line), append(paths, file.Path)
	}
	if len(lines) > maxChangesListed {
		return []string{plain.List(paths, maxChangesListed) + " were changed outside this session"}
	}
	return lines
}

func codeChanges(d Difference) (lines []string) {
	if d.Switched() {
		lines = append(lines, fmt.Sprintf("switched from branch %s to %s", d.From.Branch, d.To.Branch))
	}
	describe := func(c gitstore.Commit) string { return c.Hash[:7] + " " + plain.Clip(plain.Line(c.Subject), 72) }
	switch n := len(d.Commits); {
	case n == 0 && !d.Switched() && d.From.Head != d.To.Head && d.To.Head != "" && d.From.Head != "":
		lines = append(lines, fmt.Sprintf("HEAD moved from %s to %s", d.From.Head[:7], d.To.Head[:7]))
	case n <= 3:
		for _, c := range slices.Backward(d.Commits) {
			lines = append(lines, "commit "+describe(c))
		}
	case n == maxCommits:
		lines = append(lines, fmt.Sprintf("%d or more commits, the latest %s", n, describe(d.Commits[0])))
	default:
		lines = append(lines, fmt.Sprintf("%d commits, the latest %s", n, describe(d.Commits[0])))
	}
	return lines
}
