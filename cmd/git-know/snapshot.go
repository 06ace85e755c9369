package main

import (
	"context"

	"github.com/spf13/cobra"

	apppkg "github.com/git-know/git-know/internal/app"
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
		RunE: a.withApp(apppkg.Options{}, func(ctx context.Context, m *apppkg.App, _ []string) error {
			e, err := snapshot.TakeNow(ctx, m.Memory, note)
			if err != nil {
				return err
			}
			return emit(a, toJSON(e), func() { a.printDone("Took", e) })
		}),
	}
	cmd.Flags().StringVarP(&note, "message", "m", "", "a `note`; it goes in the shareable half, with the session's to-dos")
	return cmd
}
