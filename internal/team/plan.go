package team

import (
	"context"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
)

// A Plan says what a push sends, of the shared records that the remote lacks.
// A first push has the whole store, so it holds no text: [Plan.Read] gets that.
type Plan struct {
	Remote     string
	CodeRemote string // the one that has or lacks the records' branches
	Send       []Item // oldest first
	Held       []Item
	Notice     string // after a push, what the user should know of it

	index  *index.Index
	outbox gitstore.Parcel // all that the remote lacks
	onto   gitstore.Tips
	leases gitstore.Tips                 // the remote's own tips, where those above are stand-ins without erased text
	loose  map[gitstore.ID][]gitstore.ID // see [revisions]
	later  []gitstore.ID                 // written since the push was approved, and left for the next
}

// An Item is one record of a plan.
type Item struct {
	ID      gitstore.ID
	Branch  string
	Why     Reason // "" unless it is held
	ByAgent bool   // it has text that an agent or a model wrote

	micros    int64         // its time
	statement bool          // someone made it on purpose
	awaited   bool          // someone would miss it
	ties      []gitstore.ID // for a link, its records
}

// A Reason says why a record is held.
type Reason string

// The reasons.
const (
	Forgotten       Reason = "forgotten"
	EarlierRevision Reason = "earlier revision" // of a record that was forgotten
	UntrackedFile   Reason = "untracked file"   // for a snapshot that names one, or an ignored one
	UnpushedBranch  Reason = "unpushed branch"
	UnpushedCommit  Reason = "unpushed commit" // for a link, or a record made on no branch
)

// Waits reports whether such a record goes once its work is pushed.
func (why Reason) Waits() bool { return why == UnpushedBranch || why == UnpushedCommit }

// Unread counts the files of a later version, which go with the records.
func (p Plan) Unread() int { return len(p.outbox.Unread()) }

// Statements counts the records to send that someone made on purpose.
func (p Plan) Statements() (n int) {
	for _, item := range p.Send {
		if item.statement {
			n++
		}
	}
	return n
}

// Waiting counts the records that wait for a push of their branch, and names those branches.
// It leaves out links and the snapshots that have no note, which nobody is waiting for.
func (p Plan) Waiting() (records int, branches []string) {
	for _, held := range p.Held {
		if held.Why == UnpushedBranch && held.awaited {
			branches = append(branches, held.Branch)
		}
	}
	slices.Sort(branches)
	return len(branches), slices.Compact(branches)
}

// Holds reports whether a record stays in this clone.
func (p Plan) Holds(id gitstore.ID) bool {
	return slices.ContainsFunc(p.Held, func(held Item) bool { return held.ID == id })
}

// Read calls visit with the record of each item, in their order.
func (p Plan) Read(ctx context.Context, items []Item, visit func(Item, index.Entry)) error {
	byID := make(map[gitstore.ID]index.Entry, min(len(items), chunkSize))
	for chunk := range slices.Chunk(items, chunkSize) {
		entries, err := p.index.Find(ctx, index.Query{IDs: idsOf(chunk), Ended: true})
		if err != nil {
			return err
		}
		clear(byID)
		for _, e := range entries {
			byID[e.ID] = e
		}
		for _, item := range chunk {
			if e, found := byID[item.ID]; found {
				visit(item, e)
			}
		}
	}
	return nil
}

// parcel packs the records to send. It reads only the first few, which the commit's message names.
func (p Plan) parcel(ctx context.Context) (gitstore.Parcel, error) {
	first := min(len(p.Send), 50)
	var whole []gitstore.Record
	err := p.Read(ctx, p.Send[:first], func(_ Item, e index.Entry) { whole = append(whole, e.Record) })
	return p.outbox.Select(whole, idsOf(p.Send[first:])), err
}

// within returns the plan without the records that an earlier one would not have sent.
func (p Plan) within(approved Plan) Plan {
	listed := setOf(idsOf(approved.Send))
	p.Send = slices.DeleteFunc(p.Send, func(item Item) bool {
		if !listed[item.ID] {
			p.later = append(p.later, item.ID)
		}
		return !listed[item.ID]
	})
	return p
}

// without returns the plan as it turned out, once these records had been held.
func (p Plan) without(held []Item) Plan {
	isHeld := setOf(idsOf(held))
	p.Send = slices.DeleteFunc(p.Send, func(item Item) bool { return isHeld[item.ID] })
	p.Held = held
	return p
}

// Unpushed returns what a push would do if the remote still stands as it did at the last fetch. It makes no connection.
func Unpushed(ctx context.Context, m *memory.Memory) (Plan, error) {
	remote, err := remoteOf(m)
	if err != nil {
		return Plan{}, err
	}
	return plan(ctx, m, remote, nil)
}

// chunkSize is how many records are in memory at a time.
const chunkSize = 2000

// inChunks reads records a few at a time, in no order.
func inChunks(ctx context.Context, ix *index.Index, ids []gitstore.ID, visit func([]index.Entry) error) error {
	for chunk := range slices.Chunk(ids, chunkSize) {
		entries, err := ix.Find(ctx, index.Query{IDs: chunk, Ended: true})
		if err == nil && len(entries) > 0 {
			err = visit(entries)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func idsOf(items []Item) []gitstore.ID {
	ids := make([]gitstore.ID, len(items))
	for i, item := range items {
		ids[i] = item.ID
	}
	return ids
}

func recordsOf(entries []index.Entry) []gitstore.Record {
	records := make([]gitstore.Record, len(entries))
	for i, e := range entries {
		records[i] = e.Record
	}
	return records
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
