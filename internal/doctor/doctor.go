// Package doctor finds what keeps git know from working, and mends what can be
// mended without losing anything. Hooks fail in silence, so this is where a user hears of it.
package doctor

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/redact"
)

// A Status says how much a finding matters.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Note    Status = "note"    // nothing is wrong
	Warning Status = "warning" // it may not be what the user wants
	Fault   Status = "fault"   // something does not work
	Fixed   Status = "fixed"   // a fault that this run has mended
)

// A Finding is one result of a check.
type Finding struct {
	Check   string `json:"check"`
	Status  Status `json:"status"`
	Detail  string `json:"detail"`
	Advice  string `json:"advice"`  // what to do about it
	Fixable bool   `json:"fixable"` // --fix would mend it
}

// Options say what a run may do besides looking.
type Options struct {
	Fix       bool
	CallModel bool // which may cost money
}

// An exam is one run.
type exam struct {
	Options
	repo     *gitstore.Repo
	config   gitstore.Config
	memory   *memory.Memory // nil until the stores and the cache have been found sound
	check    string         // the one that is running
	findings []Finding
}

// A check reports findings. An error is a fault that kept it from finishing.
type check struct {
	name string
	run  func(context.Context) error
}

// Examine runs every check. Each comes after those whose repairs it depends on.
func Examine(ctx context.Context, repo *gitstore.Repo, options Options) ([]Finding, error) {
	e := &exam{Options: options, repo: repo}
	var err error
	if e.config, err = repo.Config(ctx); err != nil {
		return nil, err
	}
	e.run(ctx, check{"program", e.checkProgram}, check{"settings", e.checkSettings}, check{"setup", e.checkSetup}, check{"hooks", e.checkHooks})
	if !repo.Enabled() {
		return e.findings, nil
	}
	e.run(ctx, check{"runs", e.checkRuns}, check{"locks", e.checkLocks}, check{"records", e.checkStores}, check{"ways", e.checkWays})
	if e.memory == nil {
		e.check = "notes"
		e.report(Note, "the notes, the remote and the model are checked once the records and the cache are sound")
		return e.findings, nil
	}
	e.run(ctx, check{"erasing", e.checkErasing}, check{"loss", e.checkLoss}, check{"notes", e.checkNotes})
	e.run(ctx, check{"remote", e.checkRemote}, check{"model", e.checkModel})
	return e.findings, e.memory.Close()
}

func (e *exam) run(ctx context.Context, checks ...check) {
	for _, c := range checks {
		e.check = c.name
		if err := c.run(ctx); err != nil {
			e.report(Fault, "%v", err)
		}
	}
}

// report adds a finding. The result is valid until the next.
func (e *exam) report(status Status, format string, args ...any) *Finding {
	detail := plain.Clip(plain.Line(redact.Text(fmt.Sprintf(format, args...))), 600)
	e.findings = append(e.findings, Finding{Check: e.check, Status: status, Detail: detail})
	return &e.findings[len(e.findings)-1]
}

// repairable reports a fault, and mends it if that was asked for. It returns whether the fault is gone.
func (e *exam) repairable(repair func() error, format string, args ...any) bool {
	f := e.report(Fault, format, args...)
	if !e.Fix {
		f.Fixable, f.Advice = true, "`git know doctor --fix` mends it"
	} else if err := repair(); err != nil {
		f.Advice = "it could not be mended: " + plain.Line(redact.Text(err.Error()))
	} else {
		f.Status = Fixed
	}
	return f.Status == Fixed
}

// clean reports that the running check found nothing, if it did not.
func (e *exam) clean(format string, args ...any) {
	if n := len(e.findings); n == 0 || e.findings[n-1].Check != e.check {
		e.report(OK, format, args...)
	}
}

// Verdict is an error if there are faults.
func Verdict(findings []Finding) error {
	faults := 0
	for _, f := range findings {
		if f.Status == Fault {
			faults++
		}
	}
	if faults == 0 {
		return nil
	}
	return errors.New("found " + plain.Count(faults, "fault"))
}
