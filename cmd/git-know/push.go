package main

import (
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/handoff"
	"github.com/git-know/git-know/internal/index"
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
		RunE: a.withApp(app.Options{NoMerge: true}, func(ctx context.Context, m *app.App, _ []string) error {
			plan, err := m.Push(ctx, dryRun, func(plan team.Plan) bool {
				if a.json || !isTerminal(a.in) {
					return true
				}
				a.printPlan(m, plan)
				return a.agrees("\nThis is the first push to " + plan.Remote + ", and it cannot be taken back. Publish?")
			})
			if err != nil {
				return err
			}
			waiting, err := m.Unreviewed(ctx)
			if err != nil {
				return err
			}
			result := planToJSON(plan, !dryRun)
			result.Inferred = len(waiting)
			return emit(a, result, func() {
				if dryRun {
					a.printPlan(m, plan)
				} else {
					a.printPushed(plan)
				}
				a.mentionInferred(len(waiting))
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
	Inferred  int          `json:"inferred"` // how many such records wait for `share --inferred`
}

func planToJSON(plan team.Plan, pushed bool) planJSON {
	result := planJSON{Remote: plan.Remote, Pushed: pushed, Published: allToJSON(plan.Send), Held: []heldJSON{}}
	for _, held := range plan.Held {
		result.Held = append(result.Held, heldJSON{toJSON(held.Entry), held.Why})
	}
	return result
}

func (a *cli) printPlan(m *app.App, plan team.Plan) {
	if len(plan.Send) == 0 {
		a.printf("Nothing to publish to %s.\n", plan.Remote)
	} else {
		a.printf("To publish to %s (`git know show ID` prints one whole):\n", plan.Remote)
	}
	for _, e := range plan.Send {
		a.printOutgoing(m, e)
	}
	groups := map[string][]team.Held{}
	for _, held := range plan.Held {
		heading := map[team.Reason]string{
			team.Forgotten:      "forgotten before any push",
			team.UnpushedBranch: plan.Remote + " has not seen the branch " + plain.Line(held.Branch),
			team.UnpushedCommit: plan.Remote + " has not seen the commit",
		}[held.Why]
		groups[heading] = append(groups[heading], held)
	}
	for _, heading := range slices.Sorted(maps.Keys(groups)) {
		a.printf("\nHeld back, %s:\n", heading)
		for _, held := range groups[heading] {
			a.printOutgoing(m, held.Entry)
		}
	}
}

// printOutgoing prints a record on one line, but a handover whole, since it quotes private messages.
func (a *cli) printOutgoing(m *app.App, e index.Entry) {
	if !handoff.Approved(e.Record) || e.Forgotten {
		a.printLine(m, e)
		return
	}
	h, _ := handoff.Of(e.Record)
	a.printExcerpt(m, e, "handover of "+e.Branch+":", nil)
	a.printf("%s\n", indented(h.String()))
}

func (a *cli) printPushed(plan team.Plan) {
	if len(plan.Send) == 0 {
		a.printf("Nothing to publish to %s.\n", plan.Remote)
	} else {
		a.printf("Published %s to %s.\n", plain.Count(len(plan.Send), "record"), plan.Remote)
	}
	if n, branches := plan.Waiting(); n > 0 {
		a.printf("Held back %s of unpushed branches (%s). Push the branch first, or `git know share ID`.\n",
			plain.Count(n, "record"), plain.Line(plain.List(branches, 3)))
	}
}
