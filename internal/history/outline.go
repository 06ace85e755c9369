package history

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/turn"
)

// A session's first request is nearly always among this many of its first messages.
const openingMessages = 2

// An outline is the list of a session's records, and the few of them that describe it.
type outline struct {
	who session.Agent
	// Each is oldest first.
	messages, turns, activities, tasks []index.Stub

	subagents map[string]index.Stub // the last activity of each
	recorded  bool                  // it made a record on purpose, such as a decision
	size      int64                 // of its records, in bytes

	records map[gitstore.ID]index.Entry // those that have been read
}

// outlines lists the records of some sessions, and reads none.
func outlines(ctx context.Context, m *memory.Memory, names []string) ([]*outline, error) {
	stubs, err := m.Index.Stubs(ctx, names)
	if err != nil {
		return nil, fmt.Errorf("listing the records of sessions: %w", err)
	}
	all := make([]*outline, len(names))
	byName := map[string]*outline{}
	records := map[gitstore.ID]index.Entry{}
	for i, name := range names {
		all[i] = &outline{who: session.ParseAgent(name), subagents: map[string]index.Stub{}, records: records}
		byName[name] = all[i]
	}
	for _, stub := range stubs {
		if o := byName[session.ParseAgent(stub.Session).Session]; o != nil {
			o.add(stub)
		}
	}
	return all, nil
}

func (o *outline) add(stub index.Stub) {
	if stub.Session != o.who.Session {
		if stub.Kind == gitstore.Activity {
			o.subagents[stub.Session] = stub
		}
		return
	}
	switch stub.Kind {
	case gitstore.Message:
		o.messages = append(o.messages, stub)
	case gitstore.Turn:
		o.turns = append(o.turns, stub)
	case gitstore.Activity:
		o.activities = append(o.activities, stub)
	case gitstore.Task:
		o.tasks = append(o.tasks, stub)
	}
	o.size += stub.Size
	o.recorded = o.recorded || slices.Contains(memory.StatementKinds(), stub.Kind)
}

func head[T any](items []T, n int) []T { return items[:min(len(items), n)] }

func tail[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }

// mayBeTrivial is false if the list of a session's records already shows that it is not.
func (o *outline) mayBeTrivial() bool {
	return !o.recorded && len(o.subagents) == 0 && len(o.messages) <= maxTrivialMessages && o.size <= maxTrivialSize
}

// needed returns the records that describe reads.
func (o *outline) needed() []index.Stub {
	messages := head(o.messages, openingMessages)
	turns := tail(o.turns, 1)
	if o.mayBeTrivial() {
		messages = o.messages
		turns = o.turns
	}
	needed := slices.Concat(messages, turns, tail(o.activities, 1), o.tasks)
	for _, activity := range o.subagents {
		needed = append(needed, activity)
	}
	return needed
}

// readInto reads records with one query, since preparing a query costs more than a record does.
func readInto(ctx context.Context, m *memory.Memory, records map[gitstore.ID]index.Entry, stubs []index.Stub) error {
	if len(stubs) == 0 {
		return nil
	}
	ids := make([]gitstore.ID, len(stubs))
	for i, stub := range stubs {
		ids[i] = stub.ID
	}
	entries, err := m.Index.Find(ctx, index.Query{IDs: ids, Ended: true})
	if err != nil {
		return fmt.Errorf("reading the records of sessions: %w", err)
	}
	for _, e := range entries {
		records[e.ID] = e
	}
	return nil
}

// describeAll returns the sessions of some outlines, in their order.
func describeAll(ctx context.Context, m *memory.Memory, all []*outline) ([]Session, error) {
	if len(all) == 0 {
		return nil, nil
	}
	var needed []index.Stub
	for _, o := range all {
		needed = append(needed, o.needed()...)
	}
	if err := readInto(ctx, m, all[0].records, needed); err != nil {
		return nil, err
	}
	sessions := make([]Session, len(all))
	for i, o := range all {
		if _, found := firstRequest(o.said()); !found && len(o.messages) > openingMessages {
			if err := readInto(ctx, m, o.records, o.messages); err != nil {
				return nil, err
			}
		}
		sessions[i] = o.describe(m.Repo)
	}
	return sessions, nil
}

