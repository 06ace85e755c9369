package hooks

import (
	"context"

	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/snapshot"
)

// mayCompact takes a snapshot. It says nothing, since that would be added to the summary's prompt.
func mayCompact(ctx context.Context, h *hook) {
	status := snapshot.StartStatus(ctx, h.repo)
	h.lock(ctx)
	h.record()
	h.check("awaiting the summary", h.journal.BeginCompaction())
	h.takeSnapshot(ctx, status, snapshot.Compaction)
	h.save()
}

// summarised keeps a summary for the briefing that follows it.
func summarised(ctx context.Context, h *hook) {
	if _, started := h.who.State(h.repo); started && h.who.Sub != "" { // a summariser never starts
		subagentStop(ctx, h)
		return
	}
	h.check("keeping the summary", session.KeepSummary(h.repo, h.who.Session, h.Text, h.Certain))
}
