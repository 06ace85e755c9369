package app

import (
	"context"

	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/trace"
)

// Why explains a path, some of its lines or a commit, with the turns of running sessions too. A path may be relative to dir.
func (a *App) Why(ctx context.Context, dir, target string) (trace.Answer, error) {
	if err := history.CatchUp(ctx, a.Memory); err != nil {
		a.warn("the latest turns may be missing: " + err.Error())
	}
	return trace.Why(ctx, a.Memory, dir, target)
}
