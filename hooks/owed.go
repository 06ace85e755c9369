package hooks

// Some clients have no event after a compaction, and may throw away the reply to a start. Their
// agent is owed its briefing, and the next hook whose reply reaches the model gives it.

import (
	"cmp"
	"context"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/deliver"
	"github.com/git-know/git-know/internal/redact"
	"github.com/git-know/git-know/snapshot"
)

// A debt says how a briefing that was owed differs from one at a start.
type debt struct {
	fleeting bool // the model sees it in one request, so it is still owed afterwards
	repeated bool // a fleeting one has acted on the summary already
}

func (h *hook) mayOweBriefing() bool {
	switch h.Kind {
	case agent.Start, agent.Prompt, agent.AfterTool, agent.BeforeRequest:
		return h.Unannounced
	}
	return false
}

// runAfterOwed gives a briefing if one is owed, and then handles the event itself.
func (h *hook) runAfterOwed(handle handler, deadline time.Duration) agent.Reply {
	first := newHook(h.client, h.Event, h.repo)
	first.outcome = h.outcome
	first.narrow = h.narrow
	first.delivery = deliver.New(h.delivery.Room())
	briefing := first.runHandler(briefIfOwed, perTurn)
	if h.Kind == agent.Start || h.Kind == agent.BeforeRequest {
		return briefing
	}
	h.delivery.Add(briefing.Text)
	return cmp.Or(h.runHandler(handle, deadline), briefing)
}

// oweBriefing notes a compaction that is sure to come.
func (h *hook) oweBriefing() {
	h.delivery.Watch.Owed = agent.Compacted
	h.delivery.Watch.Early = false
}

// briefIfOwed settles under the lock what is owed, so that of two parallel hooks only one gives it.
func briefIfOwed(ctx context.Context, h *hook) {
	h.lock(ctx)
	watch := &h.delivery.Watch
	if h.Kind == agent.Start {
		watch.Owed = max(watch.Owed, h.Source)
	}
	if h.Mute {
		h.save()
		return
	}
	summary := h.newSummary(ctx)
	isFirst := !watch.Briefed && h.who.Sub == "" && watch.Owed != agent.Compacted
	if !isFirst && watch.Owed == agent.Fresh && h.Kind != agent.Start {
		watch.Read = summary.Read
		h.save()
		return
	}

	h.debt = debt{fleeting: h.Kind == agent.BeforeRequest, repeated: summary.Text != "" && summary.At == watch.Taken}
	h.Kind, h.Source, h.Text = agent.Start, watch.Owed, summary.Text
	if isFirst {
		h.Source = agent.Fresh
	}
	watch.Taken = summary.At
	if !h.fleeting {
		*watch = deliver.Watch{Briefed: true, Read: summary.Read, Early: watch.Early || (h.Source == agent.Compacted && summary.Text == "")}
	}
	h.save()
	start(ctx, h)
}

// takeLateSummary acts on a summary that a briefing did not wait for, if no hook has come to it since.
func (h *hook) takeLateSummary(ctx context.Context) {
	if h.delivery.Watch.Early {
		h.delivery.Watch.Read = h.newSummary(ctx).Read
	}
}

// newSummary looks in the transcript for a compaction that the agent has not been briefed after, and owes it that briefing.
func (h *hook) newSummary(ctx context.Context) agent.Summary {
	watch := &h.delivery.Watch
	var summary agent.Summary
	if lastSummary := h.client.Transcripts.LastSummary; lastSummary != nil {
		summary = lastSummary(h.journal.State.Transcript.Path, watch.Read)
	}
	announced := watch.Owed == agent.Compacted
	switch {
	case summary.Text == "":
	case !watch.Briefed && !announced: // it is from before the hooks were installed
		summary.Text = ""
	case watch.Early: // the briefing did not wait for it, and only the summariser's answer is left to take in
		watch.Early = false
		if h.open(ctx) {
			h.actOnSummary(ctx, redact.Text(summary.Text), true)
		}
		summary.Text = ""
	case !announced:
		watch.Owed = agent.Compacted
		h.takeSnapshot(ctx, snapshot.StartStatus(ctx, h.repo), snapshot.Compaction)
	}
	return summary
}
