// Package recall answers "what bears on this?": a file, a prompt, a task or a
// question. All that it returns may be shown, since it withholds what has been
// forgotten, and the lines of daily logs that quote it.
package recall

import (
	"context"
	"fmt"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
)

// A Recall reads one memory.
type Recall struct{ m *memory.Memory }

// New returns the recall of a memory. It reads nothing yet.
func New(m *memory.Memory) *Recall { return &Recall{m} }

// A Filter selects the records that meet all of its conditions. The zero Filter
// selects every live record that is in force here.
type Filter struct {
	IDs      []gitstore.ID // nil for any; empty for none
	Prefix   string        // of the id
	Kinds    []gitstore.Kind
	Keys     []string // the paths of articles or daily logs; nil for any
	Branch   string   // made on this branch, whether or not they are in force here
	After    time.Time
	Before   time.Time
	Author   string // a part of a name or an address
	Session  string // the start of its id
	File     string // anchored at this path or inside it; or a turn that edited or read such a file
	Noted    bool   // without the snapshots that have no note
	Private  bool   // only those in the private store
	Inferred bool   // only those that nobody recorded on purpose
	Anywhere bool   // also those that are not in force here
	Ended    bool   // the same, and the replaced, the forgotten and those that forget them
	Limit    int    // 0 for all
}

func (f Filter) query() index.Query {
	return index.Query{
		IDs: f.IDs, Prefix: f.Prefix, Kinds: f.Kinds, Keys: f.Keys, OfBranch: f.Branch, After: f.After, Before: f.Before,
		AuthorPart: f.Author, SessionPrefix: f.Session, Touching: f.File, Noted: f.Noted,
		Private: f.Private, Inferred: f.Inferred, Anywhere: f.Anywhere || f.Branch != "", Ended: f.Ended, Limit: f.Limit,
	}
}

// narrows reports whether the filter asks for more than some kinds.
func (f Filter) narrows() bool {
	hasTimes := !f.After.IsZero() || !f.Before.IsZero()
	return hasTimes || f.Branch+f.Author+f.Session+f.File != ""
}

// List returns the records that a filter selects, newest first.
func (r *Recall) List(ctx context.Context, f Filter) ([]index.Entry, error) {
	entries, err := r.Find(ctx, f.query())
	if err != nil {
		return nil, err
	}
	return entries, r.withholdRepeats(ctx, entries)
}

// Count returns how many records a filter selects, whatever its limit.
func (r *Recall) Count(ctx context.Context, f Filter) (int, error) {
	return r.m.Index.Count(ctx, f.query())
}

// IDs returns the ids of the records that a filter selects, oldest first, whatever its limit.
func (r *Recall) IDs(ctx context.Context, f Filter) ([]gitstore.ID, error) {
	return r.m.Index.FindIDs(ctx, f.query())
}

// Record returns the one record whose id starts with prefix. It fails as [memory.Memory.Resolve] does.
func (r *Recall) Record(ctx context.Context, prefix string) (index.Entry, error) {
	e, err := r.m.Resolve(ctx, prefix)
	if err != nil {
		return e, err
	}
	shown, err := r.withhold(ctx, []index.Entry{e})
	if err != nil {
		return index.Entry{}, err
	}
	err = r.withholdRepeats(ctx, shown)
	return shown[0], err
}

// Find is List for a package that needs all of the index's conditions. The doors do not.
func (r *Recall) Find(ctx context.Context, q index.Query) ([]index.Entry, error) {
	found, err := r.m.Index.Find(ctx, q)
	if err != nil {
		return nil, fmt.Errorf("reading the index: %w", err)
	}
	return r.withhold(ctx, found)
}

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }
