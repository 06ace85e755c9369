package app

import (
	"context"

	"github.com/git-know/git-know/internal/trace"
)

// Why explains a path, some of its lines or a commit, with the turns of running sessions too. A path may be relative to dir.
func (a *App) Why(ctx context.Context, dir, target string) (trace.Answer, error) {
	a.catchUpSessions(ctx)
	return trace.Why(ctx, a.Memory, dir, target)
}
