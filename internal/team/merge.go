package team

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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

	keptRules []gitstore.Record // copies of the user's rules that the merge withdrew
	hint      string            // where the team's records may be, if the remote seems to have none
}

// Notice says what the user should know of a merge, and is "" if there is nothing.
func (m Merged) Notice() string {
	var lines []string
	if len(m.Skipped) > 0 {
		first := plain.Clip(plain.Line(m.Skipped[0].Path), 80) + ": " + plain.Clip(plain.Line(m.Skipped[0].Reason), 100)
		lines = append(lines, fmt.Sprintf("skipped %s from the remote (%s)", plain.Count(len(m.Skipped), "invalid record"), first))
	}
	for _, rule := range m.keptRules {
		lines = append(lines, fmt.Sprintf("your rule %q is %s; `git know forget %s` ends it", plain.Clip(plain.Line(rule.Text), 80), rule.Reason, rule.ID.Short()))
	}
	if m.hint != "" {
		lines = append(lines, m.hint)
	}
	return strings.Join(lines, "\n")
}

// merge with again set looks at a fetched commit even if it has been merged, and so reports its bad files again.
// Without it, a commit that has been refused is passed over in silence.
func merge(ctx context.Context, m *memory.Memory, remote gitstore.Remote, limit int, again bool) (merged Merged, err error) {
	fetched, err := remote.Fetched(ctx)
	if err != nil || fetched.Records == "" || fetched.Records == m.Index.Merged() && !again {
		return merged, err
	}
	if err := refusalOf(m.Repo, remote, fetched.Records); err != nil && again {
		return merged, err
	} else if err != nil {
		return merged, nil
	}
	err = m.Write(ctx, func(d *memory.Draft) error {
		parcel, err := remote.Incoming(ctx, m.Index.Tips().Shared, fetched.Records, limit)
		if errors.Is(err, gitstore.ErrUnfit) {
			return refuse(m.Repo, remote, fetched.Records, err)
		} else if err != nil {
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
		if err := d.MarkFetched(parcel.Records); err != nil {
			return err
		}
		if _, noIdentity := m.Author(); noIdentity != nil {
			return nil
		}
		if merged.keptRules, err = d.KeepRules(ctx, parcel.Records); err != nil {
			return err
		}
		return dropGuessedName(ctx, d, m, parcel.Records, fetched.Records)
	})
	if err != nil {
		return Merged{}, err
	}
	return merged, m.Index.KeepMerged(ctx, fetched.Records, len(merged.Records) > 0)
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
