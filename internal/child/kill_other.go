//go:build !unix

package child

import "os/exec"

// KillAsGroup does nothing where there are no process groups, so only the command itself is ended.
func KillAsGroup(*exec.Cmd) {}
