package hooks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/deliver"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/team"
	"github.com/git-know/git-know/internal/trace"
)

// A larger merge could outlast a hook's deadline, so it is left to the worker.
const maxMergeInHook = 2000

// catchUp takes in what a fetch has brought, and follows the code.
func (c call) catchUp(ctx context.Context, m *memory.Memory) error {
	merged, err := team.CatchUp(ctx, m, maxMergeInHook)
	if errors.Is(err, gitstore.ErrTooMany) || ctx.Err() != nil {
		c.wantsWorker.Store(true)
	}
	if notice := merged.Notice(); notice != "" {
		err = errors.Join(err, errors.New(notice))
	}
	if c.Name == "SessionStart" {
		err = errors.Join(err, team.Track(ctx, m))
	}
	return err
}

// withReader calls give with the agent's memory, up to date, if the agent can be given more records.
func (c call) withReader(ctx context.Context, d *deliver.Delivery, give func(deliver.Reader) error) error {
	if !d.RoomForRecords() {
		return nil
	}
	m, err := c.memory(ctx)
	if err != nil {
		return err
	}
	patience, cancel := halfOf(ctx)
	defer cancel()
	if err = c.catchUp(patience, m); patience.Err() != nil {
		return err // what is in force is not known yet
	}
	return errors.Join(err, give(deliver.Reader{Memory: m, Knows: func(session string, made time.Time) bool {
		if session != c.agent.Session || c.agent.Sub != "" {
			return false
		}
		state, _ := c.agent.State(c.repo)
		return made.After(state.Briefed.Time) && !state.Briefed.Time.IsZero()
	}}))
}

// recordsForPrompt gives the agent the decisions and dead ends that a prompt names.
func (c call) recordsForPrompt(ctx context.Context, d *deliver.Delivery) error {
	return c.withReader(ctx, d, func(r deliver.Reader) error { return d.RecordsForPrompt(ctx, r, c.Prompt) })
}

var gitPush = plain.Pattern(`\bgit(?: +-[Cc] +\S+)* +push\b`)

// recordsForTool gives the agent the records anchored at the file that it has read or changed.
func (c call) recordsForTool(ctx context.Context, d *deliver.Delivery, use session.Call) (err error) {
	if use.Error != "" {
		return nil
	}
	if file, ok := use.File(c.repo); ok {
		stamp := c.repo.Stamp().String()
		current, anchored := index.Sift(c.repo, stamp, file)
		if !anchored || d.HasAllOn(file, stamp) {
			return nil
		}
		return c.withReader(ctx, d, func(r deliver.Reader) (err error) {
			if !current {
				err = r.Memory.Index.KeepSieve(ctx, stamp)
			}
			return errors.Join(err, d.RecordsForFile(ctx, r, file, stamp))
		})
	}
	if use.Tool != "Bash" {
		return nil
	}
	if bytes.Contains(use.Input, []byte("r create")) {
		for _, e := range use.Events(ctx, c.repo) {
			if e.Ran != nil && e.Ran.Opened != nil {
				err = trace.NotePull(c.repo, e.Ran.Opened.Branch, e.Ran.Opened.Number)
			}
		}
	}
	// A subagent's work tree, and its reflog, may be gone before anything else looks there.
	if c.repo.Linked() && bytes.Contains(use.Input, []byte("git commit")) {
		c.wantsWorker.Store(true)
	}
	if bytes.Contains(use.Input, []byte("push")) && gitPush().MatchString(use.Line()) {
		err = errors.Join(err, c.remindOfPush(ctx, d))
	}
	return err
}

func (c call) remindOfPush(ctx context.Context, d *deliver.Delivery) error {
	m, err := c.memory(ctx)
	if err != nil || autoPush(m) {
		return err
	}
	plan, err := team.Unpushed(ctx, m)
	if errors.Is(err, gitstore.ErrNoRemote) {
		return nil
	}
	if n := plan.Statements(); n > 0 && !d.Has(fmt.Sprint("unpushed ", n)) {
		d.Add("git know: `git push` sends no records, and the team lacks "+plain.Count(n, "record")+" from here. "+
			"Remind the user that `git know push` publishes them (--dry-run lists them); that is the user's to run.", fmt.Sprint("unpushed ", n))
	}
	return err
}

func autoPush(m *memory.Memory) bool {
	config, _ := m.Config() // whoever else needs it reports the error
	return config.Bool("know.autoPush")
}

// teamAtEnd asks the worker for a push, if the user wants that.
func (c call) teamAtEnd(m *memory.Memory) {
	if autoPush(m) && team.WantPush(c.repo) == nil {
		c.wantsWorker.Store(true)
	}
}
