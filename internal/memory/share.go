package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
)

// ResolveLive returns the records that prefixes name, each once. Verb says in an error what was wanted of them.
func (m *Memory) ResolveLive(ctx context.Context, verb string, prefixes []string) (entries []index.Entry, err error) {
	for _, prefix := range prefixes {
		switch e, err := m.Resolve(ctx, prefix); {
		case err != nil:
			return nil, err
		case e.Forgotten || e.Text == "":
			return nil, fmt.Errorf("%s is forgotten, so there is nothing to %s", e.Short, verb)
		case !e.Live():
			return nil, fmt.Errorf("%s has been replaced; %s %s in its place", e.Short, verb, e.ReplacedBy[0].Short())
		case !slices.ContainsFunc(entries, func(other index.Entry) bool { return other.ID == e.ID }):
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// Share lets live records go with the next push, even ahead of their branch,
// and returns them as they are shared. A private one keeps its id, unless it
// names paths of this machine.
func (m *Memory) Share(ctx context.Context, entries []index.Entry) ([]index.Entry, error) {
	var shared []gitstore.Record
	err := m.Write(ctx, func(d *Draft) error {
		release := index.Link{How: index.Releases}
		for _, e := range entries {
			if e.Kind == gitstore.Turn {
				return fmt.Errorf("%s is a turn, which stays on this machine; record what matters in it with `git know learn`", e.Short)
			}
			if slices.Contains([]gitstore.Kind{gitstore.Activity, gitstore.Link, gitstore.Receipt}, e.Kind) {
				return fmt.Errorf("%s is git know's own bookkeeping (%s), and cannot be shared", e.Short, e.Kind)
			}
			r, err := e.Record, error(nil)
			if e.Private {
				if r, err = d.publish(ctx, e); err != nil {
					return err
				}
			}
			if shared = append(shared, r); r.Kind != gitstore.Article && !r.Global {
				release.Records = append(release.Records, r.ID)
			}
		}
		if len(release.Records) == 0 {
			return nil
		}
		return d.Link(release, true)
	})
	if err != nil {
		return nil, err
	}
	entries = nil
	for _, r := range shared {
		entries = append(entries, m.Entry(ctx, r, false))
	}
	return entries, nil
}

// SharedBehind returns the shared records that a record replaces, itself or through private forerunners.
func (m *Memory) SharedBehind(ctx context.Context, e index.Entry) (shared []index.Entry, err error) {
	for behind := e.Replaces; len(behind) > 0; {
		earlier, err := m.Index.Find(ctx, index.Query{IDs: behind, Ended: true})
		if behind = nil; err != nil {
			return nil, err
		}
		for _, old := range earlier {
			if old.Private {
				behind = append(behind, old.Replaces...)
			} else if !slices.ContainsFunc(shared, func(other index.Entry) bool { return other.ID == old.ID }) {
				shared = append(shared, old)
			}
		}
	}
	return shared, nil
}

// publish copies a private record, and its links, into the shared store.
func (d *Draft) publish(ctx context.Context, e index.Entry) (gitstore.Record, error) {
	m, r := d.memory, e.Record
	// Teammates never see its private forerunners, so it must name the shared records behind those.
	earlier, err := m.SharedBehind(ctx, e)
	if err != nil {
		return r, err
	}
	for _, old := range earlier {
		if !slices.Contains(r.Replaces, old.ID) {
			r.Replaces = append(slices.Clone(r.Replaces), old.ID)
		}
	}
	sealed, err := d.stores[false].Seal(r)
	if err == nil && sealed.ID != e.ID {
		r.Replaces = append(slices.Clone(r.Replaces), e.ID)
		sealed, err = d.stores[false].Seal(r)
	}
	if err != nil {
		return r, err
	}
	d.shared = append(d.shared, sealed)
	links, err := d.linksFor(ctx, e.ID, sealed.ID)
	if err != nil {
		return r, err
	}
	for _, link := range links {
		if err := d.Link(link, false); err != nil {
			return r, err
		}
	}
	if sealed.ID == e.ID {
		return sealed, nil
	}
	return sealed, d.carryAlternatives(ctx, e, sealed)
}

// Confirm records that the user vouches for findings or rules, here and as the code now is.
func (m *Memory) Confirm(ctx context.Context, prefixes []string) (entries []index.Entry, err error) {
	if m.Actor.Origin != gitstore.Person {
		return nil, errors.New("only a person can confirm a record; ask the user to run this in a terminal of their own")
	}
	err = m.Write(ctx, func(d *Draft) (err error) {
		if entries, err = m.ResolveLive(ctx, "confirm", prefixes); err != nil {
			return err
		}
		ids := map[bool][]gitstore.ID{}
		for _, e := range entries {
			if e.Kind != gitstore.Rule && !slices.Contains(FindingKinds(), e.Kind) {
				return fmt.Errorf("%s is a %s; only a decision, a rejection, a lesson or a rule can be confirmed", e.Short, e.Kind)
			}
			private := e.Private || e.Kind == gitstore.Rule // each user decides which orders their agent takes
			ids[private] = append(ids[private], e.ID)
		}
		for private, ids := range ids {
			err = errors.Join(err, d.Link(index.Link{How: index.Confirms, Commit: m.At.Head, Records: ids}, private))
		}
		return err
	})
	return entries, err
}
