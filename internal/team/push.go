package team

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/safefile"
)

const maxAttempts = 30

// Plan pulls, and returns what a push would then send.
func (c *Connection) Plan(ctx context.Context) (Plan, Merged, error) {
	merged, err := c.pull(ctx, unlimited, false)
	if err != nil {
		return Plan{}, merged, err
	}
	heads, err := c.remote.UnfetchedHeads(ctx)
	if err != nil {
		return Plan{}, merged, c.unreachable(err)
	}
	p, err := plan(ctx, c.memory, c.remote, heads)
	return p, merged, err
}

// Push carries out a plan. If someone else pushed first, it merges their
// records and tries again. It returns the plan that succeeded.
func (c *Connection) Push(ctx context.Context, p Plan) (Plan, error) {
	var owed []gitstore.Record // without atomic pushes, records can land and their notes not
	for attempt := 1; ; attempt++ {
		owed = append(owed, p.parcel.Records...)
		err := c.send(ctx, p, owed)
		if err == nil {
			return p, c.notePushed(ctx)
		}
		if attempt > 1 && !errors.Is(err, gitstore.ErrOvertaken) && !errors.Is(err, gitstore.ErrRefused) || ctx.Err() != nil {
			return p, c.unreachable(err)
		}
		time.Sleep(rand.N(time.Duration(min(attempt, 10)) * 40 * time.Millisecond))
		next, _, planErr := c.Plan(ctx)
		// Servers word a lost race in many ways, so a remote that has moved is the sure sign.
		switch moved := next.onto != p.onto; {
		case planErr != nil:
			return p, planErr
		case attempt == maxAttempts:
			return p, fmt.Errorf("%w\nOthers kept pushing to %s through %d attempts. Your records are untouched; run this again", err, c.remote.Name, attempt)
		case moved || errors.Is(err, gitstore.ErrOvertaken) && attempt < 8:
			p = next
		case errors.Is(err, gitstore.ErrRefused) || errors.Is(err, gitstore.ErrOvertaken):
			return p, fmt.Errorf("%w\nYour records are untouched. Ask whoever runs %s to allow refs/know/main and refs/notes/know, "+
				"or choose another remote with `git config know.remote NAME`", err, c.remote.Name)
		default:
			return p, fmt.Errorf("%w\nYour records are untouched. When you can push to %s (check your login and its rights), run this again", err, c.remote.Name)
		}
	}
}

func (c *Connection) send(ctx context.Context, p Plan, owed []gitstore.Record) error {
	m := c.memory
	batch := gitstore.Batch{Parcel: p.parcel}
	if batch.Committer, _ = m.Author(); p.onto.Notes == "" { // passing on others' records needs no identity
		owed = nil // which asks for every note
	} else if len(owed) == 0 && batch.Size() == 0 {
		return nil
	}
	commits, err := m.Index.NotedCommits(ctx, owed)
	if err != nil {
		return err
	}
	var held []gitstore.ID
	for _, h := range p.Held {
		held = append(held, h.ID)
	}
	if batch.Notes, err = m.Index.Notes(ctx, commits, held); err != nil {
		return err
	}
	for commit, note := range batch.Notes {
		if note == "" && p.onto.Notes == "" {
			delete(batch.Notes, commit)
		}
	}
	if batch.Size()+len(batch.Notes) == 0 {
		return nil
	}
	writer, err := m.Repo.Lock(ctx)
	if err != nil {
		return err
	}
	tips, err := writer.Propose(ctx, c.remote, p.onto, batch)
	if writer.Unlock(); err != nil {
		return err
	}
	if err := c.remote.Push(ctx, tips); err != nil || tips.Records == "" {
		return err
	}
	return m.Index.KeepMerged(ctx, tips.Records, false)
}

// pushedPath lists the remotes that have had a push, by a hash of the address, which may hold a password.
func (c *Connection) pushedPath() string {
	return filepath.Join(c.memory.Repo.StateDir(), "pushed.json")
}

func (c *Connection) address(ctx context.Context) string {
	url, _ := c.remote.URL(ctx) // a remote with none fails at the push
	return fmt.Sprintf("%x", sha256.Sum256([]byte(url)))
}

// First reports whether this clone has never pushed records to the remote's address.
func (c *Connection) First(ctx context.Context) bool {
	addresses, _ := safefile.Load[[]string](c.pushedPath())
	return !slices.Contains(addresses, c.address(ctx))
}

func (c *Connection) notePushed(ctx context.Context) error {
	addresses, _ := safefile.Load[[]string](c.pushedPath())
	return safefile.Save(c.pushedPath(), slices.Compact(slices.Sorted(slices.Values(append(addresses, c.address(ctx))))))
}
