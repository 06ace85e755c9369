package child

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// Command is exec.CommandContext for a program that must open no window, and may be a batch file.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	// With no console of ours to share, Windows would open one. With one, the child may need it to ask for a password.
	if _, err := windows.GetConsoleCP(); err != nil {
		cmd.SysProcAttr.CreationFlags = windows.CREATE_NO_WINDOW
	}
	if cmd.Err == nil && IsBatch(cmd.Path) {
		cmd.SysProcAttr.CmdLine = batchLine(cmd.Path, args)
		cmd.Path = cmp.Or(os.Getenv("ComSpec"), systemProgram("cmd.exe"))
	}
	return cmd
}

// batchLine has outer quotes because cmd drops the first and the last of a line, which would otherwise be a path's.
func batchLine(program string, args []string) string {
	words := []string{`"` + program + `"`}
	for _, arg := range args {
		word := syscall.EscapeArg(arg)
		if word == arg && strings.ContainsAny(arg, BatchSpecials) {
			word = `"` + arg + `"`
		}
		words = append(words, word)
	}
	return `cmd.exe /d /s /c "` + strings.Join(words, " ") + `"`
}

// KillAsGroup makes the end of a command's context end whatever it has started, too.
func KillAsGroup(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		tree := Command(context.Background(), systemProgram("taskkill.exe"), "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid))
		if tree.Run() == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
}

func systemProgram(name string) string {
	dir, _ := windows.GetSystemDirectory() // without it, PATH is searched
	return filepath.Join(dir, name)
}

// ShellPath finds sh or bash. Git's own comes first: it is seldom on PATH, and the bash that is belongs to WSL.
func ShellPath(name string) (string, error) {
	if git, err := exec.LookPath("git"); err == nil {
		for _, top := range []string{"..", `..\..`, `..\..\..`} { // from cmd, mingw64\bin and mingw64\libexec\git-core
			if path, err := exec.LookPath(filepath.Join(filepath.Dir(git), top, "bin", name+".exe")); err == nil {
				return path, nil
			}
		}
	}
	return exec.LookPath(name)
}
