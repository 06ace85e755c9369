package hooks

import (
	"context"
	"time"

	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/ways"
)

// prompt keeps the user's words, and gives what they name.
func prompt(ctx context.Context, h *hook) {
	if h.Text == "" { // no person typed it
		h.lock(ctx)
		h.record()
		h.save()
		return
	}
	event := session.Prompted(h.Text, time.Now())
	event.Said.Branch = h.position(ctx).Branch
	request := session.Requested(h.Text, event.Time)
	request.Branch = event.Said.Branch
	var catalog *ways.Catalog
	weighed := background.Meanwhile(func() *ways.Reading {
		catalog = h.loadWays(ctx)
		return h.weigh(ctx, catalog, event.Said.Text)
	})

	h.lock(ctx)
	h.record(append(session.Called(ctx, h.repo, h.Call), event)...)
	h.recordSteps(request)
	h.delivery.Epoch++
	h.delivery.Dispatches = nil // every call so far has either started its subagent or been refused

	h.giveNamedRecords(ctx)
	h.pointAtArticle(ctx)
	reading := weighed()
	h.consult(catalog)
	h.check("giving ways", h.guide.GiveForPrompt(reading))
	h.check("giving ways", h.guide.GiveStanding(false))
	h.save()

	h.pointAtSession(ctx)
}

// pointAtArticle names the one that the prompt is clearly about.
func (h *hook) pointAtArticle(ctx context.Context) {
	if !h.open(ctx) {
		return
	}
	hint, err := knowledge.Open(h.memory, knowledge.NoModel).ForPrompt(ctx, h.Text, h.delivery.Has)
	h.check("choosing an article", err)
	h.delivery.Add(hint.Text, hint.Keys...)
}
