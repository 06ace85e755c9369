package hooks

import (
	"context"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/deliver"
	"github.com/git-know/git-know/internal/session"
)

// A visit is a folder's event in one of its members.
type visit struct {
	hook      *hook
	label     string
	room      agent.Room
	postponed bool // its briefing must wait for the next call that touches it

	reply agent.Reply // its part of the whole
}

func (h *hook) isVisit() bool { return h.narrow != nil }

func (v *visit) run() {
	h := v.hook
	if _, joined := session.NewAgent(h.who.Session, "").State(h.repo); !joined {
		h.ofMainAgent().runHandler(join, perCall)
	}
	briefing := ""
	if v.needsBriefing() {
		briefing = v.brief()
	}
	h.delivery = deliver.New(v.room)
	if v.postponed {
		h.runHandler(postponeBriefing, perCall)
		return
	}
	v.reply = h.run(handlerFor(h.Kind))
	v.reply.Text = briefing + v.reply.Text
}

// needsBriefing leaves out the clients that have no Start to rely on, since any hook gives those what they are owed.
func (v *visit) needsBriefing() bool {
	h := v.hook
	if h.Kind != agent.AfterTool || h.Sub != "" || h.Unannounced || h.Mute {
		return false
	}
	state, _ := h.who.State(h.repo)
	return state.Briefed.Time.IsZero()
}

// brief returns the briefing that the agent would have had if it had been started here.
func (v *visit) brief() string {
	opening := v.hook.ofMainAgent()
	opening.Kind, opening.Source = agent.Start, agent.Fresh
	opening.delivery = deliver.New(v.room)
	text := opening.runHandler(start, perTurn).Text
	if text == "" {
		return ""
	}
	text += "\n"
	v.room.Size -= v.room.Cost(text)
	return text
}

// join begins the session's journal, with the request that led here.
func join(ctx context.Context, h *hook) {
	h.lock(ctx)
	h.record()
	h.check("taking the held prompt", h.journal.TakeHeldPrompt())
	h.save()
}

func postponeBriefing(ctx context.Context, h *hook) {
	h.lock(ctx)
	if h.Source != agent.Resumed {
		h.journal.State.Briefed = session.Mark{}
	}
	h.save()
}
