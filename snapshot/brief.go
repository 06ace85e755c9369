package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/settings"
)

const (
	recoveryTitle = "Post-Compaction Context Recovery"
)

// An Occasion is why an agent is briefed.
type Occasion int

// The occasions.
const (
	// Starting gets the project's part, what has changed, and a line on the last
	// session. The user may want something new, so it quotes nothing.
	Starting Occasion = iota
	// Resuming gets what has changed.
	Resuming
	// Compacted gets everything.
	Compacted
	// Reopening gets everything too: it is a resumption that has lost its earlier briefings.
	Reopening
)

// A Request asks for the briefing of an agent.
type Request struct {
	Occasion  Occasion
	Summary   string   // the client's own, if known; what it kept is not repeated
	Notices   []string // problems that the agent should hear of
	MaxBudget int      // in tokens; a ceiling on know.budget
}

// Brief writes the agent's briefing, and notes that it has had one. With an
// error there may still be a briefing, of whatever could be read.
func (s Present) Brief(ctx context.Context, req Request) (Briefing, error) {
	m, state := s.Memory, &s.Journal.State
	if req.Occasion == Resuming && state.Briefed.Time.IsZero() {
		req.Occasion = Starting
	}
	w := newWriter(m, req.Notices)
	w.summary = req.Summary
	w.agent = s.Journal.Agent
	if w.agent.Sub != "" { // its shell passes for the main agent's
		w.page.chosenBy = RestoreOptions{Session: w.agent.String()}.asFlags()
	}
	now, since := m.Now("now"), markMoment(state.Briefed)
	if req.Occasion == Starting {
		last, found, err := history.LastSession(ctx, m, w.agent)
		w.note(err)
		since = w.lastSession(ctx, last, found)
		s.lastLook = session.Peek(m.Repo, last.Agent).LastLook()
	}
	changes := w.startComparing(ctx, since, now)
	if req.Occasion != Resuming { // which lists no findings
		s.Status = w.readingAhead(ctx, s.Status)
	}
	var err error
	w.observation, err = s.observe(ctx)
	w.note(err)
	switch req.Occasion {
	case Starting:
		w.page.title, w.activity = "Project Context", session.Activity{}
		w.projectPart(ctx)
		w.handedOver(ctx)
	case Resuming:
		w.page.title = "Session Resumed"
	case Reopening:
		w.page.title = "Session Resumed"
		fallthrough
	case Compacted:
		if state.Briefed.Branch == m.At.Branch {
			w.briefedAt = state.Briefed.Head
		}
		w.inherit(ctx, state.TookUp)
		w.projectPart(ctx)
		w.handedOver(ctx)
		w.sessionPart(ctx)
	}
	w.changes(ctx, changes)
	_, _ = w.around() // whoever needed it has reported its error, but it must end before the hook does

	if state.Briefed.Time.IsZero() && req.Occasion == Starting {
		newest, err := newestStatement(ctx, m)
		w.note(err)
		state.Saved = s.digest(w.status, newest)
	}
	state.Briefed = session.Mark{Time: now.Time, Position: now.Position, Tip: now.Tip}
	budget, err := configuredBudget(m)
	w.note(err)
	briefing := w.page.render(min(budget, req.MaxBudget), false)
	briefing.Task = w.task
	return briefing, w.err
}

func markMoment(mark session.Mark) memory.Moment {
	return memory.Moment{Label: "the last briefing", Time: mark.Time, Position: mark.Position, Tip: mark.Tip}
}

func configuredBudget(m *memory.Memory) (int, error) {
	config, err := m.Config()
	budget, readErr := settings.Budget.Read(config)
	return budget, cmp.Or(err, readErr)
}

