//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// TestMain runs the tests again in a network namespace that has only loopback.
func TestMain(m *testing.M) {
	start := enterNamespace
	if os.Getenv("E2E_ISOLATED") != "" {
		start = raiseLoopback
	}
	if err := start(); err != nil {
		fmt.Fprintln(os.Stderr, "cannot isolate the client from the network:", err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// enterNamespace returns only if it fails.
func enterNamespace() error {
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env = []string{"E2E_ISOLATED=1"}
	for _, name := range []string{"E2E_PROGRAM", "E2E_CLIENTS", "PATH", "TMPDIR"} {
		cmd.Env = append(cmd.Env, name+"="+os.Getenv(name))
	}
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	err := cmd.Run()
	if cmd.ProcessState != nil {
		os.Exit(cmd.ProcessState.ExitCode())
	}
	return err
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	if err := errors.Join(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request), unix.Close(socket)); err != nil {
		return err
	}
	interfaces, err := net.Interfaces()
	for _, other := range interfaces {
		if other.Flags&net.FlagUp != 0 && other.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the interface %s is up", other.Name)
		}
	}
	return err
}
