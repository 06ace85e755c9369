package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/memory"
)

func (a *cli) deinitCommand() *cobra.Command {
	var purge bool
	cmd := &cobra.Command{
		Use:   "deinit",
		Short: "Undo all set-up, in every work tree",
		Long: "Remove the local hooks, the rule files, .context.yaml and the fetch refspecs, in every work tree.\n" +
			"The records stay, and `git know init` brings them back. A .context.yaml with comments or keys of your own stays too.",
		Example: "  git know deinit",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			repo, err := gitstore.Find(ctx, ".")
			if err != nil {
				return err
			}
			if purge && app.ActorIn(nil).Origin != gitstore.Person {
				return memory.ErrPersonOnly
			}
			if purge {
				if purge, err = a.confirmPurge(ctx, repo); err != nil {
					return err
				}
			}
			report, err := app.Deinit(ctx, repo)
			if err != nil {
				return err
			}
			done := "Undid the set-up. The records are kept; `git know init` brings them back."
			if purge {
				if err := repo.Purge(ctx); err != nil {
					return err
				}
				report.Changed = true
				done = "Undid the set-up and deleted the stored data. What was pushed is still on the remote."
			}
			return a.report(report, done, "git know is not set up here.")
		},
	}
	cmd.Flags().BoolVar(&purge, "purge", false, "delete the records too, after listing them and asking; an agent cannot")
	return cmd
}

// confirmPurge reports whether there is anything to delete, and fails unless the user agrees to it.
func (a *cli) confirmPurge(ctx context.Context, repo *gitstore.Repo) (bool, error) {
	stored, warning, err := app.StoredData(ctx, repo)
	if err != nil {
		return false, err
	}
	if warning != "" {
		a.warn(warning)
	}
	if len(stored) == 0 {
		return false, nil
	}
	if !a.agrees("This deletes, for good:\n  " + strings.Join(stored, "\n  ") + "\nDelete all of it?") {
		return false, errors.New("not confirmed; nothing was changed")
	}
	return true, nil
}
