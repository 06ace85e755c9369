package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

func (a *cli) shareCommand() *cobra.Command {
	var articles bool
	cmd := &cobra.Command{
		Use:   "share ID|ARTICLE...",
		Short: "Let private records go with the next push",
		Long: "Make private records shareable, and let those of an unpushed branch go ahead of it.\n" +
			"Nothing leaves this machine until `git know push`.",
		Example: "  git know share D7f3ka\n  git know share concepts/token-refresh\n  git know share --articles",
		PreRunE: func(_ *cobra.Command, ids []string) error {
			if len(ids) == 0 && !articles {
				return usageError("share needs the ids of records, or --articles")
			}
			return nil
		},
		RunE: a.withMemory(viewOptional, func(ctx context.Context, m *memory.Memory, ids []string) error {
			base := knowledge.Open(m, knowledge.NoModel)
			ids, err := base.IDs(ctx, ids)
			if err != nil {
				return err
			}
			entries, err := m.ResolveLive(ctx, "share", ids)
			if err == nil && articles {
				var all []index.Entry
				all, err = m.Index.Find(ctx, index.Query{Kinds: []gitstore.Kind{gitstore.Article}, Private: true})
				entries = append(entries, slices.DeleteFunc(all, func(e index.Entry) bool {
					return !e.Private || slices.ContainsFunc(entries, func(named index.Entry) bool { return named.ID == e.ID })
				})...)
			}
			if err != nil {
				return err
			}
			if entries, err = m.Share(ctx, entries); err != nil {
				return err
			}
			named, err := base.PrivatePagesIn(ctx, entries)
			if err != nil {
				return err
			}
			for _, e := range entries {
				if pages := named[e.ID]; pages != nil {
					a.warn(e.Key + " links to or names private pages, whose names the team will see: " + strings.Join(pages, ", "))
				}
			}
			return emit(a, allToJSON(entries), func() {
				for _, e := range entries {
					a.printLine(m, e, plain.Clip(e.Text, 200))
				}
				a.printf("%s will go with the next `git know push`.\n", plain.Count(len(entries), "record"))
			})
		}),
	}
	cmd.Flags().BoolVar(&articles, "articles", false, "every private article")
	return cmd
}
