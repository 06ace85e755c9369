package app

import (
	"context"
	"errors"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/team"
)

// Pulled is what a pull brought.
type Pulled struct {
	Remote  string
	Merged  []gitstore.ID
	Skipped []gitstore.Skipped
	Latest  []index.Entry // the newest few of the merged statements, newest first
}

// Pull fetches the team's records and merges them.
func (a *App) Pull(ctx context.Context) (Pulled, error) {
	c, err := team.Connect(ctx, a.Memory, true)
	if err != nil {
		return Pulled{}, err
	}
	merged, err := c.Pull(ctx)
	a.afterMerge(ctx, merged)
	if err != nil {
		return Pulled{}, err
	}
	p := Pulled{Remote: c.Remote(), Merged: []gitstore.ID{}, Skipped: merged.Skipped}
	for _, r := range merged.Records {
		p.Merged = append(p.Merged, r.ID)
	}
	p.Latest, err = a.Recall.List(ctx, recall.Filter{IDs: p.Merged, Kinds: memory.StatementKinds(), Anywhere: true, Limit: 20})
	return p, err
}

// Push merges the team's records, and publishes those that the remote lacks. It returns what it did or, in a dry
// run, would do. Approve is asked before this clone's first push to a remote, which cannot be taken back.
func (a *App) Push(ctx context.Context, dryRun bool, approve func(team.Plan) bool) (team.Plan, error) {
	c, err := team.Connect(ctx, a.Memory, true)
	if err != nil {
		return team.Plan{}, err
	}
	plan, merged, err := c.Plan(ctx)
	a.afterMerge(ctx, merged)
	if err != nil || dryRun {
		return plan, err
	}
	if len(plan.Send) > 0 && c.First(ctx) && !approve(plan) {
		return plan, errors.New("nothing was published")
	}
	plan, err = c.Push(ctx, plan)
	a.warn(plan.Notice)
	return plan, err
}
