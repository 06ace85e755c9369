package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/snapshot"
)

func (a *cli) snapshotCommand() *cobra.Command {
	var note string
	cmd := &cobra.Command{
		Use:     "snapshot",
		Short:   "Save the state of the work tree and the session",
		Long:    "Capture the work tree and the last session in it. The hooks do this before a compaction and at a session's end.",
		Example: `  git know snapshot -m "export works; quoting is still wrong"`,
		Args:    cobra.NoArgs,
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, _ []string) error {
			e, err := snapshot.TakeNow(ctx, m.Memory, note)
			if err != nil {
				return err
			}
			return emit(a, toJSON(e), func() { a.printDone("Took", e) })
		}),
	}
	cmd.Flags().StringVarP(&note, "message", "m", "", "a `note`; a push shares it, and the branch's to-dos with it")
	return cmd
}