// describe joins the records that have been read to what the hooks have spooled since.
func (o *outline) describe(repo *gitstore.Repo) Session {
	journal := session.Peek(repo, o.who)
	events, _ := journal.Events() // without its spool, the session is as it was last stored
	var stored session.Activity
	for _, stub := range tail(o.activities, 1) {
		stored = o.activityIn(stub)
	}
	stored.Said = o.said()
	activity := stored.Fold(events)
	activity.Commands = append(activity.Commands, stored.Commands...)

	latest, steps := o.lastTurn()
	s := Session{
		ID:      o.who.Session,
		Title:   o.title(activity.Said),
		Client:  cmp.Or(latest.Client, journal.State.Client, clients.Default().Name),
		Tree:    cmp.Or(latest.Tree, journal.State.Tree),
		Files:   o.files(activity),
		Todos:   slices.DeleteFunc(activity.Todos, session.Todo.Done),
		Failing: activity.Failing,
		Pull:    activity.Pull,
	}
	for _, file := range activity.Files {
		if file.Time.After(s.LastEdit) {
			s.LastEdit = file.Time
		}
	}
	s.Branches = o.branches(journal.State)
	s.Started, s.Ended = o.span(activity, steps, journal.State)
	s.Open = journal.State.Worked && journal.State.Ended.IsZero() && time.Since(journal.LastHeard()) < session.Abandoned
	s.Trivial = o.isTrivial(repo, activity, steps)
	return s
}

func (o *outline) isTrivial(repo *gitstore.Repo, activity session.Activity, steps []turn.Step) bool {
	if !o.mayBeTrivial() || leftWork(activity) || !isSmallTalk(activity.Said) {
		return false
	}
	if len(activity.Said) == 0 && len(activity.Commands) > 0 { // it was under way when it was first heard
		return false
	}
	for _, s := range o.who.PeekSteps(repo) {
		steps = append(steps, s.Step)
	}
	return !isWork(steps)
}

// said returns the messages that have been read.
func (o *outline) said() (messages []session.Said) {
	for _, stub := range o.messages {
		if said, ok := SaidIn(o.records[stub.ID]); ok {
			messages = append(messages, said)
		}
	}
	return messages
}

func (o *outline) activityIn(stub index.Stub) session.Activity {
	var detail ActivityDetail
	if e := o.records[stub.ID]; !e.Forgotten {
		_ = json.Unmarshal(e.Detail, &detail) // one damaged record must not hide every session
	}
	return detail.Activity
}

// lastTurn returns the newest turn, and the steps of all that have been read.
func (o *outline) lastTurn() (latest turn.Detail, steps []turn.Step) {
	for _, stub := range o.turns {
		if e, isRead := o.records[stub.ID]; isRead {
			latest = turn.Of(e.Record)
			steps = append(steps, latest.Steps...)
		}
	}
	return latest, steps
}

func (o *outline) files(own session.Activity) (paths []string) {
	files := slices.Clip(own.Files)
	for _, stub := range o.subagents {
		files = append(files, o.activityIn(stub).Files...)
	}
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// branches returns each branch that the session was on, in the order in which it left them.
func (o *outline) branches(state session.State) (branches []string) {
	// An activity may have been stored later, from another branch.
	stubs := slices.Concat(o.messages, o.turns)
	slices.SortStableFunc(stubs, func(a, b index.Stub) int { return a.Time.Compare(b.Time) })
	if len(stubs) == 0 {
		stubs = o.activities
	}
	for _, stub := range slices.Backward(stubs) {
		if stub.Branch != "" && !slices.Contains(branches, stub.Branch) {
			branches = append(branches, stub.Branch)
		}
	}
	if len(stubs) == 0 && state.Branch != "" {
		return []string{state.Branch}
	}
	slices.Reverse(branches)
	return branches
}

// span returns the times of the first and the last thing that was said or done.
func (o *outline) span(activity session.Activity, steps []turn.Step, state session.State) (started, ended time.Time) {
	var times []time.Time
	for _, stub := range slices.Concat(o.messages, o.turns) {
		times = append(times, stub.Time)
	}
	for _, s := range steps {
		times = append(times, s.Time)
	}
	for _, said := range activity.Said {
		times = append(times, said.Time)
	}
	for _, file := range activity.Files {
		times = append(times, file.Time)
	}
	for _, command := range activity.Commands {
		times = append(times, command.Time)
	}
	times = slices.DeleteFunc(times, func(t time.Time) bool { return t.Unix() <= 0 }) // a transcript need not give one
	switch {
	case len(times) > 0:
		return slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)
	case len(o.activities) > 0:
		return o.activities[0].Time, o.activities[len(o.activities)-1].Time
	}
	return state.Started, state.Started
}
