package hooks

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/deliver"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/ways"
	"github.com/git-know/git-know/snapshot"
)

// A handler deals with one of the client's events, and returns what to tell the model, or nil.
type handler struct {
	event    string
	matcher  string
	deadline time.Duration
	handle   func(context.Context, call) (*deliver.Delivery, error)
}

const (
	perCall = 2 * time.Second
	perTurn = 6 * time.Second
	// The client allows SessionEnd 1.5 s, unless its settings say more.
	atExit = 1100 * time.Millisecond
)

// handlers is also the list of hooks that Install installs.
func handlers() []handler {
	return []handler{
		{"SessionStart", "", perTurn, sessionStart},
		{"UserPromptSubmit", "", perCall, promptSubmitted},
		{"PreToolUse", "", perCall, toolAboutToRun},
		{"PostToolUse", "Read|" + session.Tools + "|Agent|Task|EnterPlanMode|Workflow", perCall + ways.ScriptTimeout, toolUsed},
		{"PostToolUseFailure", "Bash|Edit|Write|Agent|Task", perCall + ways.ScriptTimeout, toolUsed},
		{"SubagentStart", "", perCall, subagentStart},
		{"SubagentStop", "", perCall, subagentStop},
		{"PreCompact", "", perTurn, preCompact},
		{"SessionEnd", "", atExit, sessionEnd},
	}
}

func handlerFor(event string) (handler, bool) {
	all := handlers()
	if i := slices.IndexFunc(all, func(h handler) bool { return h.event == event }); i >= 0 {
		return all[i], true
	}
	return handler{}, false
}

// A call is one event, in the repository and for the agent that it concerns.
type call struct {
	payload
	repo  *gitstore.Repo
	agent session.Agent
	// The worker is woken last, so that it does not compete with the hook.
	wantsWorker *atomic.Bool
	// memory opens it on first use, and leaves it open until the process ends.
	memory func(context.Context) (*memory.Memory, error)
}

func newCall(repo *gitstore.Repo, event payload) call {
	c := call{payload: event, repo: repo, agent: session.NewAgent(cmp.Or(event.Session, "unknown"), event.AgentID), wantsWorker: new(atomic.Bool)}
	var m *memory.Memory
	c.memory = func(ctx context.Context) (_ *memory.Memory, err error) {
		if m == nil {
			m, err = memory.Open(ctx, repo, snapshot.ActorOf(repo, c.agent))
		}
		return m, err
	}
	return c
}

// withJournal reports events, and runs then, if there is more to do, with the
// agent's journal. It does without the lock if that cannot be had in half of
// the time: a spool takes appends safely in any case.
func (c call) withJournal(ctx context.Context, events []session.Event, then func(*session.Journal) error) error {
	patience, cancel := halfOf(ctx)
	defer cancel()
	j, err := session.Open(patience, c.repo, c.agent)
	if err != nil {
		j = session.Peek(c.repo, c.agent)
		j.State.Tree = c.repo.Root()
	}
	if c.Window.Size > 0 {
		j.State.Window = c.Window.Size
	}
	err = errors.Join(err, j.Report(session.TranscriptOf(c.Transcript, c.agent), events...))
	if then != nil {
		err = errors.Join(err, then(j))
	}
	return errors.Join(err, j.Close())
}

// tell is withJournal for an event that may give the agent something, and returns that.
func (c call) tell(ctx context.Context, events []session.Event, give func(*session.Journal, *deliver.Delivery) error) (d *deliver.Delivery, err error) {
	err = c.withJournal(ctx, events, func(j *session.Journal) error {
		d = deliver.Open(j)
		giveErr := give(j, d)
		_, saveErr := d.Close()
		return errors.Join(giveErr, saveErr)
	})
	return d, err
}

func halfOf(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, _ := ctx.Deadline()
	return context.WithTimeout(ctx, time.Until(deadline)/2)
}

func promptSubmitted(ctx context.Context, c call) (*deliver.Delivery, error) {
	events := session.Prompted(c.Prompt, time.Now())
	if len(events) == 0 { // no person typed it
		return nil, c.withJournal(ctx, nil, nil)
	}
	giveWays := c.waysForPrompt(ctx, events[0].Said.Text)
	return c.tell(ctx, events, func(_ *session.Journal, d *deliver.Delivery) error {
		return errors.Join(c.recordsForPrompt(ctx, d), c.knowledgeForPrompt(ctx, d), giveWays(d))
	})
}

func toolUsed(ctx context.Context, c call) (*deliver.Delivery, error) {
	if c.Interrupted {
		return nil, nil
	}
	d, err := recordTool(ctx, c)
	if d.MayActAfterCalls() {
		err = errors.Join(err, c.waysAfterTool(ctx, d))
	}
	return d, err
}

func recordTool(ctx context.Context, c call) (*deliver.Delivery, error) {
	ctx, cancel := context.WithTimeout(ctx, perCall) // the rest of the handler's time is for postchecks
	defer cancel()
	use := session.Call{ID: c.CallID, Tool: c.Tool, Input: c.Input, Response: c.Response, Dir: cmp.Or(c.Cwd, c.repo.Root()),
		Time: time.Now(), Took: time.Duration(c.DurationMS * float64(time.Millisecond))}
	if c.Name == "PostToolUseFailure" {
		use.Error = cmp.Or(c.Error, "failed")
	}
	events := use.Events(ctx, c.repo)
	d, err := c.tell(ctx, events, func(_ *session.Journal, d *deliver.Delivery) error { return c.recordsForTool(ctx, d, use) })
	if slices.ContainsFunc(events, func(e session.Event) bool {
		return e.Edit != nil && e.Edit.Path == contextfile.Name || e.Ran != nil && bytes.Contains(c.Input, []byte(contextfile.Name)) && changedDuring(c.repo.Abs(contextfile.Name), e)
	}) {
		// Taken in any later, the agent's edit would pass for the user's.
		err = errors.Join(err, c.withMemory(ctx, func(m *memory.Memory) error { return m.SyncViewAs(ctx, gitstore.Agent) }))
	}
	return d, err
}

