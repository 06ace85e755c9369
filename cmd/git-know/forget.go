package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/team"
)

func (a *app) forgetCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "forget ID...",
		Short:   "Withdraw records",
		Long:    "Withdraw records, so that no command shows them and no agent is told of them.\nTheir files stay in the history of refs/know/main.",
		Example: "  git know forget D7f3ka",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withMemory(viewOptional, func(ctx context.Context, m *memory.Memory, ids []string) error {
			entries, err := m.Forget(ctx, ids)
			if err != nil {
				return err
			}
			a.refreshFiles(ctx, m)
			var lines []string
			for i, e := range entries {
				if lines = append(lines, "Forgot "+string(e.Kind)+" "+e.Short+"."); e.Forgotten {
					lines[i] = e.Short + " was already forgotten."
				} else if !e.Live() {
					lines[i] += " What replaced it stands: " + shortIDs(e.ReplacedBy) + "."
				}
				if remote, pushed := team.Pushed(ctx, m, e.Record); pushed {
					lines[i] += " It had been pushed: its text remains in the history of " + remote + " and of every clone that fetched it, so change any secret in it." +
						" `git know push` withdraws it for the team."
				}
				entries[i] = m.Entry(ctx, e.Record, e.Private)
			}
			return emit(a, allToJSON(entries), func() {
				for _, line := range lines {
					a.printf("%s\n", line)
				}
			})
		}),
	}
}
