//go:build unix

package ways

import (
	"os/exec"
	"syscall"
)

// killAsGroup makes a timeout end whatever the script has started, too.
func killAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