// changedDuring tells a command that wrote a file from one that read the user's earlier edit.
func changedDuring(path string, e session.Event) bool {
	info, err := os.Stat(path)
	return err == nil && info.ModTime().After(e.Time.Add(-e.Took-2*time.Second))
}

func subagentStop(ctx context.Context, c call) (*deliver.Delivery, error) {
	if _, started := c.agent.State(c.repo); c.AgentType == "" && (!started || c.agent.Sub == "") {
		// This is the summariser, whose last message is the summary.
		return nil, session.KeepSummary(c.repo, c.agent.Session, c.LastMessage)
	}
	return nil, c.withJournal(ctx, nil, func(j *session.Journal) error {
		j.State.Ended = time.Now()
		return nil
	})
}

func (c call) withMemory(ctx context.Context, use func(*memory.Memory) error) error {
	m, err := c.memory(ctx)
	if err != nil {
		return err
	}
	return use(m)
}

func (c call) scene(m *memory.Memory, j *session.Journal, status func() (gitstore.Status, error)) snapshot.Scene {
	return snapshot.Scene{Memory: m, Journal: j, Status: status, MapBehind: func() { c.wantsWorker.Store(true) }}
}

// preCompact prints nothing, since its output would be added to the summary's prompt.
func preCompact(ctx context.Context, c call) (*deliver.Delivery, error) {
	status := snapshot.StartStatus(ctx, c.repo)
	defer c.knowledgeAfterSnapshot()
	return nil, c.withJournal(ctx, nil, func(j *session.Journal) error {
		return errors.Join(j.BeginCompaction(), c.withMemory(ctx, func(m *memory.Memory) error {
			return errors.Join(m.SyncView(ctx), c.scene(m, j, status).Take(ctx, snapshot.Compaction))
		}))
	})
}

func sessionEnd(ctx context.Context, c call) (*deliver.Delivery, error) {
	status := snapshot.StartStatus(ctx, c.repo)
	defer c.knowledgeAfterSnapshot()
	// This is saved first, so that if time runs out the worker knows what is left to do.
	err := c.withJournal(ctx, nil, func(j *session.Journal) error {
		j.State.Ended, j.State.Owed = time.Now(), true
		return nil
	})
	err = errors.Join(err, c.withMemory(ctx, func(m *memory.Memory) error {
		j, err := session.Open(ctx, c.repo, c.agent)
		if err != nil {
			return err
		}
		c.teamAtEnd(m)
		err = errors.Join(m.SyncView(ctx), c.scene(m, j, status).Take(ctx, snapshot.SessionEnd))
		err = errors.Join(err, j.Close())
		for _, seen := range session.Sightings(c.repo) {
			if seen.Session == c.agent.Session && seen.Sub != "" && seen.Spooled {
				err = errors.Join(err, snapshot.Collect(ctx, m, seen.Agent))
			}
		}
		return err
	}))
	if c.repo.Shared().Fragmented() || c.repo.Private().Fragmented() {
		c.wantsWorker.Store(true)
	}
	return nil, err
}

func sessionStart(ctx context.Context, c call) (*deliver.Delivery, error) {
	// Status gets less time than the hook, so that a slow one costs a line and not the briefing.
	patience, cancel := halfOf(ctx)
	defer cancel()
	status := snapshot.StartStatus(patience, c.repo)
	giveWays := c.waysForSession(ctx)
	var indexErr error
	m, err := memory.With(ctx, c.repo, snapshot.ActorOf(c.repo, c.agent), func() (*index.Index, error) {
		ix, err := index.Open(patience, c.repo)
		if indexErr = err; err != nil {
			return index.Empty(ctx)
		}
		return ix, nil
	})
	if err != nil {
		return nil, err
	}
	// The ceiling keeps any know.budget under the limit on a hook's output.
	req := snapshot.Request{Occasion: snapshot.Starting, MaxBudget: 2300}
	if indexErr != nil {
		req.Notices = []string{"the stored records could not be read in time, and are missing here; run `git know restore`"}
	} else {
		teamErr := c.catchUp(patience, m)
		if err = m.SyncView(ctx); err != nil {
			req.Notices = []string{err.Error()}
		}
		err = errors.Join(teamErr, err, Sync(ctx, m))
	}
	d, tellErr := c.tell(ctx, nil, func(j *session.Journal, d *deliver.Delivery) (err error) {
		d.Bare = true
		switch c.Source {
		case "resume":
			req.Occasion = snapshot.Resuming
		case "compact":
			req.Occasion = snapshot.Compacted
			req.Summary, err = j.EndCompaction()
			d.NewWindow()
		default:
			d.NewSession()
		}
		briefed := j.State.Briefed
		briefing, briefErr := c.scene(m, j, status).Brief(ctx, req)
		if indexErr != nil { // it has not really been told what changed
			j.State.Briefed = briefed
		}
		if !d.Add(briefing.Text, briefing.Records...) { // the client counts some characters twice
			d.Add(plain.Clip(briefing.Text, deliver.Limit/2-2))
		}
		return errors.Join(err, briefErr, c.knowledgeAtStart(ctx, d, m, briefing.Task), giveWays(d))
	})
	return d, errors.Join(indexErr, err, tellErr, m.Close())
}
