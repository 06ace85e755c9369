package hooks

import (
	"context"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/guide"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/ways"
)

// beforeTool gives the ways of a call, and may turn it back so that they are read first.
func beforeTool(ctx context.Context, h *hook) {
	catalog := h.loadWays(ctx)

	h.lock(ctx)
	h.record()
	if h.Call.Tool == agent.Shell || h.Call.Changes() {
		h.delivery.Epoch++
	}
	h.consult(catalog)
	matches := catalog.ForCall(h.guide.Reader(), h.callForWays())
	if h.Mute {
		matches = h.guide.Postpone(matches)
	}
	h.check("giving ways", h.guide.GiveForCall(ctx, matches, h.Call.ID))
	if !h.Mute {
		h.check("giving ways", h.guide.GiveStanding(true))
	}
	h.save()

	if h.Call.Tool == agent.Delegate && !h.delivery.Refuses {
		h.dispatch(ctx, catalog)
	}
}

func (h *hook) callForWays() ways.Call {
	call := ways.Call{Event: agent.PreToolUse, Tool: h.Call.Name, Command: h.Call.Command, Description: h.Call.Description}
	if h.Call.Changes() {
		call.Paths = session.PathsOf(h.repo, h.Call)
	}
	return call
}

// dispatch keeps the ways of an assignment for the subagent that will start with it.
func (h *hook) dispatch(ctx context.Context, catalog *ways.Catalog) {
	reader := ways.Reader{Scope: ways.Subagent}
	if h.Call.Assignment.Teammate {
		reader.Scope |= ways.Teammate
	}
	matches := catalog.ForPrompt(reader, h.weigh(ctx, catalog, h.Call.Assignment.Prompt))

	main := h.ofMainAgent()
	main.lock(ctx)
	main.record()
	guide.Dispatch(&main.delivery.Ledger, h.Call, matches)
	main.save()
}
