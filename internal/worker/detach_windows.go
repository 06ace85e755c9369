package worker

import "syscall"

func detached() *syscall.SysProcAttr {
	const detachedProcess, belowNormalPriority = 0x8, 0x4000
	return &syscall.SysProcAttr{CreationFlags: detachedProcess | belowNormalPriority | syscall.CREATE_NEW_PROCESS_GROUP}
}

// lowerPriority has nothing to do, since the process starts with a low one.
func lowerPriority(int) {}
