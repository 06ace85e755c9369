package team

import (
	"context"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/handoff"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/trace"
)

// A Plan says what a push sends, of the shared records that the remote lacks.
type Plan struct {
	Remote string
	Send   []index.Entry // oldest first
	Held   []Held

	parcel gitstore.Parcel
	onto   gitstore.Tips
}

// A Held record stays in this clone.
type Held struct {
	index.Entry
	Why Reason
}

// A Reason says why a record is held.
type Reason string

// The reasons.
const (
	Forgotten      Reason = "forgotten"
	UnpushedBranch Reason = "unpushed branch"
	UnpushedCommit Reason = "unpushed commit" // for a link, or a record made on no branch
)

// Statements counts the records to send that someone made on purpose.
func (p Plan) Statements() (n int) {
	for _, e := range p.Send {
		isStatement := slices.Contains(memory.StatementKinds(), e.Kind) && !e.Inferred && e.Text != ""
		if isStatement || handoff.Approved(e.Record) {
			n++
		}
	}
	return n
}

// Waiting counts the records that wait for a push of their branch, and names those branches.
// It leaves out links and the snapshots that have no note, which nobody is waiting for.
func (p Plan) Waiting() (records int, branches []string) {
	for _, held := range p.Held {
		_, handsOver := handoff.Of(held.Record)
		awaited := handsOver || (held.Kind != gitstore.Link && held.Kind != gitstore.Snapshot)
		if held.Why == UnpushedBranch && awaited && held.Live() {
			branches = append(branches, held.Branch)
		}
	}
	slices.Sort(branches)
	return len(branches), slices.Compact(branches)
}

// Holds reports whether a record stays in this clone.
func (p Plan) Holds(id gitstore.ID) bool {
	return slices.ContainsFunc(p.Held, func(held Held) bool { return held.ID == id })
}

// Unpushed returns what a push would do if the remote still stands as it did at the last fetch. It makes no connection.
func Unpushed(ctx context.Context, m *memory.Memory) (Plan, error) {
	remote, err := remoteOf(m)
	if err != nil {
		return Plan{}, err
	}
	return plan(ctx, m, remote, nil)
}

func plan(ctx context.Context, m *memory.Memory, remote gitstore.Remote, heads map[string]string) (p Plan, err error) {
	p.Remote = remote.Name
	if err := trace.FollowAll(ctx, m); err != nil {
		return p, err
	}
	if p.onto, err = remote.Fetched(ctx); err != nil {
		return p, err
	}
	if p.parcel, err = remote.Outgoing(ctx, m.Index.Tips().Shared, p.onto.Records); err != nil || len(p.parcel.Records) == 0 {
		return p, err
	}
	var ids []gitstore.ID
	for _, r := range p.parcel.Records {
		ids = append(ids, r.ID)
	}
	entries, err := m.Index.Find(ctx, index.Query{IDs: ids, Ended: true})
	if err != nil {
		return p, err
	}
	slices.Reverse(entries)
	seen, err := trace.SeenBy(ctx, m, entries, heads)
	if err != nil {
		return p, err
	}
	why := map[gitstore.ID]Reason{}
	for _, e := range entries {
		switch {
		case e.Forgotten:
			why[e.ID] = Forgotten
		case e.Kind == gitstore.Link && e.Text != "":
		case !seen[e.ID] && e.Branch == "":
			why[e.ID] = UnpushedCommit
		case !seen[e.ID]:
			why[e.ID] = UnpushedBranch
		}
	}
	p.parcel.Records = nil
	for _, e := range entries {
		if link := index.LinkOf(e.Record); link.How != "" && why[e.ID] == "" {
			// A link has subjects and paths, so it waits for its commit, and goes only with a record that goes.
			if !seen[e.ID] {
				why[e.ID] = UnpushedCommit
			} else if !slices.ContainsFunc(link.All(), func(id gitstore.ID) bool { return why[id] == "" }) {
				why[e.ID] = why[append(link.All(), "")[0]]
			}
		}
		if why[e.ID] != "" {
			p.Held = append(p.Held, Held{e, why[e.ID]})
		} else {
			p.Send, p.parcel.Records = append(p.Send, e), append(p.parcel.Records, e.Record)
		}
	}
	return p, nil
}
