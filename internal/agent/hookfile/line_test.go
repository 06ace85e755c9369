package hookfile

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

var awkwardNames = []string{"plain", "Jo Ann", "O'Brien (x86) & co", "José; #1", "$home `x`"}

func TestLinesAreRecognisedAndUndone(t *testing.T) {
	for _, system := range []string{"linux", "windows"} {
		for _, name := range awkwardNames {
			want := "C:/Users/" + name + "/git-know.exe"
			line := lineFor(system, want, []string{"--agent", "codex"})
			if program, runs := programOf(line); program != want || runs || !ourLine().MatchString(line) {
				t.Errorf("%s gives the program %q (runs: %v, ours: %v)", line, program, runs, ourLine().MatchString(line))
			}
		}
	}
	for line, want := range map[string]string{
		lineFor("windows", "C:/Jo Ann/git-know.exe", nil):  `C:/"Jo Ann/git-know.exe" hook ; exit 0`,
		lineFor("windows", "//host/a b/git-know.exe", nil): `/"/host/a b/git-know.exe" hook ; exit 0`,
	} {
		if line != want {
			t.Errorf("the line is %s, want %s", line, want)
		}
	}
	for _, rewritten := range []string{`"$HOME/bin/git-know" hook || true`, `~/bin/git-know hook || true`, `git know hook ; exit 0`} {
		if _, runs := programOf(rewritten); !runs || !ourLine().MatchString(rewritten) {
			t.Errorf("%s should be ours, and be taken to work", rewritten)
		}
	}
}

// A script stands in for the program, so that the line for Windows can be tried anywhere else, in the shells that are there.
func TestTheWindowsLineInEachShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("TestPortable in cmd/git-know runs the real program there")
	}
	for _, shell := range []string{"sh", "bash", "pwsh"} {
		if _, err := exec.LookPath(shell); err != nil {
			t.Logf("there is no %s", shell)
			continue
		}
		home := t.TempDir()
		run := func(program string) (string, error) {
			cmd := exec.Command(shell, "-c", lineFor("windows", program, []string{"--agent", "x"}))
			cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "POWERSHELL_TELEMETRY_OPTOUT=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"}
			cmd.Stdin = strings.NewReader("event\n")
			out, err := cmd.Output()
			return string(out), err
		}
		for _, name := range awkwardNames {
			program := filepath.Join(home, name)
			if err := os.WriteFile(program, []byte("#!/bin/sh\nread -r input; echo \"$* $input\"; exit 2\n"), 0o700); err != nil {
				t.Fatal(err)
			}
			if out, err := run(program); err != nil || out != "hook --agent x event\n" {
				t.Errorf("%s, %s: %q, %v", shell, name, out, err)
			}
		}
		if out, err := run(filepath.Join(home, "gone away")); err != nil || out != "" {
			t.Errorf("%s, with no program: %q, %v", shell, out, err)
		}
	}
}
