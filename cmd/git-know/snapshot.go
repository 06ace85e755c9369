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
		Use:   "snapshot",
		Short: "Note where the work stands",
		Long: "Note where the work stands: the task, the touched and uncommitted files, and the last session's to-dos.\n" +
			"No file's content is saved. The hooks do this before a compaction and at a session's end.",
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
