package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/safefile"
)

func (a *cli) lintCommand() *cobra.Command {
	var structuralOnly bool
	var file string
	cmd := &cobra.Command{
		Use:   "lint",
		Short: "Check the knowledge base",
		Long: "Find broken links, articles that are unlinked, stale, short or revised by two people, logs that are not compiled,\n" +
			"and decisions whose code has changed. If there is a model, it is asked for contradictions.\n" +
			"The exit status is 1 if there is an error.",
		Example: "  git know lint --structural-only\n  git know lint --report lint.md",
		Args:    cobra.NoArgs,
		RunE: a.withBase(&structuralOnly, func(ctx context.Context, base *knowledge.Base, _ []string) error {
			report, err := base.Lint(ctx, structuralOnly)
			if err != nil && report.Unchecked == "" {
				return err
			}
			if report.Unchecked != "" {
				a.warn("not checked: " + report.Unchecked)
			}
			if file != "" {
				err = errors.Join(err, safefile.Write(file, []byte(report.Markdown(time.Now())), safefile.Public))
			}
			if n := report.Count(knowledge.Error); n > 0 {
				err = errors.Join(err, fmt.Errorf("lint found %s", plain.Count(n, "error")))
			}
			return errors.Join(err, emit(a, report.Problems, func() {
				for _, p := range report.Problems {
					a.printf("%s: %s: %s (%s)\n", p.File, p.Severity, p.Detail, p.Check)
				}
				a.printf("%s.\n", report.Summary())
			}))
		}),
	}
	cmd.Flags().BoolVar(&structuralOnly, "structural-only", false, "call no model, and so look for no contradictions")
	cmd.Flags().StringVar(&file, "report", "", "also write the report to this `file`, as Markdown")
	return cmd
}
