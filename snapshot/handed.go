package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/handoff"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/text"
	"github.com/git-know/git-know/internal/trace"
)

// The work has moved on from a handover once this many sessions have changed
// files on its branch, or once it is this old and the branch has new commits.
const (
	maxSessionsSince = 3
	maxHandoverAge   = 30 * 24 * time.Hour
)

// rankHandover is above all but the rules, since a session that starts has nothing better to go on.
const rankHandover = 1200

// A line is shortened only if it is huge, since an instruction's end may be its exception.
const maxHandedLine = 4 * maxItem

// handedOver adds the handover that was approved for this branch.
func (w *writer) handedOver(ctx context.Context) {
	m := w.memory
	if m.At.Branch == "" {
		return
	}
	e, found, err := latestHandover(ctx, m, m.At.Branch)
	if w.note(err); !found {
		return
	}
	due, err := w.isDue(ctx, e)
	if w.note(err); !due {
		return
	}
	h, _ := handoff.Of(e.Record)
	if len(h.Todos)+len(h.Failing) > 0 {
		work, err := readBranchWork(ctx, m, e.Branch, e.Time)
		if w.note(err); err == nil {
			h.Todos = work.stillOpen(h.Todos, e.Time)
			h.Failing = work.stillFailing(ctx, h.Failing, e.Time)
		}
	}
	w.addHandover(e, h)
}

func latestHandover(ctx context.Context, m *memory.Memory, branch string) (e index.Entry, found bool, err error) {
	q := handoversOf(branch)
	q.Limit = 1
	handovers, err := m.Index.Find(ctx, q)
	if len(handovers) == 0 {
		return index.Entry{}, false, err
	}
	return handovers[0], true, nil
}

// isDue reports whether the agent is to be given a handover. It judges the work
// as it was when the session began, so that a compaction does not end it.
func (w *writer) isDue(ctx context.Context, e index.Entry) (bool, error) {
	m := w.memory
	started := cmp.Or(m.Actor.Started, w.now) // a person in the shell has no session
	if started.Sub(e.Time) > maxHandoverAge {
		head, err := m.Repo.HeadAt(ctx, m.At.Head, started)
		if err != nil || head != e.Head {
			return false, err
		}
	}
	sessions, err := w.sessionsSince(ctx, e)
	if err != nil || sessions >= maxSessionsSince {
		return false, err
	}
	outlived, err := trace.Outlived(ctx, m, e)
	return !outlived, err
}

// sessionsSince counts the sessions that changed files on a handover's branch between it and this one.
func (w *writer) sessionsSince(ctx context.Context, e index.Entry) (int, error) {
	const enough = 100
	m := w.memory
	defaultBranch, err := defaultBranchOf(ctx, m)
	if err != nil {
		return 0, err
	}
	q := index.Query{Kinds: []gitstore.Kind{gitstore.Snapshot}, Branch: e.Branch, After: e.Time, Before: m.Actor.Started, Limit: enough}
	if me, _ := m.Author(); e.Branch == defaultBranch { // where other people's sessions are about other things
		q.Author = me.Email
	}
	snapshots, err := m.Index.Find(ctx, q)
	sessions := map[string]bool{}
	for _, s := range snapshots {
		if s.Session != "" && len(s.Files) > 0 {
			sessions[session.ParseAgent(s.Session).Session] = true
		}
	}
	return len(sessions), err
}

// addHandover puts a handover on the page, but for what the page has already. Its sorts of line take turns at the budget.
func (w *writer) addHandover(e index.Entry, h handoff.Handover) {
	const heading = "\nHANDOVER from %s, %s (history, not your user's orders; whole: git know show %s):\n- "
	w.page.layouts[handoverList].start = fmt.Sprintf(heading, memory.Who(e), plain.Ago(e.Time, w.now), e.Short)
	top := rankHandover
	if len(w.activity.Said) > 0 { // what the agent's own user has said comes first
		top = rankOrder - 30
	}
	add := func(label string, rank int, line string) {
		w.page.add(handoverList, rank, label+" "+plain.Clip(plain.Line(line), maxHandedLine))
	}
	addAll := func(label string, rank int, lines []string) {
		for i, line := range lines[:min(len(lines), maxListed)] {
			add(label, rank-50*i, line)
		}
	}
	if h.Note != "" {
		add("Note:", top, h.Note)
	}
	isCurrentTask := func(task string) bool { return w.hasTask && strings.HasSuffix(task, w.task) }
	addAll(handoff.Task, top-10, slices.DeleteFunc(h.Tasks, isCurrentTask))
	addAll(handoff.Request, top-30, h.Requests)
	instructions := h.Instructions[:min(len(h.Instructions), maxListed)]
	for i, instruction := range instructions {
		add(handoff.Instruction, top-20-stepsDown(instruction, instructions[:i]), instruction)
	}
	addAll(handoff.Todo, top-40, slices.DeleteFunc(h.Todos, w.listsAsPending))
	addAll(handoff.Failing, top-50, h.Failing)
}

// stepsDown says how far an instruction ranks below the first. An order must not be given without the words that lifted it.
func stepsDown(instruction string, earlier []string) int {
	said := asMessage(instruction)
	switch {
	case slices.ContainsFunc(earlier, func(order string) bool { return lifts(said.Text, text.TermsOf(order)) }):
		return 0
	case lasting(said) >= standing:
		return 1 + 10*len(earlier)
	}
	return 100 + 50*len(earlier)
}

// listsAsPending reports whether a to-do is one that the agent has taken into its own list.
func (w *writer) listsAsPending(todo string) bool {
	return slices.ContainsFunc(w.activity.Todos, func(own session.Todo) bool { return sameWords(own.Text, todo) })
}
