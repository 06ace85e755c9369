package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/hooks"
	"github.com/git-know/git-know/internal/memory"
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
			if err := errors.Join(m.SyncView(ctx), hooks.Refresh(ctx, m)); err != nil {
				a.warn(err.Error())
			}
			var lines []string
			for i, e := range entries {
				if lines = append(lines, "Forgot "+string(e.Kind)+" "+e.Short+"."); e.Forgotten {
					lines[i] = e.Short + " was already forgotten."
				} else if !e.Live() {
					lines[i] += " What replaced it stands: " + shortIDs(e.ReplacedBy) + "."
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
