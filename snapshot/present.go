package snapshot

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/session"
)

// A Present is the memory, the work tree and one agent, as they are now.
type Present struct {
	Memory  *memory.Memory
	Journal *session.Journal // nil when no agent is concerned
	// Status waits for `git status`, the slowest part, which the caller has already started.
	Status func() (gitstore.Status, error)
	// MapBehind, if it is not nil, is called when the rest of the dependency map needs the worker.
	MapBehind func()

	waitForMap bool
	lastLook   session.TreeState // by the session before, if this one is new
}

// An observation is the work tree, and all of the agent's activity in it.
type observation struct {
	status   gitstore.Status
	activity session.Activity
	around   func() (depmap.Neighbourhood, error) // waits for the edges of the work files
}

// observe looks at the work tree and the journal. An error says what is missing from the result; the rest is still good.
func (s Present) observe(ctx context.Context) (o observation, err error) {
	if s.Journal == nil {
		o.status, err = s.Status()
		o.around = s.startMapping(ctx, workFiles(o.activity, o.status), o.status.Dirty)
		return o, err
	}
	// A long transcript gets half of the time that is left. The next reader goes on from there.
	reading := ctx
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		reading, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	transcript := background.Do(func() error { return s.Journal.ReadTranscript(reading) })
	stored, storedErr := history.SiftedActivity(ctx, s.Memory, s.Journal.Agent)
	readErr := transcript()
	events, spoolErr := s.Journal.Events()
	o.activity = stored.Fold(events)

	// Status seldom adds a file to those that are known, so the map need not wait for it.
	look := s.Journal.LastLook()
	if look.Time.IsZero() {
		look = s.lastLook
	}
	guess := gitstore.Status{Dirty: slices.Sorted(maps.Keys(look.Dirty))}
	guessed := workFiles(o.activity, guess)
	if len(guessed) > 0 {
		o.around = s.startMapping(ctx, guessed, guess.Dirty)
	}
	if o.status, err = s.Status(); err == nil && s.Memory.Repo.IsRoot(s.Journal.State.Tree) {
		o.activity, err = s.Journal.Observe(ctx, stored, o.status)
	}
	files := workFiles(o.activity, o.status)
	isNews := func(file string) bool { return !slices.Contains(guess.Dirty, file) && !slices.Contains(guessed, file) }
	if o.around == nil || !slices.Equal(files, guessed) || slices.ContainsFunc(o.status.Dirty, isNews) {
		if o.around != nil {
			_, _ = o.around() // whatever failed will fail again
		}
		o.around = s.startMapping(ctx, files, o.status.Dirty)
	}
	return o, errors.Join(storedErr, readErr, spoolErr, err)
}

// currentAgent returns the agent that is running this command, or else the
// last one that worked here, however little it did.
func currentAgent(m *memory.Memory) (session.Agent, bool) {
	if m.Actor.Session != "" {
		return session.Agent{Session: m.Actor.Session}, true
	}
	last, _, found := session.Last(m.Repo, session.Agent{})
	return last.Agent, found
}

// inShell returns the present of a command, which unlike a hook can wait for the whole map.
func inShell(ctx context.Context, m *memory.Memory) Present {
	return Present{Memory: m, Status: StartStatus(ctx, m.Repo), waitForMap: true}
}

// StartStatus begins `git status` in the background.
func StartStatus(ctx context.Context, repo *gitstore.Repo) func() (gitstore.Status, error) {
	return background.Start(func() (gitstore.Status, error) { return repo.Status(ctx) })
}
