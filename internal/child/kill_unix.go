//go:build unix

package child

import (
	"os/exec"
	"syscall"
)

// KillAsGroup makes the end of a command's context end whatever it has started, too.
func KillAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
