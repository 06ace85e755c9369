//go:build unix

package worker

import "syscall"

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// lowerPriority keeps the worker from competing with a hook. It names the
// worker's process group, because on Linux a process's priority is one thread's.
func lowerPriority(pid int) {
	_ = syscall.Setpriority(syscall.PRIO_PGRP, pid, 10) // refused only if it is lower already
}
