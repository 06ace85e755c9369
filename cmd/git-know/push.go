package main

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/handoff"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/team"
	"github.com/git-know/git-know/snapshot"
)

func (a *cli) pushCommand() *cobra.Command {
	var dryRun, private bool
	cmd := &cobra.Command{
		Use:   "push",
		Short: "Publish your records to the team's remote",
		Long: "Merge the team's records, and publish those of yours that the remote lacks. It lists the ones that an agent wrote.\n" +
			"Private and forgotten records stay here, and a branch's records wait until you have pushed that branch.\n" +
			"At a terminal, the first push shows what it will send, and asks. It sends no code: use `git push` for that.",
		Example: "  git know push --dry-run\n  git know push",
		Args:    cobra.NoArgs,
		RunE: a.withApp(app.Options{NoMerge: true}, func(ctx context.Context, m *app.App, _ []string) error {
			if private {
				return a.pushPrivate(ctx, m, dryRun)
			}
			plan, err := m.Push(ctx, dryRun, func(plan team.Plan) bool {
				if a.json || !isTerminal(a.in) {
					return true
				}
				if err := a.printPlan(ctx, m, plan); err != nil {
					a.warn(err.Error())
					return false
				}
				return a.agrees("\nThis is the first push to " + plan.Remote + ", and it cannot be taken back. Publish?")
			})
			if err != nil {
				return err
			}
			waiting, err := m.Unreviewed(ctx)
			if err != nil {
				return err
			}
			switch {
			case a.json:
				return a.emitPlan(ctx, plan, !dryRun, len(waiting))
			case dryRun:
				err = a.printPlan(ctx, m, plan)
			default:
				err = a.printPushed(ctx, m, plan)
			}
			a.mentionReplacing(plan, dryRun)
			a.mentionInferred(len(waiting))
			return err
		}),
	}
	cmd.Flags().BoolVarP(&dryRun, "dry-run", "n", false, "list what would be published and what is held back")
	cmd.Flags().BoolVar(&private, "private", false, "send your private records to know.privateRemote instead, for your other machines")
	return cmd
}

type heldJSON struct {
	recordJSON
	Why team.Reason `json:"why"`
}

// emitPlan writes a plan's JSON a record at a time, since a first push has the whole store.
// Inferred is how many such records wait for `share --inferred`.
func (a *cli) emitPlan(ctx context.Context, plan team.Plan, pushed bool, inferred int) error {
	var failures error
	write := func(before string, value any) {
		var encoded strings.Builder
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("    ", "  ")
		failures = errors.Join(failures, encoder.Encode(value))
		_, _ = a.out.WriteString(before + strings.TrimSuffix(encoded.String(), "\n"))
	}
	writeList := func(name string, items []team.Item, value func(team.Item, index.Entry) any) {
		a.printf(",\n  %q: [", name)
		before, end := "\n    ", "]"
		err := plan.Read(ctx, items, func(item team.Item, e index.Entry) {
			write(before, value(item, e))
			before, end = ",\n    ", "\n  ]"
		})
		failures = errors.Join(failures, err)
		a.printf("%s", end)
	}
	write("{\n  \"remote\": ", plan.Remote)
	write(",\n  \"pushed\": ", pushed)
	writeList("published", plan.Send, func(_ team.Item, e index.Entry) any { return toJSON(e) })
	writeList("held", plan.Held, func(item team.Item, e index.Entry) any { return heldJSON{toJSON(e), item.Why} })
	a.printf(",\n  \"inferred\": %d\n}\n", inferred)
	return failures
}

func (a *cli) printPlan(ctx context.Context, m *app.App, plan team.Plan) error {
	if len(plan.Send)+plan.Unread() == 0 {
		a.printf("Nothing to publish to %s.\n", plan.Remote)
	} else {
		a.printf("To publish to %s (`git know show ID` prints one whole):\n", plan.Remote)
	}
	if err := a.printOutgoing(ctx, m, plan, plan.Send); err != nil {
		return err
	}
	if plan.Unread() > 0 {
		a.printf("%s that a newer git know wrote\n", plain.Count(plan.Unread(), "record"))
	}
	groups := map[string][]team.Item{}
	for _, held := range plan.Held {
		heading := whyHeld(plan, held)
		groups[heading] = append(groups[heading], held)
	}
	for _, heading := range slices.Sorted(maps.Keys(groups)) {
		a.printf("\nHeld back, %s:\n", heading)
		if err := a.printOutgoing(ctx, m, plan, groups[heading]); err != nil {
			return err
		}
	}
	return nil
}

func whyHeld(plan team.Plan, held team.Item) string {
	switch held.Why {
	case team.Forgotten:
		return "forgotten before any push"
	case team.EarlierRevision:
		return "earlier revisions of what was forgotten"
	case team.UntrackedFile:
		return "naming files that are ignored, untracked or not yet pushed"
	case team.UnpushedBranch:
		return plan.CodeRemote + " has not seen the branch " + plain.Line(held.Branch)
	case team.UnpushedCommit:
		return plan.CodeRemote + " has not seen the commit"
	}
	return string(held.Why)
}

// printOutgoing prints each record on one line, but whole if the user may not have read what it publishes.
func (a *cli) printOutgoing(ctx context.Context, m *app.App, plan team.Plan, items []team.Item) error {
	return plan.Read(ctx, items, func(item team.Item, e index.Entry) {
		switch {
		case handoff.Approved(e.Record) && !e.Forgotten: // it quotes private messages
			h, _ := handoff.Of(e.Record)
			a.printExcerpt(m, e, "handover of "+e.Branch+":", nil)
			a.printf("%s\n", indented(h.String()))
		case item.ByAgent && item.Why == "":
			a.printWhole(m, e)
		default:
			a.printLine(m, e)
		}
	})
}

// printWhole prints all the words of a record, since a secret can be anywhere in them.
func (a *cli) printWhole(m *app.App, e index.Entry) {
	a.printHead(e)
	if e.Kind == gitstore.Article {
		a.printf("%s\n%s\n", memory.OneLine(e.Key, e.Reason, 0, remarksOn(m, e, nil)...), indented(strings.TrimSpace(e.Text)))
		return
	}
	a.printf("%s\n", memory.OneLine(e.Text, e.Reason, 0, remarksOn(m, e, nil)...))
	details := func(label string, lines ...string) {
		for _, line := range lines {
			a.printf("    %s: %s\n", label, plain.Line(line))
		}
	}
	if e.Kind == gitstore.Snapshot {
		contents := snapshot.SharedContents(e)
		details("To do", contents.Pending...)
		details("Done", contents.Done...)
	} else if len(e.Files) > 0 {
		details("Files", strings.Join(e.Files, ", "))
	}
}

func (a *cli) printPushed(ctx context.Context, m *app.App, plan team.Plan) error {
	if sent := len(plan.Send) + plan.Unread(); sent == 0 {
		a.printf("Nothing to publish to %s.\n", plan.Remote)
	} else {
		a.printf("Published %s to %s.\n", plain.Count(sent, "record"), plan.Remote)
	}
	if n, branches := plan.Waiting(); n > 0 {
		a.printf("Held back %s of unpushed branches (%s). Push the branch first, or `git know share ID`.\n",
			plain.Count(n, "record"), plain.Line(plain.List(branches, 3)))
	}
	byAgents := slices.DeleteFunc(slices.Clone(plan.Send), func(item team.Item) bool { return !item.ByAgent })
	if len(byAgents) > 0 {
		a.printf("\nWritten by agents:\n")
	}
	return a.printOutgoing(ctx, m, plan, byAgents)
}
