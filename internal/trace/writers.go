package trace

import (
	"bytes"
	"context"
	"encoding/json"
	"path"
	"slices"
	"time"

	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/turn"
)

// No tag finds the writer of a line that no edit accounts for, so the search for it is kept short.
const (
	maxSearchedCommits = 3
	maxSearchedTurns   = 50 // before each
)

// writersOf returns the turns that wrote the lines of some files, or made their commits.
func writersOf(ctx context.Context, m *memory.Memory, files []*file, commits []Source) ([]Writer, error) {
	acts, err := taggedActs(ctx, m, files, commits)
	if err != nil {
		return nil, err
	}
	makers := map[string]*act{}
	trees := map[string]string{"": m.Repo.Root()}
	for _, commit := range commits {
		if maker := makerOf(commit.Hash, acts); maker != nil {
			makers[commit.Hash] = maker
			trees[commit.Hash] = maker.tree
		}
	}
	var credits []credit
	for _, f := range files {
		f.claimByEdits(acts, trees)
		if f.numbered {
			if err := f.searchByTime(ctx, m, commits); err != nil {
				return nil, err
			}
		}
		credits = append(credits, f.credits()...)
	}
	for _, commit := range commits {
		maker := makers[commit.Hash]
		isExplained := slices.ContainsFunc(credits, func(c credit) bool { return c.commit == commit.Hash })
		if maker == nil || isExplained {
			continue
		}
		// If it edited the file, and its edits lack these lines, then they are someone else's.
		if len(commit.Lines) == 0 || !files[0].isEditedIn(maker.record.Session, acts) {
			credits = append(credits, credit{claim: claim{maker, ByCommitting}, commit: commit.Hash})
		}
	}
	return describe(ctx, m, credits)
}

// taggedActs returns those of the turns that edited one of the files or made one of the commits.
func taggedActs(ctx context.Context, m *memory.Memory, files []*file, commits []Source) ([]*act, error) {
	q := index.Query{Tags: []string{}}
	for _, commit := range commits {
		q.Tags = append(q.Tags, turn.CommitTag(commit.Hash))
	}
	for _, f := range files {
		for _, name := range f.names {
			q.Tags = append(q.Tags, turn.EditTag(name))
		}
		for _, l := range f.lines {
			// The record of the step that made a commit may begin just after it.
			if by := l.by.Add(time.Hour); l.asked && by.After(q.Before) {
				q.Before = by
			}
		}
	}
	turns, err := m.Index.Find(ctx, turnQuery(q))
	return actsIn(turns), err
}

// makerOf returns the command that made a commit, or nil.
func makerOf(commit string, acts []*act) *act {
	for _, a := range acts {
		if a.Ran != nil && a.Ran.Commit != "" && turn.CommitTag(a.Ran.Commit) == turn.CommitTag(commit) {
			return a
		}
	}
	return nil
}

func (f *file) isEditedIn(session string, acts []*act) bool {
	return slices.ContainsFunc(acts, func(a *act) bool { return a.record.Session == session && f.isEditedBy(a) })
}

// searchByTime looks for the writers of the lines that no edit accounts for.
func (f *file) searchByTime(ctx context.Context, m *memory.Memory, commits []Source) error {
	if err := f.searchBefore(ctx, m, "", m.At.Head); err != nil {
		return err
	}
	for _, commit := range commits[:min(len(commits), maxSearchedCommits)] {
		parent := ""
		if len(commit.Parents) > 0 {
			parent = commit.Parents[0]
		}
		if err := f.searchBefore(ctx, m, commit.Hash, parent); err != nil {
			return err
		}
	}
	return nil
}

// searchBefore reads the turns between a commit and the one before it that changed the file.
func (f *file) searchBefore(ctx context.Context, m *memory.Memory, commit, parent string) error {
	open := f.openLines(commit)
	if len(open) == 0 {
		return nil
	}
	by := f.lines[open[0]].by
	q := turnQuery(index.Query{After: by.Add(-patience), Before: by})
	q.Limit = maxSearchedTurns
	if found, err := m.Index.CountUpTo(ctx, q, 1); found == 0 {
		return err
	}
	_, since, err := m.Repo.LastChange(ctx, parent, f.names[0], q.After)
	if err != nil {
		return err
	}
	if start := since.Add(-underWay); start.After(q.After) { // a turn has the time of its start
		q.After = start
	}
	turns, err := m.Index.Find(ctx, q)
	acts := actsIn(slices.DeleteFunc(turns, func(e index.Entry) bool { return !f.isNamedIn(e.Detail) }))
	if commit == "" {
		acts = selected(acts, func(a *act) bool { return a.tree == "" || m.Repo.IsRoot(a.tree) })
	}
	f.claimByTime(commit, since, acts)
	return err
}

// isNamedIn spares the decoding of a turn that has nothing to do with the file.
func (f *file) isNamedIn(detail []byte) bool {
	return slices.ContainsFunc(f.names, func(name string) bool {
		encoded, _ := json.Marshal(path.Base(name)) // a string always can be
		return bytes.Contains(detail, bytes.Trim(encoded, `"`))
	})
}

// A credit gives one line, or only a commit, to a step.
type credit struct {
	claim
	line   int // 0 if it has no number
	commit string
}

func (f *file) credits() (credits []credit) {
	for i, l := range f.lines {
		if !l.asked || l.claim == nil {
			continue
		}
		c := credit{claim: *l.claim, commit: l.commit}
		if f.numbered {
			c.line = i + 1
		}
		credits = append(credits, c)
	}
	return credits
}
