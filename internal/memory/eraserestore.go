package memory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/index"
)

// CopyLife is how long a clone keeps what another has erased. Anyone who can push can write an erasure.
const CopyLife = 14 * 24 * time.Hour

// A Copy is a record that another clone has erased, with the erasure.
type Copy struct {
	gitstore.Copy
	Erasure index.Entry
}

// Until is when the copy is deleted.
func (c Copy) Until() time.Time { return c.Kept.Add(CopyLife) }

// Copies returns what can be brought back.
func (m *Memory) Copies(ctx context.Context) (copies []Copy, err error) {
	kept, err := m.Repo.Copies(ctx)
	if err != nil || len(kept) == 0 {
		return nil, err
	}
	erasures, err := m.Index.Find(ctx, index.Query{Keys: []string{erased.Key}, Ended: true})
	byRecord := map[gitstore.ID]index.Entry{}
	for _, e := range erasures { // the oldest comes last
		byRecord[e.Erases()] = e
	}
	for _, c := range kept {
		copies = append(copies, Copy{c, byRecord[c.ID]})
	}
	return copies, err
}

// ExpireCopies deletes the copies that have had their time. Their objects go at the next Sweep.
func (m *Memory) ExpireCopies(ctx context.Context, now time.Time) error {
	return m.dropCopies(ctx, func(c gitstore.Copy) bool { return now.Sub(c.Kept) > CopyLife })
}

// copiesOf returns the copies that go at once if the user erases the same themselves.
func (m *Memory) copiesOf(ctx context.Context, what ToErase) (records []Touched, err error) {
	copies, err := m.Repo.Copies(ctx)
	filter := erased.NewFilter([]erased.Print{erased.OfString(what.Text)})
	// The copies that were made at the same time as a named one are the records that quoted it.
	namedAt := map[time.Time]bool{}
	for _, c := range copies {
		if slices.ContainsFunc(what.IDs, func(prefix string) bool { return hasPrefix(c.ID, prefix) }) {
			namedAt[c.Kept] = true
		}
	}
	for _, c := range copies {
		if namedAt[c.Kept] || isChangedBy(filter, c.Record) {
			records = append(records, Touched{Record: c.Record, Private: true})
		}
	}
	return records, err
}

func hasPrefix(id gitstore.ID, typed string) bool {
	prefix := strings.ToLower(strings.Trim(typed, "[] "))
	return prefix != "" && strings.HasPrefix(strings.ToLower(string(id)), prefix)
}

func (m *Memory) dropCopies(ctx context.Context, drop func(gitstore.Copy) bool) error {
	if copies, err := m.Repo.Copies(ctx); err != nil || !slices.ContainsFunc(copies, drop) {
		return err
	}
	return m.withWriter(ctx, func(writer *gitstore.Writer) error {
		copies, err := m.Repo.Copies(ctx)
		if err != nil {
			return err
		}
		if err := m.sweepChore().Owe(); err != nil {
			return err
		}
		return writer.KeepCopies(ctx, slices.DeleteFunc(copies, drop))
	})
}

// BringBack stores copies as new, private records, and stops filtering their text.
func (m *Memory) BringBack(ctx context.Context, prefixes []string) (entries []index.Entry, err error) {
	if m.Actor.Origin != gitstore.Person {
		return nil, ErrPersonOnly
	}
	chosen, err := m.resolveCopies(ctx, prefixes)
	if err != nil {
		return nil, err
	}
	if err := m.writeErasing(ctx, func(d *Draft) error { return d.forgetPrintsOf(ctx, chosen) }); err != nil {
		return nil, err
	}
	var records []gitstore.Record
	err = m.Write(ctx, func(d *Draft) error {
		for _, c := range chosen {
			r, err := m.Repo.Private().Seal(revived(c))
			if err != nil {
				return err
			}
			d.addSealed(r, true)
			records = append(records, r)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, r := range records {
		entries = append(entries, m.Entry(ctx, r, true))
	}
	return entries, m.dropCopies(ctx, func(kept gitstore.Copy) bool {
		return slices.ContainsFunc(chosen, func(c Copy) bool { return c.ID == kept.ID })
	})
}

// revived keeps the author and the place in history. A later time gives it an id that no erasure names.
func revived(c Copy) gitstore.Record {
	r := c.Record
	r.Time = r.Time.Add(time.Microsecond)
	r.Replaces = nil
	var detail erasureDetail
	if json.Unmarshal(c.Erasure.Detail, &detail) == nil && detail.Became != "" {
		r.Replaces = []gitstore.ID{detail.Became}
	}
	return r
}

func (m *Memory) resolveCopies(ctx context.Context, prefixes []string) (chosen []Copy, err error) {
	copies, err := m.Copies(ctx)
	if err != nil {
		return nil, err
	}
	for _, prefix := range prefixes {
		found := slices.DeleteFunc(slices.Clone(copies), func(c Copy) bool { return !hasPrefix(c.ID, prefix) })
		switch {
		case len(found) == 0:
			return nil, fmt.Errorf("no copy has the id %q; `git know erase --undo` lists them", prefix)
		case len(found) > 1:
			return nil, fmt.Errorf("the id %q is ambiguous; give more of it", prefix)
		case !slices.ContainsFunc(chosen, func(c Copy) bool { return c.ID == found[0].ID }):
			chosen = append(chosen, found[0])
		}
	}
	return chosen, nil
}

// forgetPrintsOf withdraws the prints by which other clones' erasures know these copies, and keeps the rest.
func (d *Draft) forgetPrintsOf(ctx context.Context, copies []Copy) error {
	sets, err := d.memory.printSets(ctx)
	if err != nil {
		return err
	}
	for _, set := range sets {
		rest := slices.DeleteFunc(slices.Clone(set.Prints), func(p erased.Print) bool {
			return slices.ContainsFunc(copies, func(c Copy) bool { return isKnownBy(c.Record, p) })
		})
		if !set.Fetched || len(rest) == len(set.Prints) {
			continue
		}
		if err := errors.Join(d.Forget(set.receipt), d.addPrints(rest, set.eraser())); err != nil {
			return err
		}
	}
	return nil
}

// isKnownBy reports whether a print matches a record, even one that a filter spares because somebody made it on purpose.
func isKnownBy(r gitstore.Record, p erased.Print) bool {
	filter := erased.NewFilter([]erased.Print{p})
	_, _, isQuoted := filter.In(index.SessionOf(r), r.Time).Index(r.Text + "\n" + r.Reason)
	return isQuoted || isChangedBy(filter, r)
}
