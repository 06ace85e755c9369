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
		Short: "Print the briefing that an agent gets after a compaction",
		Long: "Print what an agent is told after a compaction. It does not touch your code. An agent gets its own session's\n" +
			"briefing. You get that of the last session in this work tree that was more than a greeting or a question;\n" +
			"`git know sessions` lists the others. Forgotten records are left out, even with --at.\n\n" + momentHelp,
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
	cmd.Flags().StringVar(&opts.Since, "since", "", "list the changes since this `moment` (default: the last snapshot)")
	cmd.Flags().StringVar(&opts.At, "at", "", "show what was known when this `commit` was made")
	cmd.Flags().StringVar(&opts.Session, "session", "", "brief on the session with this `id`, or the start of it")
	cmd.Flags().StringVar(&opts.From, "from", "", "print the handover and the work of this `author` or branch")
	cmd.Flags().IntVar(&opts.Budget, "budget", 0, "the most `tokens` to print (default: know.budget, or 1000)")
	return cmd
}
