package main

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/team"
)

func (a *cli) pushCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "push",
		Short: "Publish your records to the team's remote",
		Long: "Merge the team's records, and publish those that the remote lacks. Private records, forgotten ones\n" +
			"and those of branches that the remote has not seen stay here. The first push asks, at a terminal.",
		Example: "  git know push --dry-run\n  git know push",
		Args:    cobra.NoArgs,
		PreRun:  func(*cobra.Command, []string) { a.mergesItself = true },
		RunE: a.withMemory(viewOptional, func(ctx context.Context, m *memory.Memory, _ []string) error {
			c, err := team.Connect(ctx, m, true)
			if err != nil {
				return err
			}
			plan, merged, err := c.Plan(ctx)
			if a.afterMerge(ctx, m, merged); err != nil {
				return err
			}
			if dryRun {
				return emit(a, planToJSON(c, plan, false), func() { a.printPlan(m, c, plan) })
			}
			if len(plan.Send) > 0 && a.atTerminal() && !a.json && c.First(ctx) {
				if a.printPlan(m, c, plan); !a.agrees("\nThis is the first push to " + c.Remote() + ", and it cannot be taken back. Publish?") {
					return errors.New("nothing was published")
				}
			}
			if plan, err = c.Push(ctx, plan); err != nil {
				return err
			}
			return emit(a, planToJSON(c, plan, true), func() {
				if len(plan.Send) == 0 {
					a.printf("Nothing to publish to %s.\n", c.Remote())
				} else {
					a.printf("Published %s to %s.\n", plain.Count(len(plan.Send), "record"), c.Remote())
				}
				a.printHeldBranches(plan)
			})
		}),
	}
	cmd.Flags().BoolVarP(&dryRun, "dry-run", "n", false, "list what would be published and what is held back")
	return cmd
}

type heldJSON struct {
	recordJSON
	Why team.Reason `json:"why"`
}

type planJSON struct {
	Remote    string       `json:"remote"`
	Pushed    bool         `json:"pushed"`
	Published []recordJSON `json:"published"`
	Held      []heldJSON   `json:"held"`
}

func planToJSON(c *team.Connection, plan team.Plan, pushed bool) planJSON {
	result := planJSON{c.Remote(), pushed, allToJSON(plan.Send), []heldJSON{}}
	for _, held := range plan.Held {
		result.Held = append(result.Held, heldJSON{toJSON(held.Entry), held.Why})
	}
	return result
}

func (a *cli) printPlan(m *memory.Memory, c *team.Connection, plan team.Plan) {
	if len(plan.Send) == 0 {
		a.printf("Nothing to publish to %s.\n", c.Remote())
	} else {
		a.printf("To publish to %s (`git know show ID` prints one whole):\n", c.Remote())
	}
	for _, e := range plan.Send {
		a.printLine(m, e, plain.Clip(memory.Shown(e), 200))
	}
	groups := map[string][]team.Held{}
	for _, held := range plan.Held {
		heading := map[team.Reason]string{
			team.Forgotten:      "forgotten before any push",
			team.UnpushedBranch: c.Remote() + " has not seen the branch " + plain.Line(held.Branch),
			team.UnpushedCommit: c.Remote() + " has not seen the commit",
		}[held.Why]
		groups[heading] = append(groups[heading], held)
	}
	for _, heading := range slices.Sorted(maps.Keys(groups)) {
		a.printf("\nHeld back, %s:\n", heading)
		for _, held := range groups[heading] {
			a.printLine(m, held.Entry, plain.Clip(memory.Shown(held.Entry), 200))
		}
	}
}

// printHeldBranches leaves out the links and snapshots, which nobody is waiting for.
func (a *cli) printHeldBranches(plan team.Plan) {
	var branches []string
	n := 0
	for _, held := range plan.Held {
		if held.Why == team.UnpushedBranch && held.Kind != gitstore.Link && held.Kind != gitstore.Snapshot && held.Live() {
			n, branches = n+1, append(branches, plain.Line(held.Branch))
		}
	}
	if slices.Sort(branches); n > 0 {
		a.printf("Held back %s of unpushed branches (%s). Push the branch first, or `git know share ID`.\n",
			plain.Count(n, "record"), plain.List(slices.Compact(branches), 3))
	}
}
