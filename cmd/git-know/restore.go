package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/snapshot"
)

func (a *cli) restoreCommand() *cobra.Command {
	var opts snapshot.RestoreOptions
	cmd := &cobra.Command{
		Use:   "restore",
		Short: "Print the briefing",
		Long: "Print what an agent is told after a compaction, for the session that asks or else the last one in this work tree\n" +
			"that is not trivial. `git know sessions` lists the others.\n" +
			"Even with --at, it leaves out records that have been forgotten since.\n\n" + momentHelp,
		Example: "  git know restore --since yesterday\n  git know restore --at HEAD~3\n  git know restore --from feat/csv",
		Args:    cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("budget") && (opts.Budget <= 0 || opts.Budget > 1e8) {
				return usageError("--budget needs a number of tokens from 1 to 100000000")
			}
			if opts.From != "" && opts.Since+opts.At+opts.Session != "" {
				return usageError("--from cannot go with --since, --at or --session")
			}
			return nil
		},
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, _ []string) error {
			briefing, err := snapshot.Restore(ctx, m.Memory, opts)
			if err != nil {
				return err
			}
			return emit(a, briefing, func() { a.printf("%s", briefing.Text) })
		}),
	}
	cmd.Flags().StringVar(&opts.Since, "since", "", "list the changes since this `commit`, snapshot or time (default: the last snapshot)")
	cmd.Flags().StringVar(&opts.At, "at", "", "show what was known when this `commit` was made")
	cmd.Flags().StringVar(&opts.Session, "session", "", "brief on the session with this `id`, or the start of it")
	cmd.Flags().StringVar(&opts.From, "from", "", "take over the work of this `author` or branch")
	cmd.Flags().IntVar(&opts.Budget, "budget", 0, "the most `tokens` to print (default: know.budget, or 1000)")
	return cmd
}
