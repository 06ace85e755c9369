package worker

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached gives the worker a console that has no window. With none at all, each git that it ran would open one.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.BELOW_NORMAL_PRIORITY_CLASS | windows.CREATE_NEW_PROCESS_GROUP}
}

// lowerPriority has nothing to do, since the process starts with a low one.
func lowerPriority(int) {}
