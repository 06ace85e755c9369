package main

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/plain"
)

func (a *cli) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Write all records, private ones too, to one file",
		Long: "Write the shared and the private store as a git bundle, which is not encrypted. It replaces an earlier backup.\n" +
			"`git know import FILE` merges it into any clone of this project.",
		Example: "  git know backup ~/backups/billing.bundle",
		Args:    cobra.ExactArgs(1),
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, args []string) error {
			done, err := m.Backup(ctx, args[0])
			if err != nil {
				return err
			}
			if isInWorkTree(m, done.File) {
				a.warn("the backup is inside this clone, and has your private records; move it elsewhere, and do not commit it")
			}
			return emit(a, done, func() {
				a.printf("Wrote %d shared and %s to %s.\n", done.Shared, plain.Count(done.Private, "private record"), done.File)
			})
		}),
	}
}

func isInWorkTree(m *app.App, path string) bool {
	abs, err := filepath.Abs(path)
	_, inside := m.Repo.Rel(abs)
	return err == nil && inside
}
