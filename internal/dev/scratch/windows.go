package scratch

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// On Windows a link needs a privilege, and git runs only from its own directory.
const onWindows = runtime.GOOS == "windows"

// windowsEnv returns the variables that Windows needs beside the others. Its PATH has only git and the system's programs.
func (w *World) windowsEnv() []string {
	git, err := exec.LookPath("git")
	w.Check(err)
	system := filepath.Join(os.Getenv("SystemRoot"), "System32")
	return []string{
		"PATH=" + strings.Join([]string{w.Bin, filepath.Dir(git), system}, ";"), "PATHEXT=.COM;.EXE;.BAT;.CMD",
		"USERPROFILE=" + w.Home, "SystemRoot=" + os.Getenv("SystemRoot"), "TEMP=" + w.Root, "TMP=" + w.Root,
	}
}

// copyProgram stands in for a link.
func (w *World) copyProgram(name, program string) {
	data, err := os.ReadFile(program)
	w.Check(err)
	w.Check(os.WriteFile(filepath.Join(w.Bin, name+".exe"), data, 0o755))
}
