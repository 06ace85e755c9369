package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/plain"
)

// followErasures carries out what a merge has brought. Erased records that came with it were not taken in.
func (c *Connection) followErasures(ctx context.Context, merged *Merged) (err error) {
	if merged.Erasing, err = c.memory.FollowErasures(ctx); err != nil {
		return err
	}
	gone, err := c.memory.ErasedIDs(ctx)
	merged.Records = slices.DeleteFunc(merged.Records, func(r gitstore.Record) bool { return gone[r.ID] })
	return err
}

// Replaces reports whether the remote's history has erased text, so that the push replaces it.
func (p Plan) Replaces() bool { return p.leases != gitstore.Tips{} }

// KeptHistory reports, after a push, that the remote refused that. The notice says so.
func (p Plan) KeptHistory() bool { return strings.Contains(p.Notice, refusesForce) }

const refusesForce = "refuses a forced push"

// sendOrReplace is send, for commits that may have been proposed on stand-ins for the remote's refs.
func (c *Connection) sendOrReplace(ctx context.Context, p Plan, proposed gitstore.Tips) (notice string, err error) {
	if p.Replaces() {
		notice, err = c.replace(ctx, p, proposed)
		if errors.Is(err, errKeepsHistory) {
			return c.removeOnTop(ctx, p, proposed)
		}
		if err == nil {
			notice = cmp.Or(c.noticeOfMirroredRefs(ctx), notice)
		}
	} else {
		notice, err = c.send(ctx, proposed)
	}
	if err != nil {
		return "", err
	}
	return notice, c.memory.ErasuresPushed(ctx)
}

func (c *Connection) noticeOfMirroredRefs(ctx context.Context) string {
	names, _ := c.remote.MirroredRefs(ctx) // the push has succeeded, whatever the answer
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("a `git push --mirror` has left refs on %s that may have the erased text; delete %s there, with `git push %[1]s --delete REF`",
		c.remote.Name, plain.List(names, 4))
}

var errKeepsHistory = errors.New("the remote does not let its history be replaced")

// replace starts the remote's refs afresh, unless someone has pushed since the plan was made.
func (c *Connection) replace(ctx context.Context, p Plan, proposed gitstore.Tips) (notice string, err error) {
	tips, err := c.recommit(ctx, p, proposed, gitstore.Tips{})
	if err != nil {
		return "", err
	}
	leased := *c
	leased.remote = c.remote.Under(p.leases)
	// A push that is under way locks the refs before it moves them, so one refusal proves nothing.
	const attempts = 3
	for attempt := range attempts {
		time.Sleep(time.Duration(attempt) * 200 * time.Millisecond)
		notice, err = leased.send(ctx, tips)
		if !errors.Is(err, gitstore.ErrRefused) && !errors.Is(err, gitstore.ErrOvertaken) {
			return notice, err
		}
		if moved, fetchErr := c.hasMoved(ctx, p); moved || fetchErr != nil {
			return "", cmp.Or(fetchErr, fmt.Errorf("%w: %w", gitstore.ErrOvertaken, err))
		}
	}
	return "", errKeepsHistory
}

func (c *Connection) hasMoved(ctx context.Context, p Plan) (bool, error) {
	if err := c.remote.Fetch(ctx); err != nil {
		return false, err
	}
	then := gitstore.Tips{Records: cmp.Or(p.leases.Records, p.onto.Records), Notes: cmp.Or(p.leases.Notes, p.onto.Notes)}
	now, err := c.remote.Fetched(ctx)
	return now != then, err
}

// removeOnTop does what can be done on a remote that keeps its history: the erasures reach the team, and the files leave the tip.
func (c *Connection) removeOnTop(ctx context.Context, p Plan, proposed gitstore.Tips) (notice string, err error) {
	tips, err := c.recommit(ctx, p, proposed, p.leases)
	if err != nil {
		return "", err
	}
	if _, err := c.send(ctx, tips); err != nil {
		return "", err
	}
	records, notes := c.remote.Refs()
	return fmt.Sprintf("%s "+refusesForce+", so the erased text is still in its history. Ask whoever runs it "+
		"to allow one to %s and %s, or to delete both, and push again", c.remote.Name, records, notes), nil
}

// recommit gives each ref that is to be replaced one commit with all its files, on a parent unless that is "".
func (c *Connection) recommit(ctx context.Context, p Plan, tips, parents gitstore.Tips) (_ gitstore.Tips, err error) {
	me, _ := c.memory.Author() // cleaning up after others needs no identity
	if p.leases.Records != "" {
		if tips.Records, err = c.remote.Recommit(ctx, cmp.Or(tips.Records, p.onto.Records), parents.Records, me); err != nil {
			return tips, err
		}
	}
	if p.leases.Notes != "" {
		if tips.Notes, err = c.remote.Recommit(ctx, cmp.Or(tips.Notes, p.onto.Notes), parents.Notes, me); err != nil {
			return tips, err
		}
	}
	return c.remote.Sign(ctx, tips)
}
