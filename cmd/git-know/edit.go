package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/memory"
)

func (a *cli) editCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "edit",
		Short:   "Edit .context.yaml in git's editor",
		Long:    "Open .context.yaml in git's editor, and record what you changed in it.",
		Example: "  git know edit",
		Args:    cobra.NoArgs,
		RunE: a.withMemory(viewOptional, func(ctx context.Context, m *memory.Memory, _ []string) error {
			editor, err := m.Repo.Editor(ctx)
			if err != nil {
				return err
			}
			cmd := shellCommand(ctx, editor, m.ViewPath())
			cmd.Stdin, cmd.Stdout, cmd.Stderr = a.in, os.Stdout, a.errOut
			if err := cmd.Run(); err != nil {
				return fmt.Errorf("the editor (%s) failed: %w; the next command takes in whatever it saved", editor, err)
			}
			if err := m.Index.CatchUp(ctx); err != nil { // agents may have written meanwhile
				return err
			}
			if err := m.SyncViewAs(ctx, m.Actor.Origin); err != nil {
				return err
			}
			return a.projectChanged(ctx, m)
		}),
	}
}
