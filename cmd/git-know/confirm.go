package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/trace"
)

func (a *cli) confirmCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "confirm ID...",
		Short: "Vouch for records, here and as the code now is",
		Long: "Vouch for records. A decision of another branch comes into force here, `code changed since` starts afresh,\n" +
			"and an agent's or a teammate's rule enters your rule file. Only a person can do this.",
		Example: "  git know confirm D7f3ka",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withMemory(viewOptional, func(ctx context.Context, m *memory.Memory, ids []string) error {
			entries, err := m.Confirm(ctx, ids)
			if err != nil {
				return err
			}
			if err := trace.Follow(ctx, m); err != nil {
				a.warn(err.Error())
			}
			a.refreshFiles(ctx, m)
			for i, e := range entries {
				entries[i] = m.Entry(ctx, e.Record, e.Private)
			}
			return emit(a, allToJSON(entries), func() {
				for _, e := range entries {
					a.printf("Confirmed %s %s: %s\n", e.Kind, e.Short, plain.Clip(plain.Line(e.Text), 200))
				}
			})
		}),
	}
}
