package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/layout"
	"github.com/git-know/git-know/internal/tui"
)

// runBare runs the dashboard at a terminal, and show anywhere else.
func (a *cli) runBare(cmd *cobra.Command, args []string) error {
	if a.json || !isTerminal(a.in) || !a.screen.terminal || os.Getenv("TERM") == "dumb" {
		return a.show(cmd, args)
	}
	repo, err := layout.ForCommand(cmd.Context(), ".")
	if err != nil {
		return err
	}
	return tui.Run(cmd.Context(), tui.Options{Repo: repo, Colour: a.screen.colours(), Root: cmd.Root(), Command: runCaptured})
}

// runCaptured runs a command line for the dashboard, which must not be printed over.
func runCaptured(ctx context.Context, args []string, warn func(string)) (string, error) {
	var output strings.Builder
	a := newCLI(strings.NewReader(""), &output, &output)
	a.warn = warn
	root := a.rootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	_ = a.out.Flush() // a Builder cannot fail
	return output.String(), err
}
