package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/app"
)

func (a *cli) confirmCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "confirm ID...",
		Short: "Say that records are right and still hold",
		Long: "Say that records are right and still hold. An agent cannot do this.\n\n" +
			"  An agent's or a teammate's rule    enters your rule file\n" +
			"  A decision of another branch       comes into force here\n" +
			"  A record with a doubt on it        loses that mark, such as \"code changed since\"",
		Example: "  git know confirm D7f3ka",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, ids []string) error {
			entries, err := m.Confirm(ctx, ids)
			if err != nil {
				return err
			}
			return emit(a, allToJSON(entries), func() {
				for _, e := range entries {
					a.printDone("Confirmed", e)
				}
			})
		}),
	}
}
