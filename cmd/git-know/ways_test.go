package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/faillog"
)

// withWays returns a session in a repository with ways, given as name, front matter, body.
func withWays(t *testing.T, ways ...[3]string) scratch.Session {
	w := scratch.New(t, t.TempDir(), program(t))
	w.Know("init")
	for _, way := range ways {
		w.Write(".claude/ways/"+way[0]+"/way.md", "---\n"+way[1]+"\n---\n"+way[2]+"\n")
	}
	return w.Session("a")
}

func beforeBash(command string) scratch.Event {
	return scratch.Event{Name: "PreToolUse", Tool: "Bash", Input: scratch.Object("command", command)}
}

func TestParallelHooksGiveAWayOnce(t *testing.T) {
	s := withWays(t, [3]string{"git", "commands: ^git", "Say why."})
	outputs := make([]string, 8)
	var group sync.WaitGroup
	for i := range outputs {
		cmd := s.HookCommand(beforeBash("git commit"))
		group.Go(func() {
			out, err := cmd.Output()
			outputs[i] = fmt.Sprint(string(out), err)
		})
	}
	group.Wait()
	if all := strings.Join(outputs, "\n"); strings.Count(all, "Say why.") != 1 || strings.Count(all, "<nil>") != len(outputs) {
		t.Errorf("got %s", all)
	}
}

func TestWaysAreWholeAndWithinTheLimit(t *testing.T) {
	// Each of these characters counts twice: in JSON, or for the client.
	big := strings.Repeat(`"😀`, 1500)
	s := withWays(t, [3]string{"a", "commands: go", "A" + big + "A"}, [3]string{"b", "commands: go", "B" + big + "B"},
		[3]string{"c", "commands: go\nmacro: append", "Small."}, [3]string{"d", "commands: go", "# Endless\n" + big + big})
	s.Write(".claude/ways/c/macro.sh", `for i in {1..9000}; do printf '"'; done`)
	s.Know("ways", "trust")
	for _, want := range [][]string{{"A" + big + "A", "Small.\n\"\"\"", "# Endless\n", "`git know ways show d`"}, {"B" + big + "B"}} {
		out := s.Output(s.HookCommand(beforeBash("go")))
		if len(utf16.Encode([]rune(out))) >= 10000 || !json.Valid([]byte(out)) || strings.Count(out, "😀") != 1500 {
			t.Errorf("got %d characters: %.200s", len(utf16.Encode([]rune(out))), out)
		}
		for _, part := range want {
			if !strings.Contains(scratch.Context(out), part) {
				t.Errorf("%.40q is missing", part)
			}
		}
	}
}

func TestAGateNeverStopsTheRetry(t *testing.T) {
	s := withWays(t, [3]string{"git", "commands: ^git\ngate: true\nrefire: 0", "Say why."})
	for i, denied := range []bool{true, false, true, false} {
		s.Write(s.Transcript, fmt.Sprintf(`{"type":"assistant","message":{"usage":{"input_tokens":%d}}}`, 1000*(i+1)))
		if got := s.Hook(beforeBash("git commit")); strings.HasPrefix(got, "deny") != denied {
			t.Errorf("call %d got %q", i, got)
		}
	}
	// A gate that cannot remember must not close at all.
	s.Write(".git/know/sessions/b.ledger/in-the-way", "")
	if got := s.World.Session("b").Hook(beforeBash("git commit")); !strings.HasPrefix(got, "[way git]") {
		t.Errorf("got %q", got)
	}
}

func TestTheHookKeepsItsRunsAndItsLastText(t *testing.T) {
	s := withWays(t, [3]string{"git", "commands: ^git", "Say\twhy.\n\nAlways."})
	s.Adopt(t.Setenv)
	repo, err := gitstore.Find(t.Context(), s.Repo)
	s.Check(err)
	if _, found := faillog.LastInjection(repo); found || faillog.Runs(repo) != nil {
		t.Error("no hook has run yet")
	}
	began := time.Now()
	told := s.Hook(beforeBash("git commit"))
	s.Prompt("Hello.")
	s.Prompt("Hello again.")
	if last, found := faillog.LastInjection(repo); !found || told == "" || last.Text != told || last.Event != "PreToolUse" || last.Agent != "a" {
		t.Errorf("got %+v, want %q", last, told)
	}
	runs := faillog.Runs(repo)
	if len(runs) != 2 || runs[0].Event != "UserPromptSubmit" || runs[1].Time.Before(began) || runs[0].Took <= 0 || runs[0].Took > time.Since(began) {
		t.Errorf("got %+v", runs)
	}
}
