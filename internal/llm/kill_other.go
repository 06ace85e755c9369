//go:build !unix

package llm

import "os/exec"

// killAllOnCancel keeps the default, which ends only the command itself.
func killAllOnCancel(*exec.Cmd) {}
