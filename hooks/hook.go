package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/deliver"
	"github.com/git-know/git-know/internal/guide"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/team"
	"github.com/git-know/git-know/internal/ways"
	"github.com/git-know/git-know/internal/worker"
	"github.com/git-know/git-know/snapshot"
)

// A hook is one event, in the repository and for the agent that it concerns. Its methods are the steps that handlers share.
type hook struct {
	agent.Event
	client agent.Client
	repo   *gitstore.Repo
	who    session.Agent

	journal  *session.Journal // from lock on
	delivery *deliver.Delivery
	guide    *guide.Guide   // from consult on
	memory   *memory.Memory // from open on, until the process ends

	// narrow, if it is not nil, picks the summariser's findings that are about this repository.
	narrow func([]session.Finding) []session.Finding

	debt // of a briefing that was owed
	*outcome
}

// An outcome is what Run reads even while a handler that ran out of time is still at work.
type outcome struct {
	wantsWorker atomic.Bool

	mutex    sync.Mutex
	lastStep string
	failed   error
}

func newHook(client agent.Client, e agent.Event, repo *gitstore.Repo) *hook {
	return &hook{
		Event: e, client: client, repo: repo,
		who:      session.NewAgent(sessionOf(e), e.Sub),
		delivery: deliver.New(client.Room(e)),
		outcome:  &outcome{lastStep: "reading the event"},
	}
}

func sessionOf(e agent.Event) string { return cmp.Or(e.Session, "unknown") }

// check notes how a step ended, and reports whether it worked.
func (o *outcome) check(step string, err error) bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.lastStep = step
	if err != nil {
		o.failed = errors.Join(o.failed, fmt.Errorf("%w (while %s)", err, step))
	}
	return err == nil
}

// abandon notes that a handler panicked or hung, and how far it had got.
func (o *outcome) abandon(err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.failed = errors.Join(o.failed, fmt.Errorf("after %s: %w", o.lastStep, err))
}

func (o *outcome) failures() error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.failed
}

// halfOf leaves the steps after a slow one as much time as that one gets.
func halfOf(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, _ := ctx.Deadline()
	return context.WithTimeout(ctx, time.Until(deadline)/2)
}

// lock opens the agent's journal and ledger. It does without the lock if that
// cannot be had in time: a spool takes appends safely in any case.
func (h *hook) lock(ctx context.Context) {
	patience, cancel := halfOf(ctx)
	defer cancel()
	journal, err := session.Open(patience, h.repo, h.who)
	if !h.check("locking the journal", err) {
		journal = session.Peek(h.repo, h.who)
	}
	journal.HeardFrom(h.client, h.Event)
	h.journal = journal
	h.delivery.Load(journal.LedgerPath())
}

// record notes that the agent is at work, and what it did.
func (h *hook) record(events ...session.Event) {
	h.check("recording the event", h.journal.Report(events...))
	if h.journal.Outgrown() {
		h.wantsWorker.Store(true)
	}
}

// recordSteps notes what belongs in the session's turns.
func (h *hook) recordSteps(steps ...session.Step) {
	h.check("recording the turn", h.journal.AddSteps(steps...))
}

// position is where the work tree stands, and nothing if that cannot be read.
func (h *hook) position(ctx context.Context) gitstore.Position {
	at, err := h.repo.Position(ctx)
	h.check("reading HEAD", err)
	return at
}

// save writes the ledger and the journal, and releases the lock.
func (h *hook) save() {
	h.check("saving the ledger", h.delivery.Save(h.journal.LedgerPath()))
	h.check("saving the journal", h.journal.Close())
}

// ofMainAgent returns the same event for the session's main agent, whose ledger holds the dispatches.
func (h *hook) ofMainAgent() *hook {
	e := h.Event
	e.Sub = ""
	e.Window = 0
	e.Transcript = "" // which may be the subagent's
	main := newHook(h.client, e, h.repo)
	main.outcome = h.outcome
	return main
}

// actor names the client, which the journal may not have been told yet.
func (h *hook) actor() memory.Actor {
	actor := history.ActorOf(h.repo, h.who)
	actor.Client = h.client.Name
	return actor
}

// open opens the memory unless that has been done, and reports whether it can be used.
func (h *hook) open(ctx context.Context) bool {
	if h.memory == nil {
		var err error
		h.memory, err = memory.With(ctx, h.repo, h.actor(), func() (*index.Index, error) { return h.openIndex(ctx) })
		h.check("opening the memory", err)
	}
	return h.memory != nil
}

// openIndex leaves out what was imported from the files that the client loads itself.
func (h *hook) openIndex(ctx context.Context) (*index.Index, error) {
	ix, err := index.Open(ctx, h.repo)
	if err != nil {
		return nil, err
	}
	return ix.WithoutNotesFrom(h.client.Loaded()), nil
}

// catchUp takes in what a fetch has brought, and follows the code. It reports
// whether there was time for that, since until then what is in force is not known.
func (h *hook) catchUp(ctx context.Context) bool {
	const maxMerge = 2000 // more could outlast the deadline, and is left to the worker
	merged, err := team.CatchUp(ctx, h.memory, maxMerge)
	if errors.Is(err, gitstore.ErrTooMany) || ctx.Err() != nil {
		h.wantsWorker.Store(true)
	}
	if len(merged.Records) > 0 {
		h.leaveErasingToWorker(ctx)
	}
	if notice := merged.Notice(); notice != "" {
		err = errors.Join(err, errors.New(notice))
	}
	h.check("catching up", err)
	return ctx.Err() == nil
}

// loadWays returns a catalog that can be used even if some of it could not be read.
func (h *hook) loadWays(ctx context.Context) *ways.Catalog {
	catalog, err := ways.Open(ctx, ways.PlaceOf(h.repo, h.Project))
	h.check("loading the ways", err)
	return catalog
}

// weigh measures a text against the ways, which may ask a model.
func (h *hook) weigh(ctx context.Context, catalog *ways.Catalog, text string) *ways.Reading {
	patience, cancel := halfOf(ctx)
	defer cancel()
	reading, err := catalog.Read(patience, text)
	h.check("weighing a text against the ways", err)
	if errors.Is(err, ways.ErrLate) {
		h.wantWarmModel()
	}
	return reading
}

// wantWarmModel leaves it to the worker to wait while the embedding model loads.
func (h *hook) wantWarmModel() {
	h.check("asking for the embedding model", worker.WantWarmModel(h.repo, h.Project))
	h.wantsWorker.Store(true)
}

// consult makes a catalog the source of the reply's ways.
func (h *hook) consult(catalog *ways.Catalog) { h.guide = guide.New(catalog, h.journal, h.delivery) }

// present returns the agent's work as it is now, for a snapshot or a briefing.
func (h *hook) present(status func() (gitstore.Status, error)) snapshot.Present {
	return snapshot.Present{Memory: h.memory, Journal: h.journal, Status: status, MapBehind: func() { h.wantsWorker.Store(true) }}
}

// takeSnapshot takes one if anything has changed, and has the worker write the daily log.
func (h *hook) takeSnapshot(ctx context.Context, status func() (gitstore.Status, error), trigger snapshot.Trigger) {
	if h.open(ctx) {
		h.check("reading .context.yaml", h.memory.SyncView(ctx))
		h.check("taking the snapshot", h.present(status).Take(ctx, trigger))
	}
	if h.journal.State.Worked && h.who.Sub == "" {
		h.wantsWorker.Store(true)
	}
}
