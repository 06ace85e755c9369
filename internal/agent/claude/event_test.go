package claude

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/internal/agent"
)

func noEnv(string) string { return "" }

func TestDecode(t *testing.T) {
	for payload, want := range map[string]agent.Event{
		`"SessionStart", "source": "startup"`: {Kind: agent.Start},
		`"SessionStart", "source": "clear"`:   {Kind: agent.Start},
		`"SessionStart", "source": "resume"`:  {Kind: agent.Start, Source: agent.Resumed},
		`"SessionStart", "source": "compact", "session_id": "s", "agent_id": "a", "cwd": 7`: {
			Kind: agent.Start, Source: agent.Compacted, Session: "s", Sub: "a"},
		`"UserPromptSubmit", "prompt": " use tabs\n"`:                                      {Kind: agent.Prompt, Text: "use tabs"},
		`"UserPromptSubmit", "prompt": "<ide_opened_file>a</ide_opened_file> fix <b>"`:     {Kind: agent.Prompt, Text: "fix <b>"},
		`"UserPromptSubmit", "prompt": "<task-notification>x</task-notification> Read it"`: {Kind: agent.Prompt},
		`"UserPromptSubmit", "prompt": "[Request interrupted by user]"`:                    {Kind: agent.Prompt},
		`"UserPromptSubmit", "prompt": "<system-reminder"`:                                 {Kind: agent.Prompt},
		`"SubagentStop", "agent_type": "Plan", "last_assistant_message": "Done"`:           {Kind: agent.SubagentStop, SubType: "Plan", Text: "Done"},
		`"SubagentStop", "last_assistant_message": "a <summary>b</summary> c"`:             {Kind: agent.Summarised, Text: "b c", Certain: true},
		`"SubagentStop", "last_assistant_message": "b"`:                                    {Kind: agent.Summarised, Text: "b"},
		`"PreCompact", "context_window": {"context_window_size": 9}`:                       {Kind: agent.MayCompact, Window: 9},
		`"SomethingNew"`: {},
	} {
		got, err := decode(agent.Input{Payload: []byte(`{"hook_event_name": ` + payload + `}`), Getenv: noEnv})
		want.Name, want.Payload = got.Name, got.Payload
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", payload, got, err)
		}
	}
	for _, payload := range []string{"", "[]", `{"hook_event_name": `} {
		if _, err := decode(agent.Input{Payload: []byte(payload), Getenv: noEnv}); err == nil {
			t.Errorf("%q passed for an event", payload)
		}
	}
}

func TestCalls(t *testing.T) {
	for _, c := range []struct {
		tool, input, rest string
		want              agent.Call
	}{
		{"Read", `{"file_path": "a.go"}`, "", agent.Call{Tool: agent.Read, Paths: []string{"a.go"}}},
		{"NotebookEdit", `{"notebook_path": "a.ipynb"}`, "", agent.Call{Tool: agent.Edit, Paths: []string{"a.ipynb"}}},
		{"MultiEdit", `{"edits": [{"old_string": "a", "new_string": "b"}, {"new_string": "c"}]}`, "",
			agent.Call{Tool: agent.Edit, Removed: "a", Added: "b\nc"}},
		{"Write", `7`, "", agent.Call{Tool: agent.Write}},
		{"Bash", `{"command": "ls"}`, `"tool_response": {"stdout": "a", "stderr": "b"}, "duration_ms": 2,`,
			agent.Call{Tool: agent.Shell, Command: "ls", Output: "a\nb", Took: 2 * time.Millisecond}},
		{"TodoWrite", `{"todos": [{"content": "x", "status": "pending"}]}`, "",
			agent.Call{Tool: agent.SetTodos, Todos: []agent.Todo{{Text: "x", Status: "pending"}}}},
		{"TaskCreate", `{"subject": "x"}`, `"tool_response": {"task": {"id": 4}},`,
			agent.Call{Tool: agent.ChangeTodo, Todos: []agent.Todo{{ID: "4", Text: "x", Status: "pending"}}}},
		{"TaskUpdate", `{"taskId": "4", "status": "completed"}`, "",
			agent.Call{Tool: agent.ChangeTodo, Todos: []agent.Todo{{ID: "4", Status: "completed"}}}},
		{"AskUserQuestion", `{"questions": [{"question": "Q", "options": [{"label": "A", "description": "D"}]}, {"question": "R"}]}`,
			`"tool_response": {"answers": {"Q": "A"}},`, agent.Call{Tool: agent.Ask, Answers: []agent.Answer{{Question: "Q", Text: "A", Option: "D"}}}},
		{"ExitPlanMode", `{}`, `"tool_response": {"plan": "# P\n", "filePath": "p.md"},`,
			agent.Call{Tool: agent.Propose, Plan: "# P", Paths: []string{"p.md"}}},
		{"Task", `{"prompt": "go", "subagent_type": "Plan", "team_name": "t"}`, "",
			agent.Call{Tool: agent.Delegate, Assignment: agent.Assignment{Prompt: "go", Type: "Plan", Teammate: true}}},
		{"mcp__x__y", `{"command": "ls"}`, "", agent.Call{}},
	} {
		e, err := decode(agent.Input{Payload: []byte(`{` + c.rest + `"hook_event_name": "PostToolUse", "tool_name": "` + c.tool + `", "tool_input": ` + c.input + `}`), Getenv: noEnv})
		c.want.Name, c.want.Time, c.want.Outcome = c.tool, e.Call.Time, agent.Succeeded
		if err != nil || !reflect.DeepEqual(e.Call, c.want) {
			t.Errorf("%s: got %+v, %v", c.tool, e.Call, err)
		}
	}
}

