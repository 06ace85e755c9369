package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/hooks"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/team"
)

func (a *cli) pullCommand() *cobra.Command {
	const listed = 20
	return &cobra.Command{
		Use:     "pull",
		Short:   "Fetch and merge the team's records",
		Long:    "Fetch the team's records and merge them. A plain `git fetch` brings them too, and the next command merges them.",
		Example: "  git know pull",
		Args:    cobra.NoArgs,
		PreRun:  func(*cobra.Command, []string) { a.mergesItself = true },
		RunE: a.withMemory(viewOptional, func(ctx context.Context, m *memory.Memory, _ []string) error {
			c, err := team.Connect(ctx, m, true)
			if err != nil {
				return err
			}
			merged, err := c.Pull(ctx)
			if a.afterMerge(ctx, m, merged); err != nil {
				return err
			}
			result := struct {
				Remote  string        `json:"remote"`
				Merged  []gitstore.ID `json:"merged"`
				Skipped []skippedJSON `json:"skipped"`
			}{c.Remote(), []gitstore.ID{}, []skippedJSON{}}
			for _, r := range merged.Records {
				result.Merged = append(result.Merged, r.ID)
			}
			for _, s := range merged.Skipped {
				result.Skipped = append(result.Skipped, skippedJSON(s))
			}
			news, err := m.Index.Find(ctx, index.Query{IDs: result.Merged, Kinds: memory.StatementKinds(), Anywhere: true, Limit: listed})
			if err != nil {
				return err
			}
			return emit(a, result, func() {
				if len(merged.Records) == 0 {
					a.printf("Nothing new from %s.\n", c.Remote())
					return
				}
				a.printf("Merged %s from %s.\n", plain.Count(len(merged.Records), "record"), c.Remote())
				for _, e := range slices.Backward(news) {
					a.printLine(m, e, plain.Clip(e.Text, 200))
				}
			})
		}),
	}
}

type skippedJSON struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// afterMerge reports what a merge skipped, and brings the working files up to date with what it added.
func (a *cli) afterMerge(ctx context.Context, m *memory.Memory, merged team.Merged) {
	if notice := merged.Notice(); notice != "" {
		a.warn(notice)
	}
	if len(merged.Records) > 0 {
		a.refreshFiles(ctx, m)
	}
}

// refreshFiles only warns, since the records are already written.
func (a *cli) refreshFiles(ctx context.Context, m *memory.Memory) {
	if err := errors.Join(m.SyncView(ctx), hooks.Refresh(ctx, m)); err != nil {
		a.warn(err.Error())
	}
}
