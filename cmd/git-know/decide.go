package main

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
)

func (a *cli) decideCommand() *cobra.Command {
	f := &memory.Finding{Kind: gitstore.Decision}
	cmd := a.findingCommand(f, "decide", "Record a decision",
		`  git know decide "Using JWT not sessions" -r "stateless for the gateway" --file auth.go --reject "server-side sessions"`)
	cmd.Long = "Record a decision. An agent is given it in briefings, and when it reads or edits one of its files.\n" +
		"One made on the default branch holds everywhere. One made on another branch holds there, and wherever\n" +
		"that branch is merged. With --replaces and no --file, it takes the old record's files.\n" +
		"The output points out a similar decision, and the others on the same files."
	cmd.Flags().StringArrayVar(&f.Rejects, "reject", nil, "an `alternative` that was turned down; it holds where the decision does (repeatable)")
	cmd.Flags().StringArrayVar(&f.Replaces, "replaces", nil, "the `id` of a record that this one supersedes (repeatable)")
	cmd.Flags().BoolVar(&f.Global, "global", false, "make it hold on every branch at once")
	return cmd
}

func (a *cli) rejectCommand() *cobra.Command {
	return a.findingCommand(&memory.Finding{Kind: gitstore.Rejection}, "reject", "Record a rejection: an approach that failed or was ruled out",
		`  git know reject "OFFSET paging" -r "skips rows during writes"`)
}

func (a *cli) learnCommand() *cobra.Command {
	return a.findingCommand(&memory.Finding{Kind: gitstore.Lesson}, "learn", "Record a lesson: something that the code does not show",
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
	cmd.Flags().StringVarP(&f.Reason, "reason", "r", "", "the `reason` for it")
	cmd.Flags().StringArrayVar(&f.Files, "file", nil, "the `path` of a file or directory that it is about (repeatable)")
	cmd.Flags().BoolVar(&f.Private, "private", false, "keep it on this machine")
	return cmd
}

// recordedJSON is what a recording command prints with --json.
type recordedJSON struct {
	recordJSON
	Rejected []recordJSON `json:"rejected"`
	Twin     gitstore.ID  `json:"twin,omitempty"`
}

func (a *cli) printRecorded(r app.Recorded) error {
	result := struct {
		recordedJSON
		SameFile []recordJSON `json:"same_file"`
	}{recordedJSON{recordJSON: toJSON(r.Entry), Rejected: allToJSON(r.Rejected)}, allToJSON(r.SameFile)}
	if r.Twin != nil {
		result.Twin = r.Twin.ID
	}
	return emit(a, result, func() {
		a.printDone("Recorded", r.Entry)
		for _, e := range r.Rejected {
			a.printDone("Recorded", e)
		}
		for _, e := range r.Lapsed {
			a.printf("No longer rejected, since its decision is replaced: %s\n", memory.OneLine(e.Text, "", 100))
		}
		if r.Twin != nil {
			a.printf("It is much like %s: %s\n", r.Twin.Short, memory.OneLine(r.Twin.Text, "", 200))
			if r.Entry.Kind == gitstore.Decision {
				a.printf("Both stand. To have one, record the final wording with --replaces %s --replaces %s.\n", r.Twin.Short, r.Entry.Short)
			}
		}
		a.printSameFile(r)
	})
}

// printSameFile names the decisions that a new one may contradict, but for the twin, which has had its lines.
func (a *cli) printSameFile(r app.Recorded) {
	const shown = 3
	others := slices.DeleteFunc(slices.Clone(r.SameFile), func(e index.Entry) bool { return r.Twin != nil && e.ID == r.Twin.ID })
	if len(others) == 0 {
		return
	}
	a.printf("Also in force on the same file:\n")
	for _, e := range others[:min(len(others), shown)] {
		a.printf("  [%s] %s\n", e.Short, memory.OneLine(e.Text, "", 100, memory.Caveat(e)))
	}
	if len(others) > shown {
		a.printf("  and more, which `git know log --kind decision --file PATH` lists\n")
	}
	a.printf("If the new decision overrules one, run `git know amend %s --replaces ID`.\n", r.Entry.Short)
}
