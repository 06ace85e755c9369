package hooks

import (
	"context"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/safefile"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/team"
	"github.com/git-know/git-know/internal/ways"
	"github.com/git-know/git-know/snapshot"
)

// This many tokens keep any know.budget under the limit on a hook's output.
const maxBriefing = 2300

const charactersPerToken = 4

// start briefs an agent whose session has begun, been resumed or been compacted.
func start(ctx context.Context, h *hook) {
	// What may be slow gets less time than the hook, so that it costs a line and not the briefing.
	patience, cancel := halfOf(ctx)
	defer cancel()
	status := snapshot.StartStatus(patience, h.repo)
	catalog := background.Meanwhile(func() *ways.Catalog { return h.prepareWays(ctx) })
	var request snapshot.Request

	complete := h.openOrEmpty(ctx, patience)
	if h.memory == nil {
		return
	}
	if complete {
		request.Notices = h.refresh(ctx, patience)
	} else {
		request.Notices = []string{"the stored records could not be read in time, and are missing here; run `git know restore`"}
	}

	h.lock(ctx)
	h.record()
	request.Occasion, request.Summary = h.beginWindow(ctx, complete)

	standing := h.standingTexts()
	request.MaxBudget = h.budgetBeside(standing)

	briefed := h.journal.State.Briefed
	task := h.brief(ctx, status, request)
	if !complete || h.fleeting { // it has not really been told what changed
		h.journal.State.Briefed = briefed
	}
	for _, text := range standing {
		h.delivery.Add(text)
	}
	if h.Source != agent.Resumed { // it still has them
		h.giveKnowledge(ctx, task)
	}
	h.consult(catalog())
	if !h.fleeting { // a way is given once
		h.check("giving ways", h.guide.GiveAtStart())
	}
	h.save()
	h.check("closing the memory", h.memory.Close())
	if history.Behind(h.repo, h.who) { // a session that was killed has woken no worker
		h.wantsWorker.Store(true)
	}
}

// prepareWays also gets the ways' vectors, and has their model loaded for the first prompt.
func (h *hook) prepareWays(ctx context.Context) *ways.Catalog {
	catalog := h.loadWays(ctx)
	patience, cancel := context.WithTimeout(ctx, background.Stretched(perCall))
	defer cancel()
	h.check("getting the ways' vectors", catalog.Prepare(patience))
	if catalog.UsesVectors() {
		h.wantWarmModel()
	}
	return catalog
}

// openOrEmpty opens the memory with no records if the index cannot be had, and reports whether it has them.
func (h *hook) openOrEmpty(ctx, patience context.Context) (complete bool) {
	var err error
	h.memory, err = memory.With(ctx, h.repo, h.actor(), func() (*index.Index, error) {
		ix, err := h.openIndex(patience)
		complete = h.check("opening the index", err)
		if !complete {
			return index.Empty(ctx)
		}
		return ix, nil
	})
	h.check("opening the memory", err)
	return complete
}

// refresh brings the memory and the rule files up to date, and returns what the agent should hear of that.
func (h *hook) refresh(ctx, patience context.Context) (notices []string) {
	h.catchUp(patience)
	h.check("setting up the remote", team.Track(patience, h.memory))
	if err := h.memory.SyncView(ctx); !h.check("reading .context.yaml", err) {
		notices = append(notices, err.Error())
	}
	notices = append(notices, h.erasureNews(ctx)...)
	h.check("writing the rule files", app.WriteUnstashedRules(ctx, h.memory, h.client))
	return notices
}

// beginWindow has the ledger forget what the agent has forgotten, and returns the summary that it has instead.
func (h *hook) beginWindow(ctx context.Context, hasRecords bool) (snapshot.Occasion, string) {
	switch h.Source {
	case agent.Resumed:
		return snapshot.Resuming, ""
	case agent.Reopened:
		h.delivery.NewWindow(0)
		return snapshot.Reopening, ""
	case agent.Compacted:
		h.delivery.NewWindow(h.journal.Usage().Tokens)
		return snapshot.Compacted, h.takeSummary(ctx, hasRecords)
	}
	h.delivery.NewSession()
	return snapshot.Starting, ""
}

// brief gives the briefing, and returns the words of its task.
func (h *hook) brief(ctx context.Context, status func() (gitstore.Status, error), request snapshot.Request) (task string) {
	briefing, err := h.present(status).Brief(ctx, request)
	h.check("writing the briefing", err)
	if !h.delivery.Add(briefing.Text, briefing.Records...) { // a client may count some characters twice
		h.delivery.Add(plain.Clip(briefing.Text, h.delivery.Capacity()/2))
	}
	return briefing.Task
}

// standingTexts returns what each window must hold, and the client has no other way to take.
func (h *hook) standingTexts() (texts []string) {
	if h.Source == agent.Resumed { // it still has them
		return nil
	}
	if !h.readsUsageRule() {
		texts = append(texts, app.UsageRule)
	}
	if h.client.AskAhead && !h.Sealed && h.asksSummariser() {
		texts = append(texts, session.QuestionAhead)
	}
	return texts
}

// readsUsageRule reports whether the client has that from a rule file: its own, or another client's.
func (h *hook) readsUsageRule() bool {
	setup := h.client.Setup
	if setup.UsageRules != "" {
		return true
	}
	// A client that was started above the repository does not find the file.
	return setup.BorrowedRules != "" && !h.isVisit() && safefile.Stat(h.repo.Abs(setup.BorrowedRules)).Exists()
}

// budgetBeside returns the most tokens for a briefing that leave room for other texts, unless those would take half.
func (h *hook) budgetBeside(texts []string) int {
	room := h.delivery.Capacity()
	for _, text := range texts {
		room -= h.delivery.Cost(text)
	}
	return min(maxBriefing, max(room, h.delivery.Capacity()/2)/charactersPerToken)
}

// giveKnowledge gives the index rows and log lines that bear on the agent's task.
func (h *hook) giveKnowledge(ctx context.Context, task string) {
	withLog := h.who.Sub == "" // a subagent would take the main agent's log for its own
	hint, err := knowledge.Open(h.memory, knowledge.NoModel).ForTask(ctx, task, withLog, h.delivery.Has)
	h.check("choosing articles", err)
	h.delivery.Add(hint.Text, hint.Keys...)
}
