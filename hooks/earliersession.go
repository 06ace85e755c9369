package hooks

import (
	"context"
	"fmt"
	"time"

	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
)

// The ledger's key for a session that the agent has been pointed to starts with this.
const toldSession = "session "

// pointAtSession names the earlier session that a prompt is clearly about.
// It looks without the journal's lock, since catching up on history takes that too.
func (h *hook) pointAtSession(ctx context.Context) {
	if h.memory == nil {
		return
	}
	// Whatever else this hook has chosen is lost if it runs out of time.
	patience, cancel := halfOf(ctx)
	defer cancel()
	lead := "git know: an earlier session got past this error"
	id := h.sessionThatFixed(patience)
	if id == "" {
		lead = "git know: the user may mean an earlier session"
		id = h.sessionReferredTo(patience)
	}
	if id == "" || h.delivery.Has(toldSession+id) {
		return
	}
	s, err := history.FindSession(ctx, h.memory, id)
	if !h.check("describing an earlier session", err) {
		return
	}
	about := plain.Ago(s.Ended, time.Now())
	if s.Title != "" {
		about = fmt.Sprintf("%q, %s", s.Title, about)
	}
	line := fmt.Sprintf("%s (%s); `git know sessions %s` shows it.", lead, about, history.ShortID(ctx, h.memory, id))

	h.lock(ctx)
	h.delivery.Add(plain.Line(line), toldSession+id)
	h.save()
}

// sessionThatFixed returns the one that fixed an error which the prompt quotes, or "".
func (h *hook) sessionThatFixed(ctx context.Context) string {
	failure := recall.PastedError(h.Text)
	if failure == nil {
		return ""
	}
	fix := h.fixFor(ctx, failure, func(fix recall.Fix) bool { return fix.Session == h.who.Session })
	if fix == nil {
		return ""
	}
	return fix.Session
}

// sessionReferredTo returns the one that the prompt speaks of, or "".
func (h *hook) sessionReferredTo(ctx context.Context) string {
	ref, refers := recall.ReferenceIn(h.Text, time.Now())
	if !refers {
		return ""
	}
	const openingPrompts = 2 // a greeting, and the question
	fresh := h.journal.State.Hooked.Time.IsZero() && h.delivery.Epoch <= openingPrompts
	if history.Behind(h.repo, h.who) || (ref.MayBePresent && !fresh) {
		h.check("catching up on history", history.CatchUp(ctx, h.memory))
	}
	id, err := recall.New(h.memory).SessionMeantBy(ctx, ref, h.who, fresh)
	h.check("looking for an earlier session", err)
	return id
}
