package hooks

import (
	"context"
	"time"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/guide"
	"github.com/git-know/git-know/internal/session"
)

// subagentStart gives a subagent the ways of its assignment.
func subagentStart(ctx context.Context, h *hook) {
	main := h.ofMainAgent()
	main.lock(ctx)
	main.record()
	assignment := guide.Claim(&main.delivery.Ledger, h.SubType)
	main.save()
	catalog := h.loadWays(ctx)
	h.giveRuleFiles(ctx)

	h.lock(ctx)
	h.record()
	h.delivery.Assignment = assignment
	h.delivery.Candidates = main.delivery.Dispatches
	h.consult(catalog)
	h.check("giving ways", h.guide.GiveAtStart())
	h.save()
}

// giveRuleFiles tells a subagent, which gets no briefing at its start, what other clients read from the rule files.
func (h *hook) giveRuleFiles(ctx context.Context) {
	if h.readsUsageRule() || !h.open(ctx) {
		return
	}
	patience, cancel := halfOf(ctx)
	defer cancel()
	rules, err := app.ProjectRules(patience, h.memory)
	h.check("reading the project's rules", err)
	h.delivery.Add(rules)
	h.delivery.Add(app.UsageRule)
}

func subagentStop(ctx context.Context, h *hook) {
	h.lock(ctx)
	h.record()
	h.recordSteps(session.Reported(h.Text, time.Now()))
	h.journal.State.Ended = time.Now()
	h.save()
}

// creditSession counts a subagent's edits as its session's too, marked, unless they are in another work tree.
func (h *hook) creditSession(ctx context.Context, edits []session.Event) {
	main := h.ofMainAgent()
	if state, _ := main.who.State(h.repo); len(edits) == 0 || !h.repo.IsRoot(state.Tree) {
		return
	}
	main.lock(ctx)
	for _, e := range edits {
		e.Edit = &session.Edit{Path: e.Edit.Path, How: session.BySubagent}
		main.record(e)
	}
	main.save()
}
