package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
)

// gitCommandsOfAPrompt returns the git commands that a prompt's hook starts when nothing has changed since the last one.
func gitCommandsOfAPrompt(s scratch.Session) []string {
	// What git says of a config file is cached only once the file has some age.
	for _, file := range []string{s.Path(".git/config"), filepath.Join(s.Home, ".gitconfig")} {
		s.Check(os.Chtimes(file, time.Time{}, time.Now().Add(-time.Hour)))
	}
	s.Start("startup")
	s.Prompt("How are amounts stored?")
	s.Settle()

	return gitCommandsOf(s.World, s.HookCommand(scratch.Event{Name: "UserPromptSubmit", Prompt: "And are those amounts cents?"}))
}

func gitCommandsOf(w *scratch.World, cmd *exec.Cmd) []string {
	trace := filepath.Join(w.Root, "trace")
	w.Write(trace, "")
	cmd.Env = append(cmd.Env, "GIT_TRACE="+trace)
	w.Output(cmd)
	lines, err := os.ReadFile(trace)
	w.Check(err)
	return regexp.MustCompile(`built-in: git .*`).FindAllString(string(lines), -1)
}

func TestRestingBranchesCostACommitNoProcess(t *testing.T) {
	w := newTeam(t).World
	addBranch := func(name string) {
		w.Git("checkout", "-q", "-b", name, "main")
		w.Know("decide", "Keep "+name+" apart")
		w.Git("commit", "-q", "--allow-empty", "-m", "Work on "+name)
		w.Git("checkout", "-q", "main")
		w.Git("commit", "-q", "--allow-empty", "-m", "Go on beside "+name)
		w.Git("update-ref", "refs/heads/"+name, w.Git("commit-tree", "-p", name, "-m", "More", name+"^{tree}")[:40])
	}
	afterACommit := func() []string {
		w.Know("log")
		w.Settle()
		w.Git("commit", "-q", "--allow-empty", "-m", "Go on")
		return gitCommandsOf(w, w.Command("git-know", "log"))
	}
	addBranch("first")
	one := afterACommit()
	for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
		addBranch(name)
	}
	many := afterACommit()
	if len(many) > len(one) || len(one) == 0 {
		t.Errorf("with one branch it started %q, and with seven %q", one, many)
	}
	if slices.ContainsFunc(many, regexp.MustCompile("batch-check").MatchString) {
		t.Errorf("it asked again which decisions have arrived: %q", many)
	}

	// One that moves in another work tree is at rest no longer.
	side := *w
	side.Repo = filepath.Join(w.Root, "side")
	w.Git("worktree", "add", "-q", side.Repo, "c")
	side.Write("c.go", "package c\n\nconst apart = true\n")
	side.Git("add", "c.go")
	side.Git("commit", "-q", "-m", "Finish c")
	if links := w.Know("log", "--kind", "link"); !strings.Contains(links, side.Git("rev-parse", "HEAD")[:7]) {
		t.Errorf("its new tip has no link:\n%s", links)
	}
}

func TestNamesInTheConfigCostAHookNoProcess(t *testing.T) {
	w := newTeam(t).World
	w.Know("decide", "Amounts stay in cents")
	if started := gitCommandsOfAPrompt(w.Session("plain")); len(started) > 0 {
		t.Fatalf("in a plain repository the hook started %q", started)
	}
	for i, change := range [][]string{
		{"checkout", "-q", "--track", "-b", "sha256-checksums", "origin/main"},
		{"checkout", "-q", "--track", "-b", "read-objectFormat-and-refStorage", "origin/main"},
		{"remote", "add", "reftable", "../reftable.git"},
		{"config", "core.hooksPath", "tools/sha256/hooks"},
	} {
		w.Git(change...)
		if started := gitCommandsOfAPrompt(w.Session(string(rune('a' + i)))); len(started) > 0 {
			t.Errorf("after git %q the hook started %q", change, started)
		}
	}

	// A repository that does need git shows that the trace would have told.
	sha256 := newTeam(t, "GIT_DEFAULT_HASH=sha256").World
	if started := gitCommandsOfAPrompt(sha256.Session("other")); !slices.ContainsFunc(started, regexp.MustCompile("rev-parse").MatchString) {
		t.Errorf("in a SHA-256 repository the hook started only %q", started)
	}
}
