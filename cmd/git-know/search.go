package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/recall"
)

func (a *cli) searchCommand() *cobra.Command {
	var l listing
	cmd := &cobra.Command{
		Use:   "search WORDS...",
		Short: "Find records, articles, daily logs, and what the user said",
		Long: "Find records, articles, log entries and the user's messages, of any branch, best first. A word matches in any form\n" +
			"(cache, cached, caching), and words as common as \"the\" do not count. Those with all of the words come first,\n" +
			"and then those with more than half. If there are none, it lists those with any of the words.",
		Example: "  git know search refresh token",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, args []string) error {
			words := strings.Join(args, " ")
			entries, err := m.Search(ctx, recall.Question{Text: words, Kinds: l.kinds, Limit: l.limit})
			if err != nil {
				return err
			}
			return emit(a, allToJSON(entries), func() {
				for _, e := range entries {
					text := recall.Excerpt(e.Text, words, 300)
					if e.Kind == gitstore.Article || e.Kind == gitstore.LogEntry {
						text = e.Key + ": " + text
						e.Reason = ""
					}
					a.printExcerpt(m, e, text, nil)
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
