package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/plain"
)

func (a *cli) shareCommand() *cobra.Command {
	var articles, inferred bool
	cmd := &cobra.Command{
		Use:   "share ID|ARTICLE...",
		Short: "Let private records go with the next push",
		Long: "Let the next push send private records, or records that it would hold back until their branch is pushed.\n" +
			"Nothing leaves this machine until `git know push`.",
		Example: "  git know share D7f3ka\n  git know share concepts/token-refresh\n  git know share --articles\n  git know share --inferred",
		PreRunE: func(_ *cobra.Command, ids []string) error {
			named := len(ids) > 0 || articles
			if named == inferred {
				return usageError("share needs the ids of records or --articles, or else --inferred alone")
			}
			return nil
		},
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, ids []string) error {
			if inferred {
				return a.reviewInferred(ctx, m)
			}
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
	cmd.Flags().BoolVar(&articles, "articles", false, "share every private article")
	cmd.Flags().BoolVar(&inferred, "inferred", false, "go through what a model inferred: share each, keep it private, or forget it")
	return cmd
}
