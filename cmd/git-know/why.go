package main

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/trace"
)

type reasonJSON struct {
	recordJSON
	Via         trace.Via `json:"via"`
	Commit      string    `json:"commit"`
	CodeChanged []string  `json:"code_changed"`
}

func (a *cli) whyCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "why PATH[:LINE]|COMMIT",
		Short:   "Print the decisions behind some code",
		Long:    "Print the decisions, dead ends, lessons and task behind a line, a range of lines, a file, a directory or a commit.",
		Example: "  git know why export/csv.go:42\n  git know why export/csv.go:40-60\n  git know why HEAD~2",
		Args:    cobra.ExactArgs(1),
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, args []string) error {
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			reasons, err := trace.Why(ctx, m.Memory, dir, args[0])
			if err != nil {
				return err
			}
			result := []reasonJSON{}
			for _, r := range reasons {
				result = append(result, reasonJSON{toJSON(r.Entry), r.Via, r.Commit, list(r.Changed)})
			}
			return emit(a, result, func() {
				for i, r := range reasons {
					if i == 0 || r.Heading() != reasons[i-1].Heading() {
						if i > 0 {
							a.printf("\n")
						}
						a.paint(bold, "%s", r.Heading())
						a.printf("\n")
					}
					a.printReason(m, r.Entry, r.Changed)
				}
				if len(reasons) == 0 {
					a.printf("No record is tied to %s. `git know search WORDS` looks further.\n", plain.Line(args[0]))
				}
			})
		}),
	}
}

func (a *cli) printReason(m *app.App, e index.Entry, changed []string) {
	a.paint(yellow, "  %s", e.Short)
	a.printf(" %s: %s\n", e.Kind, plain.Line(e.Text))
	if e.Reason != "" {
		a.printf("         %s\n", plain.Line(e.Reason))
	}
	remarks := remarksOn(m, e, changed)
	if m.Attribution(e.Record) != "" {
		remarks = remarks[1:] // the line names the author anyway
	}
	byline := memory.Who(e.Record) + ", " + e.Time.Local().Format(time.DateOnly)
	a.printf("         %s\n", memory.OneLine(byline, "", 0, remarks...))
}
