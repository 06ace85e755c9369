//go:build unix

package child

import (
	"context"
	"os/exec"
	"syscall"
)

// Command is exec.CommandContext. Only Windows needs more.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, name, args...)
}

// ShellPath finds sh or bash.
func ShellPath(name string) (string, error) { return exec.LookPath(name) }

// KillAsGroup makes the end of a command's context end whatever it has started, too.
func KillAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
