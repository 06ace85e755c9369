package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/settings"
	"github.com/git-know/git-know/internal/trace"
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
	w.summary, w.agent = req.Summary, s.Journal.Agent
	now, since := m.Now("now"), markMoment(state.Briefed)
	if req.Occasion == Starting {
		since = w.lastSession(ctx)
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
	case Compacted:
		w.inherit(ctx, state.TookUp)
		w.projectPart(ctx)
		w.handedOver(ctx)
		w.sessionPart()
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

// RestoreOptions choose a briefing from the shell. Each may be left empty.
type RestoreOptions struct {
	Since   string // a snapshot, a commit or a time; the default is the last snapshot
	At      string // the same, to see what was known then
	Session string // the default is the one that is asking, or else the last one here
	From    string // an author or a branch whose work to take over, in place of the three above
	Budget  int    // in tokens
}

// Restore returns the whole briefing. It does not count as the agent's having had one.
func Restore(ctx context.Context, m *memory.Memory, opts RestoreOptions) (Briefing, error) {
	budget, err := configuredBudget(m)
	if err != nil && opts.Budget == 0 {
		return Briefing{}, err
	}
	if opts.From != "" {
		w, err := handover(ctx, m, opts.From)
		if err != nil {
			return Briefing{}, err
		}
		return w.page.render(cmp.Or(opts.Budget, budget), true), w.err
	}
	var since memory.Moment
	if opts.Since != "" {
		if since, err = resolve(ctx, m, opts.Since); err != nil {
			return Briefing{}, err
		}
	}
	agent, _ := currentAgent(m)
	if opts.Session != "" {
		if agent, err = history.FindAgent(ctx, m, opts.Session); err != nil {
			return Briefing{}, err
		}
		if err := takeUp(ctx, m, agent); err != nil {
			return Briefing{}, err
		}
	}
	var w *writer
	end := m.Now("now")
	if opts.At == "" {
		w, err = presentWriter(ctx, m, agent)
	} else if end, err = resolve(ctx, m, opts.At); err == nil {
		if opts.Session == "" {
			agent = session.Agent{}
		}
		w, err = pastWriter(ctx, m, agent, end)
	}
	if err != nil {
		return Briefing{}, err
	}
	w.inShell, w.asked = true, opts.Budget
	if opts.Since == "" && opts.At == "" {
		// Only a session that was asked for by name is measured from a snapshot of its own.
		whose := ""
		if opts.Session != "" || m.Actor.Session != "" {
			whose = agent.String()
		}
		if last, found, err := lastSnapshot(ctx, m, whose); err != nil {
			return Briefing{}, err
		} else if found {
			since = momentOf(last)
		}
	}
	changes := w.startComparing(ctx, since, end)
	w.projectPart(ctx)
	w.sessionPart()
	w.changes(ctx, changes)
	return w.page.render(cmp.Or(opts.Budget, budget), opts.Budget > 0), w.err
}

// takeUp notes that the agent who is asking now works from another session's
// briefing, which its next compaction would otherwise lose.
func takeUp(ctx context.Context, m *memory.Memory, other session.Agent) error {
	asking := session.Agent{Session: m.Actor.Session}
	if asking.Session == "" || other.Session == asking.Session || other.ActiveAfter(m.Repo, m.Actor.Started) {
		return nil
	}
	j, err := session.Open(ctx, m.Repo, asking)
	if err != nil {
		return err
	}
	j.State.TookUp = other
	return j.Close()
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
	w.activity.Said, w.inherited = append(said, w.activity.Said...), len(said)
	w.page.add(lastSessionLine, rankOrder, "you took it up; for its files and to-dos, run: git know restore --session "+from.String())
}

func presentWriter(ctx context.Context, m *memory.Memory, agent session.Agent) (*writer, error) {
	s := inShell(ctx, m)
	if agent.Session != "" {
		if _, known := agent.State(m.Repo); known {
			// On a disk that cannot be written, what the hooks have spooled must do.
			if j, err := session.Open(ctx, m.Repo, agent); err == nil {
				if err := errors.Join(j.ReadTranscript(ctx), j.Close()); err != nil {
					return nil, err
				}
			}
		}
		s.Memory, s.Journal = m.As(ActorOf(m.Repo, agent)), session.Peek(m.Repo, agent)
	}
	w := newWriter(s.Memory, nil)
	w.agent = agent
	s.Status = w.readingAhead(ctx, s.Status)
	var err error
	w.observation, err = s.observe(ctx)
	return w, err
}

func pastWriter(ctx context.Context, m *memory.Memory, agent session.Agent, then memory.Moment) (*writer, error) {
	past, err := trace.AsOf(ctx, m.As(memory.Actor{Origin: m.Actor.Origin}), then)
	if err != nil {
		return nil, err
	}
	w := newWriter(past, nil)
	w.page.title, w.now, w.past = "Context at "+plain.Line(then.Label), then.Time, true
	w.status.Position = past.At
	w.around = func() (depmap.Neighbourhood, error) {
		last, _, err := lastSnapshot(ctx, past, w.agent.String())
		return depmap.Neighbourhood{Edges: detailOf(last.Record).Edges}, err
	}
	if agent.Session == "" {
		recent, err := past.Index.Find(ctx, index.Query{Kinds: []gitstore.Kind{gitstore.Activity}, Branch: past.At.Branch, Limit: 1})
		if len(recent) == 0 {
			return w, err
		}
		agent = session.Agent{Session: session.ParseAgent(recent[0].Session).Session}
	}
	w.agent = agent
	w.activity, err = history.Activity(ctx, past, agent)
	return w, err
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

	page      page
	task      string // the words of the task, for finding what is related
	hasTask   bool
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
		_, _ = w.memory.Index.Find(ctx, recentSnapshots(w.memory.At.Branch))
		return status()
	}
}

// lastSession adds the line that points at the last session here, and returns
// the moment at which it left off.
func (w *writer) lastSession(ctx context.Context) (since memory.Moment) {
	m := w.memory
	last, state, found := session.Last(m.Repo, w.agent)
	if found {
		since, w.known = markMoment(state.Briefed), last.Session
		since.Label = "the last session"
		verb := "ended"
		if state.Ended.IsZero() {
			verb = "last active"
		}
		name := history.ShortID(ctx, m, last.Session)
		w.page.add(lastSessionLine, rankEssential, fmt.Sprintf("%s %s; to take up its work, run: git know restore --session %s",
			verb, plain.Ago(last.Time, w.now), name))
	}
	snapshot, found, err := lastSnapshot(ctx, m, last.String())
	if w.note(err); found && snapshot.Time.After(since.Time) {
		return momentOf(snapshot)
	}
	return since
}
