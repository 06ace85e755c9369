package memory

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
)

// A Moment is a point in the history of both the records and the code.
type Moment struct {
	Label string    `json:"label"` // for people: a snapshot's id, a commit, a time
	Time  time.Time `json:"time"`
	gitstore.Position
	Tip string `json:"tip,omitempty"` // of the shared store

	// isCommit means that Head came into being at this moment. A commit's time
	// is whole seconds, so the records' own heads settle that second.
	isCommit bool
}

// Now is the present moment.
func (m *Memory) Now(label string) Moment {
	return Moment{Label: label, Time: time.Now(), Position: m.At, Tip: m.Index.Tips().Shared}
}

// MomentOf returns the moment at which a commit was made.
func (m *Memory) MomentOf(ctx context.Context, commit gitstore.Commit) (Moment, error) {
	tip, err := m.Repo.Shared().TipAt(ctx, commit.Time)
	return Moment{
		Label: commit.Hash[:7], Time: commit.Time.Add(time.Second - time.Microsecond),
		Position: gitstore.Position{Head: commit.Hash}, Tip: tip, isCommit: true,
	}, err
}

// MomentAt returns the moment at a time of day.
func (m *Memory) MomentAt(ctx context.Context, when time.Time) (Moment, error) {
	tip, err := m.Repo.Shared().TipAt(ctx, when)
	if err != nil {
		return Moment{}, err
	}
	head, err := m.Repo.HeadAt(ctx, m.At.Head, when)
	return Moment{Label: when.Format("2006-01-02 15:04"), Time: when, Position: gitstore.Position{Head: head}, Tip: tip}, err
}

// after returns the ids of the records that arrived here after a moment. For
// shared records that is a matter of the ref's history and not of their clocks:
// a teammate's old record is news on the day that it arrives.
func (m *Memory) after(ctx context.Context, then Moment, kinds []gitstore.Kind) ([]gitstore.ID, error) {
	ids, err := m.Repo.Shared().Added(ctx, then.Tip, m.Index.Tips().Shared)
	rewritten := errors.Is(err, gitstore.ErrRewritten)
	if err != nil && !rewritten {
		return nil, err
	}
	if then.Tip == "" && !rewritten { // an erasure has cut the ref's history off, if there was one
		erasedIDs, err := m.erasedFromShared(ctx)
		if err != nil {
			return nil, err
		}
		if rewritten = len(erasedIDs) > 0; rewritten {
			ids = nil
		}
	}
	// The clock decides the rest: private records, and the last second, which the ref's history cannot split.
	q := index.Query{After: then.Time, Kinds: kinds, Private: !rewritten, Ended: true}
	private, err := m.Index.FindIDs(ctx, q)
	if ids = append(ids, private...); err != nil {
		return nil, err
	}
	q.After, q.Before, q.Private = then.Time.Add(-time.Second), then.Time.Add(time.Second), false
	recent, err := m.Index.Find(ctx, q)
	descends := map[string]bool{}
	for _, e := range recent {
		later := e.Time.After(then.Time)
		if then.isCommit && !e.Time.After(then.Time) {
			if _, known := descends[e.Head]; !known {
				descends[e.Head] = m.Repo.Contains(ctx, e.Head, then.Head)
			}
			later = descends[e.Head]
		}
		if later {
			ids = append(ids, e.ID)
		}
	}
	return ids, err
}

