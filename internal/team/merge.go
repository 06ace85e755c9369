package team

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

// Merged is the outcome of a merge.
type Merged struct {
	Erasing []string // what the user should hear of erased text
	Records []gitstore.Record
	Skipped []gitstore.Skipped // the remote's files that are not valid records

	hint string // where the team's records may be, if the remote seems to have none
}

// Notice says what the user should know of a merge, and is "" if there is nothing.
func (m Merged) Notice() string {
	if len(m.Skipped) == 0 {
		return m.hint
	}
	first := plain.Clip(plain.Line(m.Skipped[0].Path), 80) + ": " + plain.Clip(plain.Line(m.Skipped[0].Reason), 100)
	return fmt.Sprintf("skipped %s from the remote (%s)", plain.Count(len(m.Skipped), "invalid record"), first)
}

// merge with again set looks at a fetched commit even if it has been merged, and so reports its bad files again.
func merge(ctx context.Context, m *memory.Memory, remote gitstore.Remote, limit int, again bool) (merged Merged, err error) {
	fetched, err := remote.Fetched(ctx)
	if err != nil || fetched.Records == "" || fetched.Records == m.Index.Merged() && !again {
		return merged, err
	}
	err = m.Write(ctx, func(d *memory.Draft) error {
		parcel, err := remote.Incoming(ctx, m.Index.Tips().Shared, fetched.Records, limit)
		if err != nil {
			return fmt.Errorf("the records fetched from %s were not merged: %w", remote.Name, err)
		}
		parcel.Records = slices.DeleteFunc(parcel.Records, func(r gitstore.Record) bool {
			err := memory.CheckFetched(r)
			if err != nil {
				parcel.Skipped = append(parcel.Skipped, gitstore.Skipped{Path: string(r.ID), Reason: err.Error()})
			}
			return err != nil
		})
		merged = Merged{Records: parcel.Records, Skipped: parcel.Skipped}
		d.Merge(parcel, fetched.Records)
		if _, noIdentity := m.Author(); noIdentity != nil {
			return nil
		}
		return errors.Join(markFetchedRules(d, m, parcel.Records), dropGuessedName(ctx, d, m, parcel.Records, fetched.Records))
	})
	if err != nil {
		return Merged{}, err
	}
	return merged, m.Index.KeepMerged(ctx, fetched.Records, len(merged.Records) > 0)
}

// markFetchedRules notes the fetched rules that bear the user's name. Anyone who
// can push can write any name, so they wait for `confirm` like a teammate's.
func markFetchedRules(d *memory.Draft, m *memory.Memory, records []gitstore.Record) error {
	link := index.Link{How: index.Fetched}
	for _, r := range records {
		if r.Kind == gitstore.Rule && r.Text != "" && m.Mine(r) {
			link.Records = append(link.Records, r.ID)
		}
	}
	for ids := range slices.Chunk(link.Records, 10_000) {
		if err := d.Link(index.Link{How: link.How, Records: ids}, true); err != nil {
			return err
		}
	}
	return nil
}

// dropGuessedName forgets the name that init took from the directory, once the team's arrives.
func dropGuessedName(ctx context.Context, d *memory.Draft, m *memory.Memory, records []gitstore.Record, fetched string) error {
	if !slices.ContainsFunc(records, func(r gitstore.Record) bool { return r.Kind == gitstore.Project && r.Text != "" }) {
		return nil
	}
	names, err := m.Index.Find(ctx, index.Query{Kinds: []gitstore.Kind{gitstore.Project}})
	for _, e := range names {
		if known, err := m.Repo.Holds(ctx, fetched, e.Record); err != nil {
			return err
		} else if e.Inferred && !known {
			return d.Forget(e)
		}
	}
	return err
}
