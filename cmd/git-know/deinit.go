package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/hooks"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
)

func (a *app) deinitCommand() *cobra.Command {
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
			if purge {
				if purge, err = a.confirmPurge(ctx, repo); err != nil {
					return err
				}
			}
			report, err := hooks.Deinit(ctx, repo)
			if err != nil {
				return err
			}
			done := "Undid the set-up. The records are kept; `git know init` brings them back."
			if purge {
				if err := repo.Purge(ctx); err != nil {
					return err
				}
				report.Changed, done = true, "Undid the set-up and deleted the stored data. What was pushed is still on the remote."
			}
			return a.report(report, done, "git know is not set up here.")
		},
	}
	cmd.Flags().BoolVar(&purge, "purge", false, "list the stored data, ask, and delete it too")
	return cmd
}

// confirmPurge reports whether there is anything to delete, and fails unless the user agrees to it.
func (a *app) confirmPurge(ctx context.Context, repo *gitstore.Repo) (bool, error) {
	stored, err := repo.Refs(ctx)
	if err != nil {
		return false, err
	}
	if _, err := os.Stat(repo.StateDir()); err == nil {
		counts, err := countRecords(ctx, repo)
		if err != nil {
			a.warn(err.Error())
		}
		stored = append(append(counts, stored...), repo.StateDir()+" (private records, sessions, cache and log)")
	}
	if len(stored) == 0 {
		return false, nil
	}
	if !a.agrees("This deletes, for good:\n  " + strings.Join(stored, "\n  ") + "\nDelete all of it?") {
		return false, errors.New("not confirmed; nothing was changed")
	}
	return true, nil
}

func countRecords(ctx context.Context, repo *gitstore.Repo) (counts []string, err error) {
	ix, err := index.Open(ctx, repo)
	if err != nil {
		return nil, err
	}
	for _, kind := range gitstore.Kinds() {
		n, countErr := ix.Count(ctx, index.Query{Kinds: []gitstore.Kind{kind}, Anywhere: true})
		if err = errors.Join(err, countErr); n > 0 {
			counts = append(counts, plain.Count(n, string(kind)+" record"))
		}
	}
	return counts, errors.Join(err, ix.Close())
}
