package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/plain"
)

func (a *cli) compileCommand() *cobra.Command {
	var options knowledge.CompileOptions
	cmd := &cobra.Command{
		Use:   "compile",
		Short: "Turn new log entries and decisions into articles",
		Long: "Have a model turn new daily log entries, and your new decisions, rejections and lessons, into linked articles.\n" +
			"It also merges an article that two people have revised. Articles are private until `git know share --articles`.",
		Example: "  git know compile --dry-run\n  git know compile\n  git know compile --file daily/2026-04-01.md",
		Args:    cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) error {
			if options.All && options.Log != "" {
				return usageError("give --all or --file, and not both")
			}
			return nil
		},
		RunE: a.withBase(new(bool), func(ctx context.Context, base *knowledge.Base, _ []string) error {
			result, err := base.Compile(ctx, options)
			for _, repair := range result.Repaired {
				a.warn("repaired the model's reply: " + repair)
			}
			return errors.Join(err, emit(a, result, func() {
				if len(result.Logs)+len(result.Merged)+len(result.Created)+len(result.Updated) > 0 { // a log may be half done
					a.printCompiled(result, options.DryRun)
				} else if err == nil {
					a.printf("Nothing to compile.\n")
				}
			}))
		}),
	}
	cmd.Flags().BoolVar(&options.All, "all", false, "compile every log afresh")
	cmd.Flags().StringVar(&options.Log, "file", "", "compile this `log` afresh, and no other: a date, or daily/DATE.md")
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "say what would be compiled, and call no model")
	return cmd
}

func (a *cli) printCompiled(result knowledge.Compiled, dryRun bool) {
	merged, compiled := "Merged", "Compiled"
	if dryRun {
		merged, compiled = "Would merge", "Would compile"
	}
	for _, path := range result.Merged {
		a.printf("%s the revisions of %s\n", merged, path)
	}
	for _, batch := range result.Logs {
		a.printf("%s %s: %s, %s\n", compiled, batch.Log, countOf(batch.Entries, "log entry"), plain.Count(batch.Findings, "record"))
	}
	a.list("Created", result.Created)
	a.list("Updated", result.Updated)
	if result.Dollars > 0 {
		a.printf("\nCost: %s\n", dollars(result.Dollars))
	}
}
