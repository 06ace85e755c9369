package app

import (
	"context"
	"fmt"
	"io"
	"os/exec"
)

// runEditor runs git's editor on a file, and waits for it.
func (a *App) runEditor(ctx context.Context, path string, stdin io.Reader, stdout, stderr io.Writer) error {
	editor, err := a.Repo.Editor(ctx)
	if err != nil {
		return err
	}
	// As in git, the setting is a shell command.
	cmd := exec.CommandContext(ctx, "sh", "-c", editor+` "$@"`, editor, path)
	cmd.Stdin = stdin
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor (%s) failed: %w", editor, err)
	}
	return nil
}