// AsOf returns the memory as it was at a moment, for reading only. A finding
// or a message that was forgotten later stays forgotten.
func (m *Memory) AsOf(ctx context.Context, then Moment) (*Memory, error) {
	later, err := m.after(ctx, then, nil)
	if err != nil {
		return nil, err
	}
	past := *m
	past.future = map[gitstore.ID]bool{}
	withdrawn, err := m.Index.Find(ctx, index.Query{IDs: append([]gitstore.ID{}, later...), Kinds: append(FindingKinds(), gitstore.Message, gitstore.Turn), Blank: true, Ended: true})
	if err != nil {
		return nil, err
	}
	for _, e := range withdrawn {
		past.future[e.ID] = e.Text == ""
	}
	later = slices.DeleteFunc(later, func(id gitstore.ID) bool { return past.future[id] })
	past.Index, past.overlay, past.At = m.Index.Without(later), nil, then.Position
	if past.At.Branch == "" {
		// A commit does not say which branch it was made on, but the last record before it does.
		last, err := past.Index.Find(ctx, index.Query{Limit: 20})
		if err != nil {
			return nil, err
		}
		past.At.Branch = m.At.Branch
		if i := slices.IndexFunc(last, func(e index.Entry) bool { return e.Head == "" || m.Repo.Contains(ctx, then.Head, e.Head) }); i >= 0 {
			past.At.Branch = last[i].Branch
		}
	}
	return &past, nil
}

// A Change is a record that arrived, and what it did.
type Change struct {
	index.Entry
	Action Action
}

// An Action is what a record did to the memory.
type Action string

// The actions.
const (
	Added    Action = "added"
	Replaced Action = "replaced"
	Forgot   Action = "forgot"
)

// Changes returns what was added, replaced and forgotten here after a moment,
// oldest first. A record that has itself been replaced since is withheld.
// With a limit it looks only at the newest, and reports whether there are more.
func (m *Memory) Changes(ctx context.Context, then Moment, limit int) (changes []Change, more bool, err error) {
	kinds := StatementKinds()
	ids, err := m.after(ctx, then, kinds)
	if len(ids) == 0 {
		return nil, false, err
	}
	entries, err := m.Index.Find(ctx, index.Query{IDs: ids, Kinds: kinds, Ended: true, Limit: limit})
	if err != nil {
		return nil, false, err
	}
	// Withdrawing a record is news only if it held here: one forgotten before a push never came.
	forgotten := []gitstore.ID{}
	for _, e := range entries {
		if e.Text == "" {
			forgotten = append(forgotten, e.Replaces[0])
		}
	}
	held := map[gitstore.ID]bool{}
	if len(forgotten) > 0 {
		var known []index.Entry
		known, err = m.Index.Find(ctx, index.Query{IDs: forgotten, Ended: true})
		for _, e := range known {
			held[e.ID] = e.Standing.Holds() && !e.Inferred
		}
	}
	for _, e := range slices.Backward(entries) {
		switch {
		case len(e.ReplacedBy) > 0, isKeptRule(e), m.future[e.ID], !e.Standing.Holds(), e.Text == "" && !held[e.Replaces[0]]:
		case e.Text == "":
			changes = append(changes, Change{e, Forgot})
		case len(e.Replaces) > 0:
			changes = append(changes, Change{e, Replaced})
		default:
			changes = append(changes, Change{e, Added})
		}
	}
	return changes, limit > 0 && len(entries) == limit, err
}

// Describe says who did what, with up to limit characters of the new text. It
// never repeats the text that was withdrawn.
func (c Change) Describe(limit int) string {
	var old []string
	for _, id := range c.Replaces {
		old = append(old, "["+id.Short()+"]")
	}
	text := plain.Clip(plain.Line(c.Text), limit)
	if caveat := Caveat(c.Entry); caveat != "" {
		text += " (" + caveat + ")"
	}
	if c.Kind == gitstore.Task || c.Kind == gitstore.Step {
		text += " (" + ProgressOf(c.Record).Status + ")"
	}
	subject := Who(c.Entry) + " " + string(c.Action) + " "
	if c.Kind != gitstore.Decision {
		subject += string(c.Kind) + " "
	}
	switch c.Action {
	case Forgot:
		return subject + old[0]
	case Replaced:
		subject += plain.List(old, 3) + " with "
	case Added:
	}
	return subject + "[" + c.Short + "] " + text
}
