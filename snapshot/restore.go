package snapshot

import (
	"cmp"
	"context"
	"errors"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/trace"
)

// RestoreOptions choose a briefing from the shell. Each may be left empty.
type RestoreOptions struct {
	Since   string // a snapshot, a commit or a time; the default is the last snapshot
	At      string // the same, to see what was known then
	Session string // the default is the one that is asking, or else the last one here that is not trivial
	From    string // an author or a branch whose work to take over, in place of the three above
	Budget  int    // in tokens
}

// asFlags returns the options but the budget as they are typed, each after a space.
func (o RestoreOptions) asFlags() (flags string) {
	for _, flag := range []struct{ name, value string }{{"session", o.Session}, {"at", o.At}, {"since", o.Since}, {"from", o.From}} {
		if flag.value != "" {
			flags += " --" + flag.name + " " + session.ShellWord(plain.Line(flag.value))
		}
	}
	return flags
}

// Restore returns the whole briefing. It does not count as the agent's having had one.
func Restore(ctx context.Context, m *memory.Memory, opts RestoreOptions) (Briefing, error) {
	budget, err := configuredBudget(m)
	if err != nil && opts.Budget == 0 {
		return Briefing{}, err
	}
	var w *writer
	if opts.From != "" {
		w, err = handover(ctx, m, opts.From)
	} else {
		w, err = restoreSession(ctx, m, opts)
	}
	if err != nil {
		return Briefing{}, err
	}
	w.page.chosenBy = opts.asFlags()
	fill := opts.Budget > 0 || opts.From != ""
	return w.page.render(cmp.Or(opts.Budget, budget), fill), w.err
}

// restoreSession writes a session's briefing, as it is now or as it was at some moment.
func restoreSession(ctx context.Context, m *memory.Memory, opts RestoreOptions) (w *writer, err error) {
	var since memory.Moment
	if opts.Since != "" {
		if since, err = resolve(ctx, m, opts.Since); err != nil {
			return nil, err
		}
	}
	agent, err := chosenAgent(ctx, m, opts)
	if err != nil {
		return nil, err
	}
	end := m.Now("now")
	if opts.At == "" {
		w, err = presentWriter(ctx, m, agent)
	} else if end, err = resolve(ctx, m, opts.At); err == nil {
		w, err = pastWriter(ctx, m, agent, end)
	}
	if err != nil {
		return nil, err
	}
	w.inShell = true
	w.asked = opts.Budget
	if opts.Since == "" && opts.At == "" {
		// Only a session that asks, or was asked for by name, is measured from a moment of its own.
		var whose session.Agent
		if opts.Session != "" || m.Actor.Session != "" {
			whose = agent
		}
		if since, err = lastMoment(ctx, m, whose); err != nil {
			return nil, err
		}
	}
	changes := w.startComparing(ctx, since, end)
	w.projectPart(ctx)
	if opts.At == "" {
		w.whereItWas(ctx, m.Actor.Session)
		w.handedOver(ctx)
	}
	w.sessionPart(ctx)
	w.changes(ctx, changes)
	return w, nil
}

// chosenAgent returns whose briefing is asked for. For the past, the zero Agent is whoever was at work then.
func chosenAgent(ctx context.Context, m *memory.Memory, opts RestoreOptions) (session.Agent, error) {
	switch {
	case opts.Session != "":
		agent, err := history.FindAgent(ctx, m, opts.Session)
		if err != nil {
			return agent, err
		}
		return agent, m.UnlessReadOnly(takeUp(ctx, m, agent))
	case opts.At != "":
		return session.Agent{}, nil
	case m.Actor.Session != "":
		return session.Agent{Session: m.Actor.Session}, nil
	}
	last, _, err := history.LastSession(ctx, m, session.Agent{})
	return last.Agent, err
}

// lastMoment returns that of an agent's last snapshot, or of anyone's for the zero Agent. It is zero if there is none.
func lastMoment(ctx context.Context, m *memory.Memory, whose session.Agent) (memory.Moment, error) {
	last, found, err := lastSnapshot(ctx, m, whose.String())
	if !found {
		return memory.Moment{}, err
	}
	return momentHere(m, last), err
}

// whereItWas says on which branch and in which work tree the session was, unless that is here or it is the one asking.
func (w *writer) whereItWas(ctx context.Context, asking string) {
	if w.agent.Session == "" || w.agent.Session == asking {
		return
	}
	s, err := history.FindSession(ctx, w.memory, w.agent.Session)
	w.note(err)
	onOtherBranch := s.Branch() != "" && s.Branch() != w.status.Branch
	inOtherTree := s.Tree != "" && !w.memory.Repo.IsRoot(s.Tree)
	if !onOtherBranch && !inOtherTree {
		return
	}
	where := "that session was " + s.Where(w.memory.Repo)
	if s.Pull.Number != "" && s.Pull.Branch != w.status.Branch {
		where += ", and opened PR #" + s.Pull.Number
	}
	w.page.add(stateLine, rankEssential, where)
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
		s.Memory, s.Journal = m.As(history.ActorOf(m.Repo, agent)), session.Peek(m.Repo, agent)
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
