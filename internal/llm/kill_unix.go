//go:build unix

package llm

import (
	"os/exec"
	"syscall"
)

// killAllOnCancel makes a timeout end the command's children too.
func killAllOnCancel(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
