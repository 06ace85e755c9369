package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/team"
)

func (a *cli) forgetCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "forget ID|ARTICLE...",
		Short:   "Withdraw records",
		Long:    "Withdraw records, so that no command shows them and no agent is told of them.\nTheir files stay in the history of refs/know/main.",
		Example: "  git know forget D7f3ka\n  git know forget concepts/token-refresh",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withMemory(viewOptional, func(ctx context.Context, m *memory.Memory, ids []string) error {
			ids, err := knowledge.Open(m, knowledge.NoModel).IDs(ctx, ids)
			if err != nil {
				return err
			}
			entries, err := m.Forget(ctx, ids)
			if err != nil {
				return err
			}
			a.refreshFiles(ctx, m)
			var lines []string
			for i, e := range entries {
				successors, err := successorsOf(ctx, m, e)
				if err != nil {
					return err
				}
				if lines = append(lines, "Forgot "+string(e.Kind)+" "+e.Short+"."); e.Forgotten {
					lines[i] = e.Short + " was already forgotten."
				} else if slices.ContainsFunc(successors, func(next index.Entry) bool { return !next.Forgotten }) {
					lines[i] += " What replaced it stands: " + shortIDs(e.ReplacedBy) + "."
				}
				if remote, pushed := team.Pushed(ctx, m, e.Record); pushed {
					lines[i] += " It had been pushed: its text remains in the history of " + remote + " and of every clone that fetched it, so change any secret in it." +
						" `git know push` withdraws it for the team."
				}
				remark, err := stillShared(ctx, m, e)
				if lines[i] += remark; err != nil {
					return err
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

func successorsOf(ctx context.Context, m *memory.Memory, e index.Entry) ([]index.Entry, error) {
	if len(e.ReplacedBy) == 0 {
		return nil, nil
	}
	return m.Index.Find(ctx, index.Query{IDs: e.ReplacedBy, Ended: true})
}

// stillShared names what a private record replaced in this clone only, and so lives on for the team.
func stillShared(ctx context.Context, m *memory.Memory, e index.Entry) (remark string, err error) {
	if !e.Private {
		return "", nil
	}
	earlier, err := m.SharedBehind(ctx, e)
	for _, old := range earlier {
		successors, err := successorsOf(ctx, m, old)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(successors, func(next index.Entry) bool { return !next.Private }) {
			continue
		}
		holds := "will still get"
		if _, pushed := team.Pushed(ctx, m, old.Record); pushed {
			holds = "still has"
		}
		remark += fmt.Sprintf(" The team %s the earlier, shared %s %s; `git know forget %[3]s` withdraws that too.", holds, old.Kind, old.Short)
	}
	return remark, err
}
