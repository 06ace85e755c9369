package main

import (
	"context"
	"path"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/agent/clients"
	apppkg "github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/memory"
)

func (a *cli) syncCommand() *cobra.Command {
	setup := clients.Default().Setup
	return &cobra.Command{
		Use:     "sync",
		Short:   "Write the rule files again",
		Long:    "Write " + setup.ContextRules + " and " + path.Base(setup.UsageRules) + " again. The hooks do this at each session start.",
		Example: "  git know sync",
		Args:    cobra.NoArgs,
		RunE: a.withMemory(viewRequired, func(ctx context.Context, m *memory.Memory, _ []string) error {
			if err := apppkg.WriteRules(ctx, m); err != nil {
				return err
			}
			dir := m.Repo.Abs(path.Dir(setup.ContextRules))
			return emit(a, map[string]string{"path": dir}, func() { a.printf("The rule files in %s are up to date.\n", dir) })
		}),
	}
}
