package hooks

import (
	"context"
	"time"

	"github.com/git-know/git-know/internal/session"
)

// turnEnd keeps the agent's answer. It says nothing, since that would make the agent go on.
func turnEnd(ctx context.Context, h *hook) {
	h.lock(ctx)
	h.record()
	h.recordSteps(session.Replied(h.Text, time.Now()))
	h.save()
}
