//go:build !unix

package ways

import "os/exec"

func killAsGroup(*exec.Cmd) {}
