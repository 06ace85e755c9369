package main

import (
	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/app"
)

func (a *cli) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIRECTORY]",
		Short: "Set up this repository, without hooks",
		Long: "Create the two stores of records, shared and private, and .context.yaml unless there is one.\n" +
			"Fetch the team's records, and add refspecs so that `git fetch` brings them from now on.\n" +
			"The files that it writes are listed in .git/info/exclude. It is safe to repeat.",
		Example: "  git know init\n  git know init ~/src/billing",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			repo, err := gitstore.Find(cmd.Context(), append(args, ".")[0])
			if err != nil {
				return err
			}
			report, err := app.Init(cmd.Context(), repo)
			if err != nil {
				return err
			}
			return a.report(report,
				"Set up git know in "+repo.Root()+". The project's context is in .context.yaml.\nNext: git know install",
				"git know is already set up in "+repo.Root()+".")
		},
	}
}

// report prints the outcome of a change to the set-up.
func (a *cli) report(report agent.Report, changed, unchanged string) error {
	for _, warning := range report.Warnings {
		a.warn(warning)
	}
	return emit(a, report, func() {
		if report.Changed {
			a.printf("%s\n", changed)
		} else {
			a.printf("%s\n", unchanged)
		}
	})
}
