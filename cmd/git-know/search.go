package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

func (a *app) searchCommand() *cobra.Command {
	var l listing
	cmd := &cobra.Command{
		Use:     "search WORDS...",
		Short:   "Find records, and what the user said",
		Long:    "Find the records and the user's messages that hold all of the words, in any form (cache, cached, caching), best first.",
		Example: "  git know search refresh token",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withMemory(viewOptional, func(ctx context.Context, m *memory.Memory, args []string) error {
			words := strings.Join(args, " ")
			if err := memory.CheckText("search", words); err != nil {
				return err
			}
			if err := l.prepare(ctx, a, m); err != nil {
				return err
			}
			entries, err := m.Search(ctx, words, l.kinds, l.limit)
			if err != nil {
				return err
			}
			return emit(a, allToJSON(entries), func() {
				for _, e := range entries {
					a.printLine(m, e, passage(e.Text, words))
				}
				if len(entries) == 0 {
					a.printf("Nothing matches.\n")
				}
			})
		}),
	}
	l.addTo(a, cmd, 20, append(memory.StatementKinds(), gitstore.Snapshot, gitstore.Message))
	return cmd
}

// passage returns the part of a long text around the first of the words.
func passage(text, words string) string {
	const length, lead = 300, 8
	if text = plain.Line(text); plain.Len(text) > length {
		wanted, parts := plain.TermsOf(words), strings.Fields(text)
		if at := slices.IndexFunc(parts, func(part string) bool { return wanted.Shared(plain.TermsOf(part)) > 0 }); at > lead {
			text = "…" + strings.Join(parts[at-lead:], " ")
		}
	}
	return plain.Clip(text, length)
}
