package app

import (
	"context"
	"fmt"
	"io"

	"github.com/git-know/git-know/internal/child"
)

// runEditor runs git's editor on a file, and waits for it.
func (a *App) runEditor(ctx context.Context, path string, stdin io.Reader, stdout, stderr io.Writer) error {
	editor, err := a.Repo.Editor(ctx)
	if err != nil {
		return err
	}
	// As in git, the setting is a shell command.
	cmd, err := child.Shell(ctx, editor, path)
	if err != nil {
		return fmt.Errorf("starting the editor: %w; name a program with `git config core.editor PROGRAM`", err)
	}
	cmd.Stdin = stdin
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor (%s) failed: %w", editor, err)
	}
	return nil
}
