package main

import (
	"context"
	"errors"
	"path"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/app"
)

func (a *cli) syncCommand() *cobra.Command {
	setup := clients.Default().Setup
	return &cobra.Command{
		Use:   "sync",
		Short: "Write Claude Code's rule files again",
		Long: "Write " + setup.ContextRules + " and " + path.Base(setup.UsageRules) + " again. The hooks do this at each session start.\n" +
			"To exchange records with the team, use `push` and `pull`.",
		Example: "  git know sync",
		Args:    cobra.NoArgs,
		RunE: a.withApp(app.Options{NeedsContextFile: true}, func(ctx context.Context, m *app.App, _ []string) error {
			if err := errors.Join(app.WriteRules(ctx, m.Memory, clients.Default()), app.RefreshRules(ctx, m.Memory)); err != nil {
				return err
			}
			dir := m.Repo.Abs(path.Dir(setup.ContextRules))
			return emit(a, map[string]string{"path": dir}, func() { a.printf("The rule files in %s are up to date.\n", dir) })
		}),
	}
}