func TestOutcomes(t *testing.T) {
	for payload, want := range map[string]agent.Outcome{
		`"PreToolUse"`:         agent.Unknown,
		`"PostToolUse"`:        agent.Succeeded,
		`"PostToolUseFailure"`: agent.Failed,
		`"PostToolUseFailure", "is_interrupt": true`:                agent.Interrupted,
		`"PostToolUse", "tool_response": {"interrupted": true}`:     agent.Unknown,
		`"PostToolUse", "tool_response": {"backgroundTaskId": "b"}`: agent.Unknown,
		`"PostToolUse", "tool_input": {"run_in_background": true}`:  agent.Unknown,
	} {
		if e, _ := decode(agent.Input{Payload: []byte(`{"tool_name": "Bash", "hook_event_name": ` + payload + `}`), Getenv: noEnv}); e.Call.Outcome != want {
			t.Errorf("%s: got %v, want %v", payload, e.Call.Outcome, want)
		}
	}
}

func TestAReplyThatFitsItsRoomIsJSONWithinTheLimit(t *testing.T) {
	e := agent.Event{Kind: agent.AfterTool, Name: "PostToolUseFailure"}
	r := room(e)
	for _, unit := range []string{"a", "\n", `"`, "😀", "\x01", "\u2028", "<"} {
		for _, refuse := range []bool{false, true} {
			out := encode(e, agent.Reply{Text: strings.Repeat(unit, r.Size/r.Cost(unit)), Refuse: refuse})
			if !json.Valid(out) || length(string(out)) >= outputLimit || strings.Contains(string(out), `"deny"`) != refuse {
				t.Errorf("%q: got %d units: %.150s", unit, length(string(out)), out)
			}
		}
	}
}

func TestOnlyAStartCanCarryPlainText(t *testing.T) {
	text := strings.Repeat("a\n", 4500)
	start := agent.Event{Kind: agent.Start, Name: "SessionStart"}
	if !room(start).FitsAlone(text) || string(encode(start, agent.Reply{Text: text})) != text {
		t.Error("a text whose escapes are over the limit is not sent as it is")
	}
	if room(agent.Event{Kind: agent.AfterTool}).FitsAlone != nil {
		t.Error("plain text after a tool call does not reach the model")
	}
}

func TestShell(t *testing.T) {
	for variables, isAgent := range map[string]bool{
		"":                                    false,
		"CLAUDECODE=1":                        true,
		"CLAUDECODE=1 CLAUDE_CODE_SSE_PORT=7": false,
		"CLAUDECODE=1 TERM_PROGRAM=vscode":    false,
		"CLAUDECODE=1 TERMINAL_EMULATOR=JetBrains-JediTerm":            false,
		"CLAUDECODE=1 TERM_PROGRAM=vscode CLAUDE_CODE_SESSION_ID=s":    true,
		"CLAUDECODE=1 TERM_PROGRAM=vscode CLAUDE_CODE_CHILD_SESSION=1": true,
		"CLAUDECODE=1 TERM_PROGRAM=vscode CLAUDE_CODE_ENTRYPOINT=cli":  true,
	} {
		env := map[string]string{}
		for entry := range strings.FieldsSeq(variables) {
			name, value, _ := strings.Cut(entry, "=")
			env[name] = value
		}
		if session, ok := inShell(func(name string) string { return env[name] }); ok != isAgent || session != env["CLAUDE_CODE_SESSION_ID"] {
			t.Errorf("%s: got %q, %v", variables, session, ok)
		}
	}
}

func TestEveryHookedEventIsDecoded(t *testing.T) {
	for _, event := range hookedEvents {
		e, err := decode(agent.Input{Payload: []byte(`{"hook_event_name": "` + event.Name + `"}`), Getenv: noEnv})
		if err != nil || e.Kind == "" {
			t.Errorf("%s is hooked, but of no use (%v)", event.Name, err)
		}
	}
}
