package copilot

// The client runs the hooks of a project's .claude/settings files beside its own, and
// both the user's and the project's of its own. Only one of them may handle an event.

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
	"github.com/git-know/git-know/internal/safefile"
)

const projectVariable = "COPILOT_PROJECT_DIR"

// borrows needs more than the marker, which a Claude Code that was started in the client's shell has too.
func borrows(in agent.Input) bool {
	type fields struct {
		Timestamp      string
		PermissionMode string `json:"permission_mode"`
	}
	if in.Getenv(marker) == "" {
		return false
	}
	p := jsonl.Fields[fields](in.Payload)
	return p.Timestamp != "" && p.PermissionMode == ""
}

// isSuperseded reports whether another of our hooks gets the same event. The user's come
// first, because they run in any folder, then the project's, and then Claude Code's.
func isSuperseded(in agent.Input, project string) bool {
	isBorrowed := in.Event == ""
	if !isBorrowed && in.Getenv(scopeVariable) != string(agent.Local) {
		return false
	}
	if dir, err := userDir(); err == nil && safefile.Stat(filepath.Join(dir, userHooks)).Exists() {
		return true
	}
	return isBorrowed && safefile.Stat(filepath.Join(project, localHooks)).Exists()
}

// readBorrowed reads what Claude Code's hooks are sent: its names, around this client's values.
func readBorrowed(data []byte) (event string, p payload, err error) {
	var b struct {
		Event      string `json:"hook_event_name"`
		Session    string `json:"session_id"`
		AgentID    string `json:"agent_id"`
		AgentType  string `json:"agent_type"`
		Parent     string `json:"parent_agent_id"`
		Transcript string `json:"transcript_path"`

		Cwd, Source, Prompt, Response, Error string
		LastMessage                          string `json:"last_assistant_message"`

		Tool   string          `json:"tool_name"`
		Input  json.RawMessage `json:"tool_input"`
		Result struct {
			Type string `json:"result_type"`
			Text string `json:"text_result_for_llm"`
		} `json:"tool_result"`
	}
	err = jsonl.Unmarshal(data, &b)
	p = payload{
		SessionID: b.Session, AgentID: b.AgentID, AgentType: b.AgentType, ParentAgentID: b.Parent,
		Cwd: b.Cwd, TranscriptPath: b.Transcript,
		Source: b.Source, Prompt: b.Prompt, Response: cmp.Or(b.Response, b.LastMessage),
		ToolName: b.Tool, ToolArgs: b.Input, Error: b.Error,
	}
	p.ToolResult.ResultType = b.Result.Type
	p.ToolResult.TextResultForLlm = b.Result.Text
	return ownEvent(b.Event), p, err
}

func ownEvent(borrowed string) string {
	switch borrowed {
	case "":
		return ""
	case "UserPromptSubmit":
		return "userPromptSubmitted"
	case "Stop":
		return "agentStop"
	}
	return strings.ToLower(borrowed[:1]) + borrowed[1:]
}