// inherit puts the user's words from a session that was taken up before the agent's own.
func (w *writer) inherit(ctx context.Context, from session.Agent) {
	if from.Session == "" {
		return
	}
	stored, err := history.Activity(ctx, w.memory, from)
	events, spoolErr := session.Peek(w.memory.Repo, from).Events()
	w.note(errors.Join(err, spoolErr))
	said := stored.Fold(events).Said
	for i := range said {
		// The agent's own summarisers have seen only those that were quoted to it.
		if verdict := w.activity.Judgement.Of(said[i]); verdict == session.Kept || verdict == session.Dropped {
			said[i].Verdict = verdict
		}
	}
	w.activity.Said, w.inherited = append(said, w.activity.Said...), len(said)
	w.page.add(lastSessionLine, rankOrder, "you took it up; for its files and to-dos, run: git know restore --session "+from.String())
}

// A writer fills a page. It keeps going after an error, because in a hook part
// of a briefing is better than none.
type writer struct {
	memory *memory.Memory
	agent  session.Agent
	observation
	summary string
	now     time.Time
	inShell bool
	asked   int // the tokens that --budget asked for, if it did
	past    bool
	// briefedAt is the commit of the agent's last briefing, if that was on this branch.
	briefedAt string

	page      page
	task      string         // the words of the task, for finding what is related
	requests  []int          // the messages that are shown as the first and the latest request
	weighed   func() []quote // waits for the messages that are worth quoting
	hasTask   bool
	withdrawn *withdrawals
	inherited int    // how many of the messages are from the session that the agent took up
	known     string // the session whose own records are no news
	err       error
}

func newWriter(m *memory.Memory, notices []string) *writer {
	w := &writer{memory: m, now: time.Now(), page: page{title: recoveryTitle, layouts: defaultLayouts()}, known: m.Actor.Session}
	for _, notice := range notices {
		w.page.add(noticeLines, rankEssential, plain.Clip(notice, 240))
	}
	return w
}

func (w *writer) note(err error) { w.err = errors.Join(w.err, err) }

// readingAhead uses the wait for `git status` to ask the index what projectPart
// will ask whatever git says. The index remembers its answers.
func (w *writer) readingAhead(ctx context.Context, status func() (gitstore.Status, error)) func() (gitstore.Status, error) {
	return func() (gitstore.Status, error) {
		// An error comes again when the answer is needed.
		for _, d := range append(w.ownFindings(), w.recentFindings()...) {
			_, _ = w.memory.Index.Find(ctx, d.query)
		}
		return status()
	}
}

// lastSession adds the line that points at the last session here, and returns
// the moment at which it left off.
func (w *writer) lastSession(ctx context.Context, last history.Previous, found bool) (since memory.Moment) {
	m := w.memory
	if found {
		w.known = last.Session
		since = markMoment(last.State.Briefed)
		since.Label = "the last session"
		verb := "ended"
		if last.State.Ended.IsZero() {
			verb = "last active"
		}
		name := history.ShortID(ctx, m, last.Session)
		w.page.add(lastSessionLine, rankEssential, fmt.Sprintf("%s %s; to take up its work, run: git know restore --session %s",
			verb, plain.Ago(last.Time, w.now), name))
	}
	snapshot, hasSnapshot, err := lastSnapshot(ctx, m, last.String())
	w.note(err)
	if !hasSnapshot || !snapshot.Time.After(since.Time) {
		return since
	}
	since = momentOf(snapshot)
	if !found && !w.mayBeOfThisTree(snapshot) {
		since.Position = m.At // the records are the same everywhere, but this tree's code was never there
	}
	return since
}

// mayBeOfThisTree judges a snapshot in a work tree that has had no session. A snapshot is shared, so it names no tree.
func (w *writer) mayBeOfThisTree(snapshot index.Entry) bool {
	if state, known := session.ParseAgent(snapshot.Session).State(w.memory.Repo); known {
		return w.memory.Repo.IsRoot(state.Tree)
	}
	return snapshot.Branch != "" && snapshot.Branch == w.memory.At.Branch
}
