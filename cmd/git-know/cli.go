package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/git-know/git-know/gitstore"
	apppkg "github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/faillog"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/team"
	"github.com/git-know/git-know/internal/worker"
)

// REMOVE: the old name of cli. While it is here, internal/app must be imported under another name.
type app = cli

// REMOVE: call newCLI.
func newApp(in *os.File, out, errOut io.Writer) *cli { return newCLI(in, out, errOut) }

// A cli is what the commands share.
type cli struct {
	in      *os.File
	out     *bufio.Writer // keeps the first error, which run reports
	screen  *screen       // what out writes to
	errOut  io.Writer
	json    bool
	running bool // the command line has been parsed
	// mergesItself is set by a command that reports what a merge brought.
	mergesItself bool
}

func newCLI(in *os.File, out, errOut io.Writer) *cli {
	s := newScreen(out)
	return &cli{in: in, out: bufio.NewWriter(s), screen: s, errOut: errOut}
}

// printf is the one way to the terminal, so that no stored text can send it an escape code.
func (a *cli) printf(format string, args ...any) {
	_, _ = a.out.WriteString(plain.Text(fmt.Sprintf(format, args...)))
}

func (a *cli) warn(message string) { _, _ = fmt.Fprintln(a.errOut, "warning:", plain.Line(message)) }

// emit prints value as JSON if that was asked for, and otherwise calls text.
func emit[T any](a *cli, value T, text func()) error {
	if !a.json {
		text()
		return nil
	}
	encoder := json.NewEncoder(a.out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// REMOVE: call app.ActorIn.
func actorIn(repo *gitstore.Repo) memory.Actor { return apppkg.ActorIn(repo) }

// A viewPolicy says what a .context.yaml that cannot be taken in means to a command.
type viewPolicy int

const (
	viewOptional viewPolicy = iota // a warning: a decision must not be lost to a typo elsewhere
	viewRequired
)

type memoryCommand func(ctx context.Context, m *memory.Memory, args []string) error

// withMemory opens the memory for a command, and takes in what was fetched and a hand edit first.
func (a *cli) withMemory(policy viewPolicy, run memoryCommand) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		ctx := cmd.Context()
		repo, err := gitstore.Find(ctx, ".")
		if err != nil {
			return err
		}
		if !repo.Enabled() {
			return errors.New("this repository is not set up; run `git know init`, or `git know claude install` for the hooks too")
		}
		m, err := memory.Open(ctx, repo, actorIn(repo))
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, m.Close()) }()
		if !a.mergesItself {
			a.catchUp(ctx, m)
		}
		if err := m.SyncView(ctx); err != nil && policy == viewRequired {
			return err
		} else if err != nil {
			a.warn(err.Error())
		}
		before := m.Index.Tips()
		err = run(ctx, m, args)
		// Each write leaves a small pack, and with no hooks nothing else would have them joined.
		if m.Index.Tips() != before && (repo.Shared().Fragmented() || repo.Private().Fragmented()) {
			faillog.Write(repo, worker.Command, worker.Wake(repo))
		}
		return err
	}
}

// catchUp takes in what a fetch has brought, and follows the code. The command can do without either.
func (a *cli) catchUp(ctx context.Context, m *memory.Memory) {
	merged, err := team.CatchUp(ctx, m, gitstore.MaxIncoming)
	if err = errors.Join(err, team.Track(ctx, m)); err != nil {
		a.warn(err.Error())
	}
	a.afterMerge(ctx, m, merged)
}

// atTerminal reports whether there is a person to ask.
func (a *cli) atTerminal() bool { return term.IsTerminal(int(a.in.Fd())) }

// agrees asks a question to which no input is no.
func (a *cli) agrees(question string) bool {
	_ = a.out.Flush() // run reports a failure
	_, _ = fmt.Fprint(a.errOut, plain.Text(question), " [y/N] ")
	answer, _ := bufio.NewReader(a.in).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

// warnOfSkipped mentions the records that a reading command could not show.
func (a *cli) warnOfSkipped(ctx context.Context, m *memory.Memory) error {
	notice, err := m.SkippedNotice(ctx)
	if notice != "" {
		a.warn(notice)
	}
	return err
}

// oneText accepts exactly one argument, and explains the usual slip.
func oneText(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return fmt.Errorf("%s needs a text", cmd.Name())
	case len(args) > 1:
		return fmt.Errorf("%s takes one text and got %d; put it in quotes", cmd.Name(), len(args))
	}
	return nil
}
