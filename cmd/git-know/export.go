package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/plain"
)

func (a *cli) exportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "export DIR",
		Short: "Write the knowledge base as Markdown files",
		Long: "Write the daily logs and the articles, private ones too, as a tree that opens as an Obsidian vault.\n" +
			"A file that you have changed is left as it is; `git know import DIR` takes in your edits.",
		Example: "  git know export ~/notes/billing",
		Args:    cobra.ExactArgs(1),
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, args []string) error {
			result, err := m.Base().Export(ctx, args[0])
			if err != nil {
				return err
			}
			if len(result.Kept) > 0 {
				a.warn("kept your changes to " + plain.List(result.Kept, 5) + "; `git know import " + args[0] + "` takes in those to articles and logs")
			}
			if result.Written > 0 && isInWorkTree(m, args[0]) {
				a.warn("the export is inside the work tree, and has your private logs and articles; take care not to commit them")
			}
			return emit(a, result, func() {
				a.printf("Wrote %s to %s; %d unchanged, %d kept, %d removed.\n",
					plain.Count(result.Written, "file"), args[0], result.Unchanged, len(result.Kept), len(result.Removed))
			})
		}),
	}
}
