package main

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/tui"
)

// dashboardOr runs the dashboard at a terminal, and show anywhere else.
func (a *cli) dashboardOr(show func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if a.json || !a.atTerminal() || !a.screen.terminal || os.Getenv("TERM") == "dumb" {
			return show(cmd, args)
		}
		ctx := cmd.Context()
		repo, err := gitstore.Find(ctx, ".")
		if err != nil {
			return err
		}
		program, err := os.Executable()
		if err != nil {
			return err
		}
		return tui.Run(ctx, tui.Options{
			Repo: repo, Colour: a.screen.colours(), Program: program, Root: cmd.Root(),
			Open: a.openQuietly,
			Edit: func(context.Context) error { return newCLI(a.in, io.Discard, a.errOut).editCommand().RunE(cmd, nil) },
		})
	}
}

// openQuietly is withMemory for the dashboard, which must not be printed over.
func (a *cli) openQuietly(ctx context.Context, use func(*memory.Memory) error) (string, error) {
	var warnings strings.Builder
	cmd := &cobra.Command{}
	cmd.SetContext(ctx)
	err := newCLI(a.in, io.Discard, &warnings).withMemory(viewOptional, func(_ context.Context, m *memory.Memory, _ []string) error {
		return use(m)
	})(cmd, nil)
	return strings.TrimSpace(warnings.String()), err
}
