package codex

import (
	"os"
	"slices"
	"testing"

	"github.com/git-know/git-know/internal/agent"
)

const recorded = "../../../cmd/git-know/testdata/codex/"

func read(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(recorded + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestRecordedEvents(t *testing.T) {
	for name, holds := range map[string]func(agent.Event) bool{
		"SessionStart.clear":   func(e agent.Event) bool { return e.Kind == agent.Start && e.Source == agent.Fresh },
		"SessionStart.compact": func(e agent.Event) bool { return e.Kind == agent.Start && e.Source == agent.Compacted },
		"UserPromptSubmit":     func(e agent.Event) bool { return e.Kind == agent.Prompt && e.Text == "create a.txt" },
		"PreCompact.auto":      func(e agent.Event) bool { return e.Kind == agent.MayCompact && !e.Unannounced },
		"PostCompact.auto":     func(e agent.Event) bool { return e.Kind == "" },
		"PreModelRequest":      func(e agent.Event) bool { return e.Kind == "" },
		"SubagentStop":         func(e agent.Event) bool { return e.Kind == agent.SubagentStop && e.Text == "README.md" },
		"PreToolUse.apply_patch": func(e agent.Event) bool {
			return e.Kind == agent.BeforeTool && e.Call.Changes() && e.Call.Outcome == agent.Unknown
		},
		"PostToolUse.apply_patch.several-files": func(e agent.Event) bool {
			return slices.Equal(e.Call.Paths, []string{"a.txt", "b.txt", "c.txt", "sub/x"}) && e.Call.Outcome == agent.Succeeded
		},
		// Without its transcript, a command that failed must not pass for one that succeeded.
		"PostToolUse.Bash.exit3":              func(e agent.Event) bool { return e.Call.Outcome == agent.Unknown && e.Call.Output == "boom\n" },
		"PostToolUse.Bash.subagent":           func(e agent.Event) bool { return e.Sub != "" && e.Sub != e.Session && e.Unannounced },
		"PostToolUse.update_plan":             func(e agent.Event) bool { return len(e.Call.Todos) == 1 && e.Call.Todos[0].Text == "Write tests" },
		"PostToolUse.mcp__know__record":       func(e agent.Event) bool { return e.Call.Name == "mcp__know__record" && e.Call.Tool == agent.Other },
		"PreToolUse.collaborationspawn_agent": func(e agent.Event) bool { return e.Call.Assignment.Prompt == "list the files" },
	} {
		if e, err := decode(agent.Input{Payload: read(t, name+".json")}); err != nil || !holds(e) {
			e.Payload = nil
			t.Errorf("%s: got %+v, %v", name, e, err)
		}
	}
}

func TestAnswers(t *testing.T) {
	const payload = `{"hook_event_name":"PostToolUse","tool_name":"request_user_input","tool_input":{"questions":[
		{"id":"store","question":"Which store?","options":[{"label":"SQLite","description":"One file"}]},{"id":"other","question":"And?"}]},
		"tool_response":"{\"answers\":{\"store\":{\"answers\":[\"SQLite\"]}}}"}`
	e, _ := decode(agent.Input{Payload: []byte(payload)})
	if want := []agent.Answer{{Question: "Which store?", Text: "SQLite", Option: "One file"}}; !slices.Equal(e.Call.Answers, want) {
		t.Errorf("got %+v", e.Call.Answers)
	}
}

func TestTheEndOfATranscript(t *testing.T) {
	path := recorded + "compactions.jsonl"
	if got := usage(path, false, 0); got != (agent.Usage{Tokens: 20020, Window: 258400}) {
		t.Errorf("the usage is %+v", got)
	}
	if got := lastSummary(path); got != "MOCK-SUMMARY" {
		t.Errorf("the summary is %q", got)
	}
}
