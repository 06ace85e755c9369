package hooks

import (
	"context"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/redact"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/settings"
	"github.com/git-know/git-know/snapshot"
)

// mayCompact takes a snapshot, and puts our question to the summariser.
func mayCompact(ctx context.Context, h *hook) {
	status := snapshot.StartStatus(ctx, h.repo)
	h.lock(ctx)
	h.record()
	h.check("awaiting the summary", h.journal.BeginCompaction())
	h.takeSnapshot(ctx, status, snapshot.Compaction)
	if h.Certain && h.Unannounced {
		h.oweBriefing()
	}
	if h.asksSummariser() && !h.client.AskAhead {
		h.delivery.Add(session.Question)
	}
	h.save()
}

func (h *hook) asksSummariser() bool {
	if h.memory == nil {
		return false
	}
	config, err := h.memory.Config()
	return err == nil && settings.AskSummariser.On(config)
}

// takeSummary returns the summary that the agent has just been given, after acting on the answer at its end.
func (h *hook) takeSummary(ctx context.Context, hasRecords bool) string {
	whole, err := h.journal.EndCompaction()
	h.check("reading the summary", err)
	if h.Kind == agent.Start && h.Text != "" {
		whole = redact.Text(h.Text)
	}
	return h.actOnSummary(ctx, whole, hasRecords)
}

// actOnSummary keeps a summary, takes in the answer at its end, and returns the rest.
func (h *hook) actOnSummary(ctx context.Context, whole string, hasRecords bool) string {
	summary, block := session.SplitSummary(whole)
	if h.repeated {
		return summary
	}
	h.recordSteps(session.Summarised(whole, time.Now()))
	if !h.asksSummariser() {
		block = nil
	}
	if block != nil && h.narrow != nil {
		block.Findings = h.narrow(block.Findings)
	}
	if hasRecords { // without them, what was kept before would be lost
		h.check("taking in the summariser's answer", history.Judge(ctx, h.memory, h.journal, block))
	}
	return summary
}

// summarised keeps a summary for the briefing that follows it.
func summarised(ctx context.Context, h *hook) {
	if _, started := h.who.State(h.repo); started && h.who.Sub != "" { // a summariser never starts
		subagentStop(ctx, h)
		return
	}
	h.check("keeping the summary", session.KeepSummary(h.repo, h.who.Session, h.Text, h.Certain))
}
