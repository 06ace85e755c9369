package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/plain"
)

func (a *cli) pullCommand() *cobra.Command {
	var private bool
	cmd := &cobra.Command{
		Use:     "pull",
		Short:   "Fetch and merge the team's records",
		Long:    "Fetch the team's records and merge them. A plain `git fetch` brings them too, and the next command merges them.",
		Example: "  git know pull",
		Args:    cobra.NoArgs,
		RunE: a.withApp(app.Options{NoMerge: true}, func(ctx context.Context, m *app.App, _ []string) error {
			if private {
				return a.pullPrivate(ctx, m)
			}
			pulled, err := m.Pull(ctx)
			if err != nil {
				return err
			}
			result := pulledJSON{pulled.Remote, pulled.Merged, []skippedJSON{}}
			for _, s := range pulled.Skipped {
				result.Skipped = append(result.Skipped, skippedJSON(s))
			}
			return emit(a, result, func() {
				if len(pulled.Merged) == 0 {
					a.printf("Nothing new from %s.\n", pulled.Remote)
					return
				}
				a.printf("Merged %s from %s.\n", plain.Count(len(pulled.Merged), "record"), pulled.Remote)
				for _, e := range slices.Backward(pulled.Latest) {
					a.printLine(m, e)
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&private, "private", false, "merge your private records from know.privateRemote instead")
	return cmd
}

type pulledJSON struct {
	Remote  string        `json:"remote"`
	Merged  []gitstore.ID `json:"merged"`
	Skipped []skippedJSON `json:"skipped"`
}

type skippedJSON struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}
