package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/memory"
)

func (a *cli) decideCommand() *cobra.Command {
	f := &memory.Finding{Kind: gitstore.Decision}
	cmd := a.findingCommand(f, "decide", "Record a decision",
		`  git know decide "Using JWT not sessions" -r "stateless for the gateway" --file auth.go --reject "server-side sessions"`)
	cmd.Long = "Record a decision, and point out a near twin. One made on the default branch holds everywhere.\n" +
		"One made on another holds there, and wherever that branch's work arrives."
	cmd.Flags().StringArrayVar(&f.Rejects, "reject", nil, "an `alternative` that was turned down (repeatable)")
	cmd.Flags().StringArrayVar(&f.Replaces, "replaces", nil, "the `id` of a record that this one supersedes (repeatable)")
	cmd.Flags().BoolVar(&f.Global, "global", false, "it holds on every branch, not only this one")
	return cmd
}

func (a *cli) rejectCommand() *cobra.Command {
	return a.findingCommand(&memory.Finding{Kind: gitstore.Rejection}, "reject", "Record a dead end",
		`  git know reject "OFFSET paging" -r "skips rows during writes"`)
}

func (a *cli) learnCommand() *cobra.Command {
	return a.findingCommand(&memory.Finding{Kind: gitstore.Lesson}, "learn", "Record a lesson",
		`  git know learn "The test database needs TZ=UTC" --file db/`)
}

func (a *cli) findingCommand(f *memory.Finding, name, short, example string) *cobra.Command {
	cmd := &cobra.Command{
		Use: name + " TEXT", Short: short, Example: example, Args: oneText,
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, args []string) error {
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			f.Text = args[0]
			recorded, err := m.Record(ctx, dir, *f)
			if err != nil {
				return err
			}
			return a.printRecorded(recorded)
		}),
	}
	cmd.Flags().StringVarP(&f.Reason, "reason", "r", "", "why, in a `text`")
	cmd.Flags().StringArrayVar(&f.Files, "file", nil, "the `path` of a file or directory that it is about (repeatable)")
	cmd.Flags().BoolVar(&f.Private, "private", false, "keep it on this machine")
	return cmd
}

func (a *cli) printRecorded(r memory.Recorded) error {
	result := struct {
		recordJSON
		Rejected []recordJSON `json:"rejected"`
		Twin     gitstore.ID  `json:"twin,omitempty"`
	}{recordJSON: toJSON(r.Entry), Rejected: allToJSON(r.Rejected)}
	if r.Twin != nil {
		result.Twin = r.Twin.ID
	}
	return emit(a, result, func() {
		a.printDone("Recorded", r.Entry)
		for _, e := range r.Rejected {
			a.printDone("Recorded", e)
		}
		if r.Twin != nil {
			a.printf("It is much like %s: %s\n", r.Twin.Short, memory.OneLine(r.Twin.Text, "", 200))
			if r.Entry.Kind == gitstore.Decision {
				a.printf("Both stand. To have one, record the final wording with --replaces %s --replaces %s.\n", r.Twin.Short, r.Entry.Short)
			}
		}
	})
}
