package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/snapshot"
)

const momentHelp = "A moment is a commit, a snapshot's id, or a time: `90m`, `2 days ago`, `yesterday`, `2026-03-14`, `2026-03-14 09:30`."

func (a *cli) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "diff [A [B]]",
		Short:   "Show what changed between two moments",
		Long:    "Show the records and the commits between two moments. A defaults to the last snapshot, and B to now.\n\n" + momentHelp,
		Example: "  git know diff\n  git know diff S8k2pw HEAD\n  git know diff \"2 days ago\"",
		Args:    cobra.MaximumNArgs(2),
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, args []string) error {
			args = append(args, "", "")
			d, err := snapshot.Compare(ctx, m.Memory, args[0], args[1])
			if err != nil {
				return err
			}
			return emit(a, differenceToJSON(d), func() { a.printDifference(d) })
		}),
	}
}

type momentJSON struct {
	Label  string    `json:"label"`
	Time   time.Time `json:"time"`
	Branch string    `json:"branch"`
	Head   string    `json:"head"`
}

type changeJSON struct {
	recordJSON
	Action memory.Action `json:"action"`
}

type differenceJSON struct {
	From    momentJSON        `json:"from"`
	To      momentJSON        `json:"to"`
	Records []changeJSON      `json:"records"`
	Commits []gitstore.Commit `json:"commits"`
	Files   []string          `json:"files"`
}

func differenceToJSON(d snapshot.Difference) differenceJSON {
	moment := func(m memory.Moment) momentJSON { return momentJSON{m.Label, m.Time, m.Branch, m.Head} }
	result := differenceJSON{moment(d.From), moment(d.To), []changeJSON{}, list(d.Commits), d.Files()}
	for _, c := range d.Records {
		result.Records = append(result.Records, changeJSON{toJSON(c.Entry), c.Action})
	}
	return result
}

func (a *cli) printDifference(d snapshot.Difference) {
	span := plain.Line(d.From.Label + " and " + d.To.Label)
	if len(d.Records)+len(d.Commits) == 0 && !d.Switched() {
		a.printf("No records and no commits between %s.\n", span)
		return
	}
	a.printf("Between %s\n", span)
	if d.Switched() {
		a.field("Branch", d.From.Branch+" -> "+d.To.Branch)
	}
	var records, commits []string
	for _, c := range d.Records {
		records = append(records, c.Describe(200))
	}
	for _, c := range d.Commits {
		commits = append(commits, c.Hash[:7]+" "+c.Subject+" ("+c.Author+")")
	}
	a.list("Records", records)
	a.list("Commits, newest first (100 at most)", commits)
	a.list("Files in those commits", d.Files())
}
