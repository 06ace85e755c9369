package hooks

import (
	"context"
	"time"

	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/team"
	"github.com/git-know/git-know/snapshot"
)

// end takes a session's last snapshot.
func end(ctx context.Context, h *hook) {
	status := snapshot.StartStatus(ctx, h.repo)
	// This is saved first, so that if time runs out the worker knows what is left to do.
	h.lock(ctx)
	h.record()
	h.journal.State.Ended = time.Now()
	h.journal.State.Owed = true
	h.save()

	if h.open(ctx) && h.pushesByItself() {
		h.check("asking for a push", team.WantPush(h.repo))
		h.wantsWorker.Store(true)
	}
	h.lock(ctx)
	h.takeLateSummary(ctx)
	h.takeSnapshot(ctx, status, snapshot.SessionEnd)
	h.save()

	for _, seen := range session.Recent(h.repo) {
		if seen.Session == h.who.Session && seen.Sub != "" && seen.Spooled && h.open(ctx) {
			h.check("keeping a subagent's work", history.Collect(ctx, h.memory, seen.Agent))
		}
	}
	if h.repo.Shared().Fragmented() || h.repo.Private().Fragmented() {
		h.wantsWorker.Store(true)
	}
}
