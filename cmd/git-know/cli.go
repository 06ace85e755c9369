package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/layout"
	"github.com/git-know/git-know/internal/plain"
)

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

// A runner is the body of a command.
type runner = func(cmd *cobra.Command, args []string) error

// inRepo gives a command the current directory's repository, which need not be set up.
func inRepo(run func(ctx context.Context, repo *gitstore.Repo, args []string) error) runner {
	return func(cmd *cobra.Command, args []string) error {
		repo, err := gitstore.Find(cmd.Context(), ".")
		if err != nil {
			return err
		}
		return run(cmd.Context(), repo, args)
	}
}

// withApp gives a command the memory that serves the current directory, up to date.
func (a *cli) withApp(options app.Options, run func(ctx context.Context, m *app.App, args []string) error) runner {
	return func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		repo, err := layout.ForCommand(ctx, ".")
		if err != nil {
			return err
		}
		options.Warn = a.warn
		return app.Use(ctx, repo, options, func(m *app.App) error { return run(ctx, m, args) })
	}
}

// asks returns a person's answer in lower case, and false if there is no more input.
func (a *cli) asks(question string) (answer string, ok bool) {
	_ = a.out.Flush() // run reports a failure
	_, _ = fmt.Fprint(a.errOut, plain.Text(question), " ")
	line, err := bufio.NewReader(a.in).ReadString('\n') // a terminal gives one line at a time, so no more is taken
	if err != nil {
		_, _ = fmt.Fprintln(a.errOut) // no Enter has ended the question's line
	}
	return strings.ToLower(strings.TrimSpace(line)), err == nil
}

// agrees asks a question to which no input is no.
func (a *cli) agrees(question string) bool {
	answer, _ := a.asks(question + " [y/N]")
	return answer == "y" || answer == "yes"
}

// chooses asks until it is given the start of a choice. The end of the input is the last one.
func (a *cli) chooses(question string, choices ...string) string {
	var initials []string
	for _, choice := range choices {
		initials = append(initials, choice[:1])
	}
	for {
		answer, ok := a.asks(question + " [" + strings.Join(initials, "/") + "]")
		if !ok {
			return choices[len(choices)-1]
		}
		if i := slices.IndexFunc(choices, func(choice string) bool { return strings.HasPrefix(choice, answer) }); i >= 0 && answer != "" {
			return choices[i]
		}
	}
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
