package claude

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
)

// A payload is the input of a hook.
type payload struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	AgentID    string `json:"agent_id"`
	AgentType  string `json:"agent_type"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`

	Source      string `json:"source"`
	Prompt      string `json:"prompt"`
	LastMessage string `json:"last_assistant_message"`

	CallID      string          `json:"tool_use_id"`
	Tool        string          `json:"tool_name"`
	Input       json.RawMessage `json:"tool_input"`
	Response    json.RawMessage `json:"tool_response"`
	Error       string          `json:"error"`
	Interrupted bool            `json:"is_interrupt"`
	DurationMS  float64         `json:"duration_ms"`

	Window struct {
		Size int `json:"context_window_size"`
	} `json:"context_window"`
}

func decode(in agent.Input) (agent.Event, error) {
	var p payload
	err := jsonl.Unmarshal(in.Payload, &p)
	e := agent.Event{
		Name: p.Name, Session: p.Session, Sub: p.AgentID, SubType: p.AgentType,
		Dir: p.Cwd, Project: in.Getenv("CLAUDE_PROJECT_DIR"), Transcript: p.Transcript,
		Window: p.Window.Size, Payload: in.Payload,
	}
	switch p.Name {
	case "SessionStart":
		e.Kind = agent.Start
		e.Source = sourceOf(p.Source)
	case "UserPromptSubmit":
		e.Kind = agent.Prompt
		e.Text = usersWords(p.Prompt)
	case "PreToolUse":
		e.Kind = agent.BeforeTool
		e.Call = p.call()
	case "PostToolUse", "PostToolUseFailure":
		e.Kind = agent.AfterTool
		e.Call = p.finishedCall()
	case "Stop":
		e.Kind = agent.TurnEnd
		e.Text = p.LastMessage
	case "SubagentStart":
		e.Kind = agent.SubagentStart
	case "SubagentStop":
		e.Kind = agent.SubagentStop
		e.Text = p.LastMessage
		if p.AgentType == "" { // only the summariser has no type
			e.Kind = agent.Summarised
			e.Text, e.Certain = summaryIn(p.LastMessage)
		}
	case "PreCompact":
		e.Kind = agent.MayCompact
	case "SessionEnd":
		e.Kind = agent.End
	}
	return e, err
}

func sourceOf(source string) agent.Source {
	switch source {
	case "resume":
		return agent.Resumed
	case "compact":
		return agent.Compacted
	}
	return agent.Fresh
}

func (p payload) call() agent.Call {
	call := callOf(p.Tool, p.Input)
	call.ID = p.CallID
	call.Dir = p.Cwd
	return call
}

func (p payload) finishedCall() agent.Call {
	call := p.call()
	call.Time = time.Now()
	call.Took = time.Duration(p.DurationMS * float64(time.Millisecond))
	switch {
	case p.Interrupted:
		call.Outcome = agent.Interrupted
	case p.Name == "PostToolUseFailure":
		addFailure(&call, p.Error)
	default:
		addResponse(&call, p.Input, p.Response)
	}
	return call
}

// summaryIn returns the part of the summariser's reply that is not its scratch work.
// That includes what follows the closing tag, where a model may put what we asked for.
func summaryIn(reply string) (summary string, tagged bool) {
	if _, rest, found := strings.Cut(reply, "</analysis>"); found && strings.Contains(rest, "<summary>") {
		reply = rest
	}
	_, rest, tagged := strings.Cut(reply, "<summary>")
	if !tagged {
		return reply, false
	}
	if end := strings.LastIndex(rest, "</summary>"); end >= 0 {
		rest = rest[:end] + rest[end+len("</summary>"):]
	}
	return rest, true
}
