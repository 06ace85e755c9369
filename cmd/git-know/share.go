package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/plain"
)

func (a *cli) shareCommand() *cobra.Command {
	var articles bool
	cmd := &cobra.Command{
		Use:   "share ID|ARTICLE...",
		Short: "Let private records go with the next push",
		Long: "Let the next push send private records, or records that it would hold back until their branch is pushed.\n" +
			"Nothing leaves this machine until `git know push`.",
		Example: "  git know share D7f3ka\n  git know share concepts/token-refresh\n  git know share --articles",
		PreRunE: func(_ *cobra.Command, ids []string) error {
			if len(ids) == 0 && !articles {
				return usageError("share needs the ids of records, or --articles")
			}
			return nil
		},
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, ids []string) error {
			entries, err := m.Share(ctx, ids, articles)
			if err != nil {
				return err
			}
			return emit(a, allToJSON(entries), func() {
				for _, e := range entries {
					a.printLine(m, e)
				}
				a.printf("%s will go with the next `git know push`.\n", plain.Count(len(entries), "record"))
			})
		}),
	}
	cmd.Flags().BoolVar(&articles, "articles", false, "every private article")
	return cmd
}
