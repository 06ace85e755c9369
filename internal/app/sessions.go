package app

import (
	"context"

	"github.com/git-know/git-know/internal/history"
)

// Sessions lists the sessions that a filter selects, the running ones included.
func (a *App) Sessions(ctx context.Context, f history.Filter) (history.List, error) {
	a.catchUpSessions(ctx)
	return history.Sessions(ctx, a.Memory, f)
}

// Session returns the session whose id starts with prefix, and its turns.
func (a *App) Session(ctx context.Context, prefix string) (history.Session, []history.Turn, error) {
	a.catchUpSessions(ctx)
	s, err := history.FindSession(ctx, a.Memory, prefix)
	if err != nil {
		return s, nil, err
	}
	turns, err := a.Recall.Conversation(ctx, s.ID)
	return s, turns, err
}

// catchUpSessions only warns, since what is stored can still be read.
func (a *App) catchUpSessions(ctx context.Context) {
	if err := history.CatchUp(ctx, a.Memory); err != nil {
		a.warn("the latest turns may be missing: " + err.Error())
	}
}
