package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/snapshot"
)

func (a *cli) snapshotCommand() *cobra.Command {
	var note string
	cmd := &cobra.Command{
		Use:     "snapshot",
		Short:   "Capture this moment",
		Long:    "Capture the work tree and the last session in it. The hooks do this before a compaction and at a session's end.",
		Example: `  git know snapshot -m "export works; quoting is still wrong"`,
		Args:    cobra.NoArgs,
		RunE: a.withMemory(viewOptional, func(ctx context.Context, m *memory.Memory, _ []string) error {
			e, err := snapshot.TakeNow(ctx, m, note)
			if err != nil {
				return err
			}
			return emit(a, toJSON(e), func() { a.printf("Took snapshot %s: %s\n", e.Short, plain.Clip(plain.Line(e.Text), 200)) })
		}),
	}
	cmd.Flags().StringVarP(&note, "message", "m", "", "a `note`; it goes in the shareable half, with the session's to-dos")
	return cmd
}
