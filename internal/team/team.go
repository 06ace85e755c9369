// Package team exchanges records with the team's remote. A merge is set union,
// so it cannot conflict. A push builds on the remote's tip with the records
// that it lacks and may have, so this clone's own history never leaves.
package team

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/trace"
)

// Merged is the outcome of a merge.
type Merged struct {
	Records []gitstore.Record
	Skipped []gitstore.Skipped // the remote's files that are not valid records
}

// Notice describes the files that were skipped, and is "" if there are none.
func (m Merged) Notice() string {
	if len(m.Skipped) == 0 {
		return ""
	}
	first := plain.Clip(plain.Line(m.Skipped[0].Path), 80) + ": " + plain.Clip(plain.Line(m.Skipped[0].Reason), 100)
	return fmt.Sprintf("skipped %s from the remote (%s)", plain.Count(len(m.Skipped), "invalid record"), first)
}

// CatchUp takes in what the last fetch brought, if that is no more than limit
// records, and then follows the code. It makes no connection, except for the
// objects that a partial clone lacks, and with nothing new it starts no process.
func CatchUp(ctx context.Context, m *memory.Memory, limit int) (merged Merged, err error) {
	remote, err := remoteOf(m)
	if errors.Is(err, gitstore.ErrNoRemote) {
		err = nil
	} else if err == nil {
		merged, err = merge(ctx, m, remote, limit, false)
	}
	return merged, errors.Join(err, trace.Follow(ctx, m))
}

// Track makes sure that a plain fetch brings the team's records, also from a remote that was added or renamed after init.
func Track(ctx context.Context, m *memory.Memory) error {
	remote, err := remoteOf(m)
	if errors.Is(err, gitstore.ErrNoRemote) {
		return nil
	} else if err != nil {
		return err
	}
	return remote.Track(ctx)
}

func remoteOf(m *memory.Memory) (gitstore.Remote, error) {
	config, err := m.Config()
	if err != nil {
		return gitstore.Remote{}, err
	}
	return m.Repo.Remote(config)
}

const unlimited = 24 * time.Hour

// A Connection reaches the team's remote.
type Connection struct {
	memory *memory.Memory
	remote gitstore.Remote
}

// Connect prepares to reach the remote. Interactive lets git ask for a password.
func Connect(ctx context.Context, m *memory.Memory, interactive bool) (*Connection, error) {
	config, err := m.Repo.Config(ctx) // not the memory's, which Track may have outdated
	if err != nil {
		return nil, err
	}
	remote, err := m.Repo.Remote(config)
	if err != nil {
		return nil, err
	}
	remote.Interactive = interactive
	err = remote.Track(ctx)
	return &Connection{m, remote}, err
}

// Remote returns the remote's name.
func (c *Connection) Remote() string { return c.remote.Name }

// Pull fetches the team's records and merges them.
func (c *Connection) Pull(ctx context.Context) (Merged, error) {
	return c.PullWithin(ctx, unlimited)
}

// PullWithin is Pull that gives up if the fetch takes longer than limit.
func (c *Connection) PullWithin(ctx context.Context, limit time.Duration) (Merged, error) {
	return c.pull(ctx, limit, true)
}

func (c *Connection) pull(ctx context.Context, limit time.Duration, again bool) (Merged, error) {
	patience, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := c.remote.Fetch(patience); err != nil {
		return Merged{}, c.unreachable(err)
	}
	if again {
		_ = c.remote.AskDefaultBranch(patience) // without an answer, the usual names decide
	}
	merged, err := merge(ctx, c.memory, c.remote, gitstore.MaxIncoming, again)
	if err != nil {
		return merged, err
	}
	return merged, trace.Follow(ctx, c.memory)
}

func (c *Connection) unreachable(err error) error {
	return fmt.Errorf("%w\nYour records are untouched. When `git fetch %s` works (check the network and your login), run this again", err, c.remote.Name)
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
		merged = Merged{parcel.Records, parcel.Skipped}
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

// Pushed reports whether the remote had a record at the last fetch or push, and names the remote.
func Pushed(ctx context.Context, m *memory.Memory, r gitstore.Record) (remoteName string, pushed bool) {
	remote, err := remoteOf(m)
	if err != nil {
		return "", false
	}
	fetched, _ := remote.Fetched(ctx) // whoever merged has reported a failure
	pushed, _ = m.Repo.Holds(ctx, fetched.Records, r)
	return remote.Name, pushed
}

// Invalid returns the files that the remote had at the last fetch and that are not valid records.
func Invalid(ctx context.Context, m *memory.Memory) ([]gitstore.Skipped, error) {
	remote, err := remoteOf(m)
	if err != nil {
		return nil, err
	}
	merged, err := merge(ctx, m, remote, gitstore.MaxIncoming, true)
	return merged.Skipped, err
}
