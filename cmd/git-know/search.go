package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/memory"
)

func (a *cli) searchCommand() *cobra.Command {
	var l listing
	cmd := &cobra.Command{
		Use:     "search WORDS...",
		Short:   "Find records, articles, daily logs, and what the user said",
		Long:    "Find the records, articles, log entries and messages of the user's that hold all of the words,\nin any form (cache, cached, caching), best first.",
		Example: "  git know search refresh token",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withMemory(viewOptional, func(ctx context.Context, m *memory.Memory, args []string) error {
			words := strings.Join(args, " ")
			if err := memory.CheckText("search", words); err != nil {
				return err
			}
			if err := l.prepare(ctx, a, m, words); err != nil {
				return err
			}
			entries, err := knowledge.Open(m, knowledge.NoModel).Search(ctx, words, l.kinds, l.limit)
			if err != nil {
				return err
			}
			return emit(a, allToJSON(entries), func() {
				for _, e := range entries {
					text := knowledge.Excerpt(e.Text, words, 300)
					if e.Kind == gitstore.Article || e.Kind == gitstore.LogEntry {
						text, e.Reason = e.Key+": "+text, ""
					}
					a.printLine(m, e, text)
				}
				if len(entries) == 0 {
					a.printf("Nothing matches.\n")
				}
			})
		}),
	}
	l.addTo(a, cmd, 20, append(memory.StatementKinds(), gitstore.Snapshot, gitstore.Message, gitstore.Article, gitstore.LogEntry))
	return cmd
}
