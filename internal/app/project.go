package app

import (
	"context"
	"fmt"
	"io"
	"os/exec"

	"github.com/git-know/git-know/internal/memory"
)

// Update changes the project's context, and the rule files with it.
func (a *App) Update(ctx context.Context, u memory.Update) error {
	if err := a.Memory.Update(ctx, u); err != nil {
		return err
	}
	a.warnOf(RefreshRules(ctx, a.Memory))
	return nil
}

// Edit runs git's editor on .context.yaml, and records what was changed in it.
func (a *App) Edit(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) error {
	editor, err := a.Repo.Editor(ctx)
	if err != nil {
		return err
	}
	// As in git, the setting is a shell command.
	cmd := exec.CommandContext(ctx, "sh", "-c", editor+` "$@"`, editor, a.ViewPath())
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor (%s) failed: %w; the next command takes in whatever it saved", editor, err)
	}
	if err := a.Index.CatchUp(ctx); err != nil { // agents may have written meanwhile
		return err
	}
	if err := a.SyncViewAs(ctx, a.Actor.Origin); err != nil {
		return err
	}
	a.warnOf(RefreshRules(ctx, a.Memory))
	return nil
}
