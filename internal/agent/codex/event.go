package codex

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
	Transcript string `json:"transcript_path"` // in a subagent, mostly its own
	Cwd        string `json:"cwd"`
	Workspace  string `json:"workspace_cwd"` // only if a call has left it

	Source      string `json:"source"`
	Prompt      string `json:"prompt"`
	LastMessage string `json:"last_assistant_message"`

	CallID   string          `json:"tool_use_id"`
	OuterID  string          `json:"parent_tool_use_id"` // of the command that gave a patch through the shell
	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`
	IsRemote bool            `json:"tool_target_is_remote"`
}

func decode(in agent.Input) (agent.Event, error) {
	var p payload
	err := jsonl.Unmarshal(in.Payload, &p)
	e := agent.Event{
		Name: p.Name, Session: p.Session, Sub: p.AgentID, SubType: p.AgentType,
		Dir: p.Cwd, Project: p.Workspace, Transcript: p.Transcript, Payload: in.Payload,
		Unannounced: p.AgentID != "",
	}
	if p.IsRemote { // its paths are not this machine's
		return e, err
	}
	switch p.Name {
	case "SessionStart":
		e.Kind = agent.Start
		e.Source = sourceOf(p.Source)
		if e.Source == agent.Compacted {
			e.Text = lastSummary(p.Transcript)
		}
		e.Sealed = !headerOf(p.Transcript).summarisesItself() || (e.Source == agent.Compacted && e.Text == "")
	case "UserPromptSubmit":
		e.Kind = agent.Prompt
		if p.AgentID == "" { // a subagent's prompts are its parent's words
			e.Text = usersWords(p.Prompt)
		}
		if e.Text == approval {
			e.Call = approvedPlan(jsonl.Backwards(p.Transcript))
			e.Call.Time = time.Now()
		}
	case "PreToolUse":
		e.Kind = agent.BeforeTool
		e.Call = p.call()
	case "PostToolUse":
		e.Sealed = true // a subagent's briefing may come here, and its summary is not read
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
	case "PreCompact":
		e.Kind = agent.MayCompact
		e.Certain = true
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

// finishedCall prefers the transcript's account. Only that has a command's exit status
// and directory, and all of a patch that is too long for a hook's input.
func (p payload) finishedCall() agent.Call {
	call := p.call()
	if call.Tool == agent.Shell || call.Changes() {
		if written, found := lastCall(p.Transcript, p.CallID, p.OuterID); found {
			written.Time = time.Now()
			return written
		}
	}
	call.Time = time.Now()
	response := jsonl.Fields[string](p.Response)
	switch call.Tool {
	case agent.Shell:
		call.Output = response
		return call // with its outcome unknown
	case agent.Ask:
		call.Answers = answers(p.Input, response)
	}
	call.Outcome = agent.Succeeded // no other call that fails has this event
	return call
}

// machineOpenings start the text that the client, and not the user, puts in the user's turn.
var machineOpenings = []string{"<hook_prompt", "<subagent_notification>", "<turn_aborted>", "<environment_context>", "<user_shell_command>"}

// usersWords returns the part of a prompt that a person wrote, which may be nothing.
func usersWords(prompt string) string {
	// An editor puts the open files and the selection, under headings, before this one.
	const request = "\n## My request for Codex:"
	prompt = strings.TrimSpace(prompt)
	if at := strings.LastIndex(prompt, request); at >= 0 && strings.HasPrefix(prompt, "# ") {
		return strings.TrimSpace(prompt[at+len(request):])
	}
	for _, opening := range machineOpenings {
		if strings.HasPrefix(prompt, opening) {
			return ""
		}
	}
	return prompt
}
