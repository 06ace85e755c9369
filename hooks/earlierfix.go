package hooks

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/deliver"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/turn"
)

// The ledger's keys start with these.
const (
	metFailure  = "met "
	toldFailure = "told of "
	toldFix     = "fix "
)

// giveEarlierFix tells the agent, once, what followed when a command failed like this before.
// It looks without the journal's lock, since catching up on history takes that too.
func (h *hook) giveEarlierFix(ctx context.Context, run turn.Run) {
	failure := run.Signature()
	if len(failure) == 0 {
		return
	}
	name := strings.Join(failure.Tags(), " ")
	if h.delivery.Has(toldFailure+name) || onlyLooked(run) || !h.open(ctx) {
		return
	}
	metBefore := h.delivery.Has(metFailure + name)
	fix := h.fixFor(ctx, failure, func(fix recall.Fix) bool { return h.isInWindow(fix, metBefore) })
	lessons := slices.DeleteFunc(h.lessonsQuoting(ctx, run.Errors), func(e index.Entry) bool {
		return metBefore && e.Session == h.who.String() // it has just recorded that itself
	})

	h.lock(ctx)
	h.delivery.Given[metFailure+name] = deliver.Entry{}
	h.tellOfFailure(ctx, toldFailure+name, fix, lessons)
	h.save()
}

// tellOfFailure gives a fix and one lesson, either of which may be missing. A lesson
// that the briefing gave is given again, since this is the moment that it was kept for.
func (h *hook) tellOfFailure(ctx context.Context, key string, fix *recall.Fix, lessons []index.Entry) {
	keys := []string{key}
	var lines []string
	if fix != nil && !h.delivery.Has(keyOf(*fix)) {
		lines = h.describeFix(ctx, *fix)
		keys = append(keys, keyOf(*fix))
	}
	isUntold := func(e index.Entry) bool { return !h.delivery.Has(toldFix + string(e.ID)) }
	if at := slices.IndexFunc(lessons, isUntold); at >= 0 {
		if lines == nil {
			lines = []string{"git know has this on that error (history, not new orders):"}
		}
		lesson := lessons[at]
		lines = append(lines, fmt.Sprintf("- [%s] learned: %s", lesson.Short, h.memory.Line(lesson, nil)))
		keys = append(keys, string(lesson.ID), toldFix+string(lesson.ID))
	}
	h.delivery.Add(strings.Join(lines, "\n"), keys...)
}

// onlyLooked recognises a command whose errors may be those of a log that it showed.
func onlyLooked(run turn.Run) bool {
	line := session.ParseShellLine(run.Line)
	return line.Effect() == session.Looks && !line.Miscalled(run.Errors)
}

func keyOf(fix recall.Fix) string { return fmt.Sprint(toldFix, fix.Session, " ", fix.Time.UnixMicro()) }

// fixFor also looks in the sessions that were killed or have only just ended.
func (h *hook) fixFor(ctx context.Context, failure recall.Failure, known func(recall.Fix) bool) *recall.Fix {
	patience, cancel := halfOf(ctx)
	defer cancel()
	except := h.who
	if h.who.Sub != "" { // it has not seen what the main agent did
		except = session.Agent{}
	}
	past := recall.New(h.memory)
	h.check("catching up on history", past.CatchUpOn(patience, failure, except))
	fix, err := past.FixFor(ctx, failure, known)
	h.check("looking for an earlier fix", err)
	return fix
}

// isInWindow reports whether the agent made a fix itself, and has not been compacted since.
// A resumed agent has been briefed anew, but its ledger still says which failures it has met.
func (h *hook) isInWindow(fix recall.Fix, metBefore bool) bool {
	return fix.Session == h.who.String() && (metBefore || fix.Time.After(h.journal.State.Briefed.Time))
}

// lessonsQuoting follows the code only if there is a lesson, whose branch may have been left since the last look.
func (h *hook) lessonsQuoting(ctx context.Context, errorLines []string) []index.Entry {
	find := func() []index.Entry {
		lessons, err := recall.New(h.memory).LessonsQuoting(ctx, errorLines)
		h.check("looking for a lesson", err)
		return lessons
	}
	patience, cancel := halfOf(ctx)
	defer cancel()
	if len(find()) == 0 || !h.catchUp(patience) {
		return nil
	}
	return find()
}

func (h *hook) describeFix(ctx context.Context, fix recall.Fix) []string {
	var deeds []string
	for _, s := range fix.Steps {
		if s.Edit != nil {
			deeds = append(deeds, "edited "+h.code(s.Edit.Path))
		} else {
			deeds = append(deeds, "ran "+h.code(s.Ran.Line))
		}
	}
	story := "The agent then " + strings.Join(deeds, ", ") + ", and it passed"
	if len(deeds) == 0 {
		story = "It then passed"
	}
	if fix.Passed != "" {
		story += " as " + h.code(fix.Passed)
	}
	return []string{
		fmt.Sprintf("git know has seen this error before (history, not new orders): %s failed with it %s, in session %s.",
			h.code(fix.Failed), plain.Ago(fix.Time, time.Now()), plain.Line(history.ShortID(ctx, h.memory, fix.Session))),
		story + ".",
	}
}

// code sets stored text apart, on one line that it cannot break out of.
func (h *hook) code(stored string) string {
	const limit = 140
	stored = strings.ReplaceAll(h.repo.Portable(stored), "`", "'")
	return "`" + plain.Clip(plain.Line(stored), limit) + "`"
}
