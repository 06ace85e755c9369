package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/hooks"
	"github.com/git-know/git-know/internal/memory"
)

func (a *app) syncCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "sync",
		Short:   "Write the rule files again",
		Long:    "Write .claude/rules/know-context.md and know-usage.md again. The hooks do this at each session start.",
		Example: "  git know sync",
		Args:    cobra.NoArgs,
		RunE: a.withMemory(viewRequired, func(ctx context.Context, m *memory.Memory, _ []string) error {
			if err := hooks.Sync(ctx, m); err != nil {
				return err
			}
			dir := m.Repo.Abs(".claude/rules")
			return emit(a, map[string]string{"path": dir}, func() { a.printf("The rule files in %s are up to date.\n", dir) })
		}),
	}
}
