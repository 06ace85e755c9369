// Package history keeps what happened in sessions, and reads it back. Hooks and
// transcripts both tell of it; here the two accounts become one set of private
// records: the user's messages, the agent's turns, and its activity so far.
package history

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
)

// ActivityDetail is the detail of an activity record.
type ActivityDetail struct {
	Snapshot gitstore.ID `json:"snapshot,omitempty"` // the shared half, if there is one
	session.Activity

	imported bool
}

// recordsOf selects an agent's private records of one kind, newest first.
func recordsOf(who session.Agent, kind gitstore.Kind) index.Query {
	return index.Query{Session: who.String(), Kinds: []gitstore.Kind{kind}, Private: true}
}

// latest returns the newest record that a query selects, and nothing if there is none.
func latest(ctx context.Context, m *memory.Memory, q index.Query) (e index.Entry, err error) {
	q.Limit = 1
	found, err := m.Index.Find(ctx, q)
	if len(found) > 0 {
		e = found[0]
	}
	return e, err
}

// Activity returns what the records hold of an agent's activity.
func Activity(ctx context.Context, m *memory.Memory, who session.Agent) (session.Activity, error) {
	return activityAfter(ctx, m, who, session.Sifting{})
}

// SiftedActivity is Activity without the older messages that no briefing would quote.
func SiftedActivity(ctx context.Context, m *memory.Memory, who session.Agent) (session.Activity, error) {
	return activityAfter(ctx, m, who, who.Sifting(m.Repo))
}

// IsLong reports whether an agent's spool is long, or it has gained enough messages for a sifting to be worth it.
func IsLong(ctx context.Context, m *memory.Memory, seen session.Known) (bool, error) {
	const worthSifting = session.Unsifted + 15
	count, err := m.Index.CountUpTo(ctx, messagesAfter(seen.Agent, seen.Sifting(m.Repo).Through), worthSifting)
	return seen.SpoolSize >= session.LongSpool || count == worthSifting, err
}

// messagesAfter selects the forgotten ones too, so that a late transcript line does not store them again.
func messagesAfter(who session.Agent, after time.Time) index.Query {
	q := recordsOf(who, gitstore.Message)
	q.Ended = true
	q.After = after
	return q
}

func activityAfter(ctx context.Context, m *memory.Memory, who session.Agent, sifting session.Sifting) (session.Activity, error) {
	var detail ActivityDetail
	e, err := latest(ctx, m, recordsOf(who, gitstore.Activity))
	if err != nil {
		return detail.Activity, err
	}
	if e.ID != "" {
		if err := json.Unmarshal(e.Detail, &detail); err != nil {
			return detail.Activity, fmt.Errorf("activity %s: %w", e.Short, err)
		}
	}
	detail.Sifted = sifting.Through
	messages, err := m.Index.Find(ctx, messagesAfter(who, sifting.Through))
	if len(sifting.Lasting) > 0 && err == nil {
		var lasting []index.Entry
		lasting, err = m.Index.Find(ctx, index.Query{IDs: sifting.Lasting, Before: sifting.Through.Add(time.Microsecond), Ended: true})
		messages = append(messages, lasting...)
	}
	for _, e := range slices.Backward(messages) {
		if said, ok := SaidIn(e); ok {
			detail.Said = append(detail.Said, said)
		}
	}
	return detail.Activity, err
}

// SaidIn returns the message that a record holds.
func SaidIn(e index.Entry) (said session.Said, ok bool) {
	if e.Text == "" || json.Unmarshal(e.Detail, &said) != nil {
		return said, false
	}
	said.ID = e.ID
	said.Text = e.Text
	said.Time = e.Time
	said.Branch = e.Branch
	said.Stored = true
	said.Forgotten = !e.Live()
	return said, true
}

// AddActivity adds an agent's activity to a draft, with each of the user's messages that no record holds yet.
func AddActivity(d *memory.Draft, who session.Agent, activity ActivityDetail) error {
	r := gitstore.Record{Kind: gitstore.Activity, Origin: gitstore.Agent, Session: who.String(), Imported: activity.imported}
	r.Text = plain.Count(len(activity.Files), "file") + ", " + plain.Count(len(activity.Commands), "command")
	if err := addPrivate(d, r, activity); err != nil {
		return err
	}
	for _, said := range activity.Said {
		if err := addMessage(d, who, said); err != nil {
			return err
		}
	}
	return nil
}

func addMessage(d *memory.Draft, who session.Agent, said session.Said) error {
	if said.Stored {
		return nil
	}
	r := gitstore.Record{Kind: gitstore.Message, Origin: gitstore.Person, Session: who.String(), Time: said.Time, Text: said.Text}
	if said.How == session.Approval { // of a plan, which the agent wrote
		r.Origin = gitstore.Agent
	}
	if at := d.At; said.Branch != "" && said.Branch != at.Branch {
		d.At = gitstore.Position{Branch: said.Branch}
		defer func() { d.At = at }()
	}
	said.Text = ""
	said.Branch = ""
	return addPrivate(d, r, said)
}

func addPrivate(d *memory.Draft, r gitstore.Record, detail any) (err error) {
	if r.Detail, err = json.Marshal(detail); err == nil {
		_, err = d.Add(r, true)
	}
	return err
}
