package hooks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/deliver"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/ways"
)

// toolInput has the fields of a tool's input that triggers see.
type toolInput struct {
	Command, Description, Prompt string
	FilePath                     string `json:"file_path"`
	NotebookPath                 string `json:"notebook_path"`
	SubagentType                 string `json:"subagent_type"`
	Team                         string `json:"team_name"`
}

func (c call) isEdit() bool {
	return c.Tool == "Edit" || c.Tool == "Write" || c.Tool == "MultiEdit" || c.Tool == "NotebookEdit"
}

func (c call) isDispatch() bool { return c.Tool == "Agent" || c.Tool == "Task" }

// ways returns a catalog that can be used even if there is an error.
func (c call) ways(ctx context.Context) (*ways.Catalog, error) {
	return ways.Open(ctx, ways.PlaceOf(c.repo, os.Getenv("CLAUDE_PROJECT_DIR")))
}

// asMain is the same call for the session's main agent, whose ledger holds the dispatches.
func (c call) asMain() call {
	c.agent.Sub, c.Window.Size = "", 0
	return c
}

// read weighs a text, and leaves the hook half of its time if a model is slow.
func read(ctx context.Context, catalog *ways.Catalog, text string) (*ways.Reading, error) {
	patience, cancel := halfOf(ctx)
	defer cancel()
	return catalog.Read(patience, text)
}

// waysForState gives the ways of a subagent's assignment, and those whose state holds.
func waysForState(d *deliver.Delivery, catalog *ways.Catalog, reader ways.Reader, midTurn bool) error {
	return d.Ways(append(d.Assigned(), catalog.ForState(reader, d.Usage().Percent(), midTurn)...))
}

// waysForPrompt starts to weigh a prompt while the hook does its other work, and returns the function that gives its ways.
func (c call) waysForPrompt(ctx context.Context, text string) func(*deliver.Delivery) error {
	var catalog *ways.Catalog
	weighing := background.Start(func() (_ *ways.Reading, err error) {
		catalog, err = c.ways(ctx)
		prompt, readErr := read(ctx, catalog, text)
		return prompt, errors.Join(err, readErr)
	})
	return func(d *deliver.Delivery) error {
		prompt, err := weighing()
		d.Consult(catalog)
		d.Tick()
		d.DropDispatches()
		matches := catalog.ForPrompt(d.Reader(), prompt)
		// A state will still hold at the next prompt, so it gets the room that is left.
		return errors.Join(err, d.Turn(prompt, matches), d.Ways(matches), waysForState(d, catalog, d.Reader(), false))
	}
}

// waysForSession is the same for SessionStart, which has time to get the ways' vectors.
func (c call) waysForSession(ctx context.Context) func(*deliver.Delivery) error {
	loading := background.Start(func() (*ways.Catalog, error) {
		catalog, err := c.ways(ctx)
		patience, cancel := context.WithTimeout(ctx, perCall)
		defer cancel()
		return catalog, errors.Join(err, catalog.Prepare(patience))
	})
	return func(d *deliver.Delivery) error {
		catalog, err := loading()
		return errors.Join(err, waysAtStart(d, catalog))
	}
}

func toolAboutToRun(ctx context.Context, c call) (*deliver.Delivery, error) {
	var in toolInput
	use := ways.Call{Event: c.Name, Tool: c.Tool}
	if c.Tool == "Bash" || c.isEdit() || c.isDispatch() {
		_ = json.Unmarshal(c.Input, &in) // a field of another shape is left empty, and the rest still count
	}
	if c.Tool == "Bash" {
		use.Command, use.Description = in.Command, in.Description
	} else if use.Path = cmp.Or(in.FilePath, in.NotebookPath); use.Path != "" && !filepath.IsAbs(use.Path) {
		use.Path = filepath.Join(cmp.Or(c.Cwd, c.repo.Root()), use.Path)
	}
	catalog, err := c.ways(ctx)
	d, tellErr := c.tell(ctx, nil, func(_ *session.Journal, d *deliver.Delivery) error {
		if d.Consult(catalog); c.Tool == "Bash" || c.isEdit() {
			d.Tick()
		}
		matches := catalog.ForCall(d.Reader(), use)
		return errors.Join(d.Gates(ctx, matches, c.CallID), d.Ways(matches), waysForState(d, catalog, d.Reader(), true))
	})
	if c.isDispatch() && !d.Refuses() {
		err = errors.Join(err, c.dispatch(ctx, catalog, in))
	}
	return d, errors.Join(err, tellErr)
}

func (c call) dispatch(ctx context.Context, catalog *ways.Catalog, in toolInput) error {
	reader := ways.Reader{Scope: ways.Subagent}
	if in.Team != "" {
		reader.Scope |= ways.Teammate
	}
	assignment, err := read(ctx, catalog, in.Prompt)
	_, tellErr := c.asMain().tell(ctx, nil, func(_ *session.Journal, d *deliver.Delivery) error {
		d.Dispatch(c.CallID, in.SubagentType, in.Team != "", catalog.ForPrompt(reader, assignment))
		return nil
	})
	return errors.Join(err, tellErr)
}

func subagentStart(ctx context.Context, c call) (*deliver.Delivery, error) {
	var assign func(*deliver.Delivery)
	_, claimErr := c.asMain().tell(ctx, nil, func(_ *session.Journal, d *deliver.Delivery) error {
		assign = d.Claim(c.AgentType)
		return nil
	})
	catalog, err := c.ways(ctx)
	d, tellErr := c.tell(ctx, nil, func(_ *session.Journal, d *deliver.Delivery) error {
		assign(d)
		return waysAtStart(d, catalog)
	})
	return d, errors.Join(claimErr, err, tellErr)
}

// waysAtStart is for the start of any agent's window.
func waysAtStart(d *deliver.Delivery, catalog *ways.Catalog) error {
	d.Consult(catalog)
	reader := d.Reader()
	if reader.Scope&ways.Subagent != 0 { // what opens the main agent's session is not for every subagent
		reader.Scope = ways.Subagent
	}
	return waysForState(d, catalog, reader, false)
}

// waysAfterTool goes on with a closed delivery, since postchecks must not run under the lock.
func (c call) waysAfterTool(ctx context.Context, d *deliver.Delivery) error {
	catalog, err := c.ways(ctx)
	d.Consult(catalog)
	matches := catalog.ForCall(d.Reader(), ways.Call{Event: c.Name, Tool: c.Tool})
	if c.Tool == "Bash" || c.isEdit() || c.isDispatch() {
		matches = append(matches, catalog.ForPostchecks(ctx, d.Reader(), d.Due, d.Environment, c.raw)...)
	}
	if len(matches) == 0 && d.MayActAfterCalls() {
		return err
	}
	return errors.Join(err, c.withJournal(ctx, nil, func(j *session.Journal) error {
		d.Reopen(j)
		d.Consult(catalog)
		giveErr := d.Ways(matches)
		_, saveErr := d.Close()
		return errors.Join(giveErr, saveErr)
	}))
}
