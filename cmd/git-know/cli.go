package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	apppkg "github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

// REMOVE: the old name of cli. While it is here, internal/app must be imported under another name.
type app = cli

// REMOVE: call newCLI.
func newApp(in *os.File, out, errOut io.Writer) *cli { return newCLI(in, out, errOut) }

// A cli is what the commands share.
type cli struct {
	in      io.Reader
	out     *bufio.Writer // keeps the first error, which run reports
	screen  *screen       // what out writes to
	errOut  io.Writer
	json    bool
	running bool // the command line has been parsed
	// warn takes each problem that does not stop the command.
	warn func(message string)
}

func newCLI(in io.Reader, out, errOut io.Writer) *cli {
	s := newScreen(out)
	warn := func(message string) { _, _ = fmt.Fprintln(errOut, "warning:", plain.Line(message)) }
	return &cli{in: in, out: bufio.NewWriter(s), screen: s, errOut: errOut, warn: warn}
}

// printf is the one way to the terminal, so that no stored text can send it an escape code.
func (a *cli) printf(format string, args ...any) {
	_, _ = a.out.WriteString(plain.Text(fmt.Sprintf(format, args...)))
}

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

// A runner is the body of a command.
type runner = func(cmd *cobra.Command, args []string) error

// withApp gives a command the memory of the current directory's repository, up to date.
func (a *cli) withApp(options apppkg.Options, run func(ctx context.Context, m *apppkg.App, args []string) error) runner {
	return func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		repo, err := gitstore.Find(ctx, ".")
		if err != nil {
			return err
		}
		options.Warn = a.warn
		return apppkg.Use(ctx, repo, options, func(m *apppkg.App) error { return run(ctx, m, args) })
	}
}

// REMOVE: call withApp.
func (a *cli) withMemory(options apppkg.Options, run func(context.Context, *memory.Memory, []string) error) runner {
	return a.withApp(options, func(ctx context.Context, m *apppkg.App, args []string) error { return run(ctx, m.Memory, args) })
}

// REMOVE: with withMemory.
var viewRequired = apppkg.Options{NeedsContextFile: true}

// agrees asks a question to which no input is no.
func (a *cli) agrees(question string) bool {
	_ = a.out.Flush() // run reports a failure
	_, _ = fmt.Fprint(a.errOut, plain.Text(question), " [y/N] ")
	answer, _ := bufio.NewReader(a.in).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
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
