package team

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime/debug"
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
	heads, err := c.code.UnfetchedHeads(ctx)
	if err != nil {
		return Plan{}, merged, unreachable(c.code, err)
	}
	p, err := plan(ctx, c.memory, c.remote, heads)
	if err == nil && len(p.loose) > 0 {
		if err = endLooseRevisions(ctx, c.memory, p.loose); err == nil {
			p, err = plan(ctx, c.memory, c.remote, heads)
		}
	}
	p.CodeRemote = c.code.Name
	return p, merged, err
}

// Push carries out a plan, and returns what it did. If someone else pushed first, it merges
// their records and tries again. It never sends a record that the plan does not list.
func (c *Connection) Push(ctx context.Context, approved Plan) (Plan, error) {
	const large = 10_000
	if len(approved.Send) > large { // or the heap would grow to twice what it holds
		defer debug.SetGCPercent(debug.SetGCPercent(30))
	}
	p := approved
	var noted []string // without atomic pushes, records can land and their notes not
	for attempt := 1; ; attempt++ {
		tips, err := c.propose(ctx, p, &noted)
		if err != nil {
			return approved, err
		}
		if approved.Notice, err = c.sendOrReplace(ctx, p, tips); err == nil {
			return approved.without(p.Held), c.notePushed(ctx)
		}
		if attempt > 1 && !errors.Is(err, gitstore.ErrOvertaken) && !errors.Is(err, gitstore.ErrRefused) || ctx.Err() != nil {
			return approved, unreachable(c.remote, err)
		}
		time.Sleep(rand.N(time.Duration(min(attempt, 10)) * 40 * time.Millisecond))
		next, _, planErr := c.Plan(ctx)
		// Servers word a lost race in many ways, so a remote that has moved is the sure sign.
		switch moved := next.onto != p.onto; {
		case planErr != nil:
			return approved, planErr
		case attempt == maxAttempts:
			return approved, fmt.Errorf("%w\nOthers kept pushing to %s through %d attempts. Your records are untouched; run this again", err, c.remote.Name, attempt)
		case moved || errors.Is(err, gitstore.ErrOvertaken) && attempt < 8:
			p = next.within(approved)
		case errors.Is(err, gitstore.ErrRefused) || errors.Is(err, gitstore.ErrOvertaken):
			return approved, c.refused(err)
		default:
			return approved, fmt.Errorf("%w\nYour records are untouched. When you can push to %s (check your login and its rights), run this again", err, c.remote.Name)
		}
	}
}

func (c *Connection) refused(err error) error {
	records, notes := c.remote.Refs()
	return fmt.Errorf("%w\nYour records are untouched. Ask whoever runs %s to allow %s and %s.\n"+
		"Or publish on branches that it takes with `git config know.branchPrefix PREFIX`, or elsewhere with `git config know.remote NAME`",
		err, c.remote.Name, records, notes)
}

// propose commits a plan's records and their notes on top of the remote's refs, and moves none.
// It adds to noted the working commits whose notes that changes.
func (c *Connection) propose(ctx context.Context, p Plan, noted *[]string) (gitstore.Tips, error) {
	m := c.memory
	parcel, err := p.parcel(ctx)
	if err != nil {
		return gitstore.Tips{}, err
	}
	batch := gitstore.Batch{Parcel: parcel}
	batch.Committer, _ = m.Author() // passing on others' records needs no identity
	if batch.Notes, err = c.notesFor(ctx, p, noted); err != nil || batch.Size()+len(batch.Notes) == 0 {
		return gitstore.Tips{}, err
	}
	writer, err := m.Repo.Lock(ctx)
	if err != nil {
		return gitstore.Tips{}, err
	}
	tips, err := writer.Propose(ctx, c.remote, p.onto, batch)
	if writer.Unlock(); err != nil {
		return gitstore.Tips{}, err
	}
	return c.remote.Sign(ctx, tips)
}

// send moves the remote's refs. A remote that refuses only the notes still gets the records, and the notice then says so.
func (c *Connection) send(ctx context.Context, tips gitstore.Tips) (notice string, err error) {
	if tips == (gitstore.Tips{}) {
		return "", nil
	}
	err = c.remote.Push(ctx, tips)
	switch {
	case errors.Is(err, gitstore.ErrRefused) && tips.Notes != "":
		notice, err = c.sendWithoutNotes(ctx, tips.Records)
	case err == nil && tips.Notes != "":
		err = safefile.Remove(c.notesOwedPath(ctx))
	}
	if err != nil || tips.Records == "" {
		return notice, err
	}
	return notice, c.memory.Index.KeepMerged(ctx, tips.Records, false)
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
