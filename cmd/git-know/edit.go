package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/app"
)

func (a *cli) editCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "edit",
		Short:   "Edit the task, goals, stack and rules in git's editor",
		Long:    "Open .context.yaml in git's editor, and record what you changed in it.",
		Example: "  git know edit",
		Args:    cobra.NoArgs,
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, _ []string) error {
			if err := m.Edit(ctx, a.in, a.screen.out, a.errOut); err != nil {
				return err
			}
			return a.showProject(ctx, m)
		}),
	}
}
