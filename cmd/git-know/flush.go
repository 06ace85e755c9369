package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/knowledge"
)

func (a *cli) flushCommand() *cobra.Command {
	var noModel bool
	cmd := &cobra.Command{
		Use:   "flush",
		Short: "Write what sessions have done into the daily log",
		Long: "Write what each session has done since its last flush into the private daily log. If there is a model (know.model,\n" +
			"or else `claude` on PATH), it is sent the sessions and writes the entries. The hooks flush after each compaction\n" +
			"and session, with a model only if know.distill is set.",
		Example: "  git know flush\n  git know show daily/2026-04-01",
		Args:    cobra.NoArgs,
		RunE: a.withBase(&noModel, func(ctx context.Context, base *knowledge.Base, _ []string) error {
			result, err := base.Flush(ctx)
			return errors.Join(err, emit(a, result, func() {
				for _, e := range result.Entries {
					a.printf("Logged %s in %s: %s\n", e.ID.Short(), e.Log, e.Text)
				}
				for _, r := range result.Inferred {
					a.printf("Inferred %s %s: %s\n", r.Kind, r.ID.Short(), r.Text)
				}
				if len(result.Entries) == 0 && err == nil {
					a.printf("Nothing to flush.\n")
				}
			}))
		}),
	}
	cmd.Flags().BoolVar(&noModel, "no-model", false, "call no model, and quote the sessions instead")
	return cmd
}
