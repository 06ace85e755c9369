package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/dev/scratch"
)

// inSandbox runs a command as an agent's shell does when .git is read-only there.
func inSandbox(t *testing.T, w *scratch.World, marker string, args ...string) (stdout, stderr string, err error) {
	mount, _ := exec.LookPath("mount")
	const script = `"$0" --bind .git .git && "$0" -o remount,bind,ro .git || exit 77; exec git know "$@"`
	cmd := exec.Command("unshare", append([]string{"--user", "--map-root-user", "--mount", "/bin/sh", "-c", script, mount}, args...)...)
	var out, errOut strings.Builder
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = w.Repo, append(w.Env, marker), &out, &errOut
	err = cmd.Run()
	if cmd.ProcessState.ExitCode() == 77 || cmd.ProcessState == nil || strings.HasPrefix(errOut.String(), "unshare:") {
		t.Skip("this needs unshare, and the right to mount in it")
	}
	return out.String(), errOut.String(), err
}

func TestASandboxStopsNoReading(t *testing.T) {
	t.Parallel()
	w := scratch.New(t, t.TempDir(), program(t))
	w.Know("init")
	w.Know("decide", "Amounts are cents", "--global")
	earlier := w.Session("earlier")
	earlier.Start("startup")
	earlier.Prompt("Round the invoices half to even")
	w.Git("checkout", "-q", "-b", "side")
	w.Git("commit", "-q", "--allow-empty", "-m", "Begin")
	w.Know("decide", "Dates are UTC")
	earlier.Prompt("Does the decision on UTC dates hold for exports?") // a hook leaves SQLite's journal in place
	w.Git("commit", "-q", "--allow-empty", "-m", "Use UTC")
	w.Git("checkout", "-q", "-") // no command has seen that commit, or this move

	for _, withCache := range []bool{true, false} {
		if !withCache {
			w.Check(os.RemoveAll(filepath.Join(w.Repo, ".git", "know", "cache")))
		}
		for command, want := range map[string]string{
			"show": "cents", "log": "cents", "search amounts": "cents", "query amounts": "cents",
			"restore": "cents", "restore --session earlier": "half to even", "sessions earlier": "half to even",
		} {
			stdout, stderr, err := inSandbox(t, w, "CODEX_SESSION_ID=later", strings.Fields(command)...)
			if err != nil || !strings.Contains(stdout, want) || strings.Contains(stderr, "warning") {
				t.Errorf("%s, with a cache %v: %v\n%s%s", command, withCache, err, stdout, stderr)
			}
			if command == "show" && strings.Contains(stdout, "UTC") {
				t.Errorf("another branch's decision is in force:\n%s", stdout)
			}
		}
	}
}

func TestARefusedWriteNamesTheSandbox(t *testing.T) {
	t.Parallel()
	w := scratch.New(t, t.TempDir(), program(t))
	w.Know("init")
	for marker, want := range map[string]string{
		"CODEX_SESSION_ID=s":       "Codex CLI's sandbox makes .git read-only; run the command by itself",
		"CLAUDE_CODE_SESSION_ID=s": "sandbox.excludedCommands",
		"KNOW_AGENT=other":         "git know mcp",
		"NOBODY=":                  "read-only file system",
	} {
		for _, command := range []string{"decide Never", "update --task Never"} {
			_, stderr, err := inSandbox(t, w, marker, strings.Fields(command)...)
			if err == nil || !strings.Contains(stderr, want) || strings.Count(stderr, "\n") != 1 {
				t.Errorf("%s %s: %v\n%s", marker, command, err, stderr)
			}
		}
	}
}
