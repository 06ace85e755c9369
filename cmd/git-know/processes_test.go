package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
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

	trace := filepath.Join(s.Root, "trace")
	s.Write(trace, "")
	hook := s.HookCommand(scratch.Event{Name: "UserPromptSubmit", Prompt: "And are those amounts cents?"})
	hook.Env = append(hook.Env, "GIT_TRACE="+trace)
	s.Output(hook)
	lines, err := os.ReadFile(trace)
	s.Check(err)
	return regexp.MustCompile(`built-in: git .*`).FindAllString(string(lines), -1)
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
