package codex

import (
	"fmt"
	"os"
	"path/filepath"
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

func outline(t *testing.T, cursor *agent.Cursor) (lines []string) {
	t.Helper()
	for e, err := range readTranscript(t.Context(), cursor, agent.Wanted{Replies: true}) {
		switch {
		case err != nil:
			t.Fatal(err)
		case e.Message != nil:
			lines = append(lines, fmt.Sprintf("user %s after %q", e.Message.Text, e.Message.Before()))
		case e.Call != nil:
			lines = append(lines, fmt.Sprint("call ", e.Call.Tool, e.Call.Outcome, e.Call.Paths, e.Call.Command, e.Call.Plan))
		default:
			lines = append(lines, e.Reply+e.Summary)
		}
	}
	return lines
}

func TestAnApprovedPlanFollowsItsApproval(t *testing.T) {
	got := outline(t, &agent.Cursor{Path: recorded + "plan.jsonl"})
	want := []string{`user Implement the plan. after "So:"`, fmt.Sprint("call ", agent.Propose, agent.Succeeded, []string{}, "# Plan\nUse SQLite."), "ok"}
	if !slices.Equal(got[len(got)-len(want):], want) {
		t.Errorf("got %q", got)
	}
}

func TestReadingInPiecesGivesTheSame(t *testing.T) {
	for _, name := range []string{"session.jsonl", "plan.jsonl", "compactions.jsonl", "version-0.98.jsonl"} {
		whole := outline(t, &agent.Cursor{Path: recorded + name})
		data := read(t, name)
		cursor := &agent.Cursor{Path: filepath.Join(t.TempDir(), name)}
		var pieces []string
		for size := 0; size < len(data); {
			size = min(size+333, len(data))
			if err := os.WriteFile(cursor.Path, data[:size], 0o600); err != nil {
				t.Fatal(err)
			}
			pieces = append(pieces, outline(t, cursor)...)
		}
		if len(whole) < 5 || !slices.Equal(pieces, whole) || cursor.Unread > 0 {
			t.Errorf("%s: got %q, want %q", name, pieces, whole)
		}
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

func FuzzDecode(f *testing.F) {
	f.Add(read(f, "PostToolUse.apply_patch.several-files.json"))
	f.Add(read(f, "PostToolUse.update_plan.json"))
	f.Fuzz(func(t *testing.T, payload []byte) {
		if e, _ := decode(agent.Input{Payload: payload}); slices.Contains(e.Call.Paths, "") {
			t.Errorf("got %+v", e.Call)
		}
	})
}

func FuzzTranscript(f *testing.F) {
	f.Add(read(f, "subagent.jsonl"))
	f.Add(read(f, "version-0.98.jsonl"))
	f.Fuzz(func(t *testing.T, data []byte) {
		cursor := &agent.Cursor{Path: filepath.Join(t.TempDir(), "rollout.jsonl")}
		if err := os.WriteFile(cursor.Path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if outline(t, cursor); cursor.Offset > int64(len(data)) {
			t.Errorf("read %d bytes of %d", cursor.Offset, len(data))
		}
	})
}
