package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/text"
	"github.com/git-know/git-know/internal/trace"
)

// The default branch never ends, so its work is that of this long before its last session.
const defaultBranchSpan = 7 * 24 * time.Hour

// branchWork is what the sessions of one branch have done since some time, in any work tree.
type branchWork struct {
	memory        *memory.Memory
	branch        string
	defaultBranch string
	since         time.Time
	sessions      []branchSession // the one that started first is first
	doneSteps     []index.Entry
}

// A branchSession was on the branch at some time, and may have been on others.
type branchSession struct {
	history.Session
	activity session.Activity
	turns    []history.Turn
}

// readBranchWork reads what is stored and what is spooled. It stores nothing, so a hook may call it.
func readBranchWork(ctx context.Context, m *memory.Memory, branch string, since time.Time) (*branchWork, error) {
	defaultBranch, err := defaultBranchOf(ctx, m)
	if err != nil {
		return nil, err
	}
	b := &branchWork{memory: m, branch: branch, defaultBranch: defaultBranch, since: since}
	listed, err := b.listSessions(ctx)
	if err != nil {
		return nil, fmt.Errorf("finding the sessions of %s: %w", branch, err)
	}
	for _, s := range listed {
		read, err := readSession(ctx, m, s)
		if err != nil {
			return nil, fmt.Errorf("reading session %s: %w", s.ID, err)
		}
		b.sessions = append(b.sessions, read)
	}
	slices.SortStableFunc(b.sessions, func(x, y branchSession) int { return x.Started.Compare(y.Started) })

	steps, err := m.Index.Find(ctx, index.Query{Kinds: []gitstore.Kind{gitstore.Step}, Branch: branch, After: since, Anywhere: true})
	b.doneSteps = slices.DeleteFunc(steps, func(e index.Entry) bool { return memory.ProgressOf(e.Record).Status == contextfile.Active })
	return b, err
}

func defaultBranchOf(ctx context.Context, m *memory.Memory) (string, error) {
	config, err := m.Config()
	if err != nil {
		return "", err
	}
	return m.Repo.DefaultBranch(ctx, config)
}

func (b *branchWork) listSessions(ctx context.Context) (sessions []history.Session, err error) {
	filter := history.Filter{Branch: b.branch, Since: b.since, Trivial: true}
	if b.branch == b.defaultBranch {
		last, err := history.Sessions(ctx, b.memory, history.Filter{Branch: b.branch, Since: b.since, Trivial: true, Limit: 1})
		if len(last.Sessions) == 0 {
			return nil, err
		}
		if start := last.Sessions[0].Ended.Add(-defaultBranchSpan); start.After(b.since) {
			filter.Since = start
		}
	}
	list, err := history.Sessions(ctx, b.memory, filter)
	if len(list.Sessions) == 0 {
		return nil, err
	}
	predates, err := trace.Predates(ctx, b.memory, b.branch)
	if err != nil {
		return nil, err
	}
	for _, s := range list.Sessions {
		// An imported session may come from a clone that had the branch before this one did.
		state, _ := session.ParseAgent(s.ID).State(b.memory.Repo)
		onNamesake := state.Worked && predates(s.Ended)
		if slices.Contains(s.Branches, b.branch) && !onNamesake {
			sessions = append(sessions, s)
		}
	}
	return sessions, nil
}

func readSession(ctx context.Context, m *memory.Memory, s history.Session) (branchSession, error) {
	who := session.ParseAgent(s.ID)
	stored, err := history.Activity(ctx, m, who)
	if err != nil {
		return branchSession{}, err
	}
	events, err := session.Peek(m.Repo, who).Events()
	if err != nil {
		return branchSession{}, err
	}
	turns, err := history.Conversation(ctx, m, s.ID)
	return branchSession{Session: s, activity: stored.Fold(events), turns: turns}, err
}

// branchAt returns the branch on which the turn that was under way at some time ended.
func (s branchSession) branchAt(when time.Time) string {
	for _, t := range slices.Backward(s.turns) {
		if !t.Time.After(when) && t.Branch != "" {
			return t.Branch
		}
	}
	return s.Branch()
}

// leftTodosOn reports whether a session's to-dos are about a branch: it ended there, or made its last edit there.
func (s branchSession) leftTodosOn(branch string) bool {
	if s.Branch() == branch {
		return true
	}
	for _, t := range slices.Backward(s.turns) {
		if slices.ContainsFunc(t.Steps, func(step history.Step) bool { return step.Edit != nil }) {
			return t.Branch == branch
		}
	}
	return false
}

// sameWords is how two sessions' to-dos are matched, since their ids are each session's own.
func sameWords(a, b string) bool {
	wordsOfA := text.Words(a)
	return a == b || (len(wordsOfA) > 0 && slices.Equal(wordsOfA, text.Words(b)))
}

// addNew appends the lines that a list does not have yet.
func addNew(list []string, lines ...string) []string {
	for _, line := range lines {
		if !slices.ContainsFunc(list, func(known string) bool { return sameWords(known, line) }) {
			list = append(list, line)
		}
	}
	return list
}

// openTodos returns the to-dos that a session left open, and no later one finished.
func (b *branchWork) openTodos(ctx context.Context) (open []string) {
	portable := b.portable(ctx)
	for _, s := range b.sessions {
		if !s.leftTodosOn(b.branch) {
			continue
		}
		for _, todo := range s.Todos {
			if !b.finished(todo.Text, s.Started, s.ID) {
				open = addNew(open, portable(todo.Text))
			}
		}
	}
	return open
}

// stillOpen returns those of the to-dos from some time that have not been finished since.
func (b *branchWork) stillOpen(todos []string, then time.Time) []string {
	return slices.DeleteFunc(slices.Clone(todos), func(todo string) bool { return b.finished(todo, then, "") })
}

// finished reports whether a to-do was finished after some time, as a step or by a session other than its owner.
func (b *branchWork) finished(todo string, after time.Time, owner string) bool {
	isDone := func(other session.Todo) bool {
		return other.Done() && (sameWords(other.Text, todo) || sameWords(b.memory.Repo.Portable(other.Text), todo))
	}
	for _, s := range b.sessions {
		if s.ID != owner && s.Ended.After(after) && slices.ContainsFunc(s.activity.Todos, isDone) {
			return true
		}
	}
	return slices.ContainsFunc(b.doneSteps, func(step index.Entry) bool { return step.Time.After(after) && sameWords(step.Text, todo) })
}

// portable returns Repo.Portable for texts that come from any work tree, a removed one included.
func (b *branchWork) portable(ctx context.Context) func(string) string {
	repo := b.memory.Repo
	roots := []string{repo.Root()}
	trees, _ := repo.Worktrees(ctx) // without them, the sessions' own are still known
	for _, tree := range trees {
		roots = append(roots, tree.Root())
	}
	for _, s := range b.sessions {
		if s.Tree != "" {
			roots = append(roots, s.Tree)
		}
	}
	// One work tree may be inside another, so the longest comes first.
	slices.SortFunc(roots, func(x, y string) int { return len(y) - len(x) })
	var pairs []string
	for _, root := range roots {
		pairs = append(pairs, root+"/", repo.Root()+"/")
	}
	moveHere := strings.NewReplacer(pairs...)
	return func(words string) string {
		words = repo.Portable(moveHere.Replace(words))
		for _, tree := range trees { // for a path that is only the top of one
			words = tree.Portable(words)
		}
		return words
	}
}
