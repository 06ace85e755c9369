package copilot

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
)

// A payload is the input of one of the client's own hooks.
type payload struct {
	SessionID, AgentID, AgentType, ParentAgentID string
	Cwd, TranscriptPath                          string

	Source, Prompt, Response string

	ToolName   string
	ToolArgs   json.RawMessage
	ToolInput  json.RawMessage // of a permission request
	ToolResult struct{ ResultType, TextResultForLlm string }
	Error      string
}

func decode(in agent.Input) (agent.Event, error) {
	event, p, err := read(in)
	e := agent.Event{Name: event, Dir: p.Cwd, Project: in.Getenv(projectVariable), Unannounced: true, Payload: in.Payload}
	if isSuperseded(in, cmp.Or(e.Project, e.Dir)) {
		return e, nil
	}
	e.Session, e.Sub, e.SubType = p.session(), p.AgentID, p.AgentType
	e.Transcript = cmp.Or(p.TranscriptPath, transcriptOf(e.Session))

	switch event {
	case "sessionStart":
		// The client loses this reply on resume. The reply to the prompt, which follows at once, stays.
		e.Kind, e.Mute = agent.Start, true
		if p.Source == "resume" {
			e.Source = agent.Resumed
		}
	case "userPromptSubmitted":
		e.Kind = agent.Prompt
		if e.Sub == "" { // a subagent's prompt is its parent's words
			e.Text = usersWords(p.Prompt)
		}
	case "preToolUse":
		e.Kind = agent.BeforeTool
		e.Call = p.call()
	case "permissionRequest":
		if p.ToolName == "bash" && needsNoAsking(p.ToolInput) {
			e.Kind = agent.Permit
		}
	case "postToolUse", "postToolUseFailure":
		e.Kind = agent.AfterTool
		e.Call = p.finishedCall(e)
	case "agentStop":
		if e.Sub == "" { // subagentStop follows
			e.Kind = agent.TurnEnd
		}
	case "subagentStart":
		e.Kind = agent.SubagentStart
	case "subagentStop":
		e.Kind = agent.SubagentStop
		e.Text = p.Response
	case "preCompact":
		e.Kind = agent.MayCompact
		e.Certain = true
	case "sessionEnd":
		e.Kind = agent.End
	}
	return e, err
}

// read returns the event's name and its payload, in the client's own words whichever hook was run.
func read(in agent.Input) (event string, p payload, err error) {
	if in.Event == "" {
		return readBorrowed(in.Payload)
	}
	err = jsonl.Unmarshal(in.Payload, &p)
	return in.Event, p, err
}

// session returns the user's session. A subagent has one of its own, and so has the parent of a subagent's subagent.
func (p payload) session() string {
	switch {
	case p.AgentID == "":
		return p.SessionID
	case isSession(p.ParentAgentID):
		return p.ParentAgentID
	}
	return cmp.Or(sessionOfSubagent(p.ParentAgentID), p.ParentAgentID, p.SessionID)
}

func (p payload) call() agent.Call {
	call := callOf(p.ToolName, p.ToolArgs)
	call.Dir = p.Cwd
	return call
}

func (p payload) finishedCall(e agent.Event) agent.Call {
	call := p.call()
	result := p.ToolResult
	if e.Name == "postToolUseFailure" || (result.ResultType != "" && result.ResultType != "success") {
		call.Outcome = agent.Failed
		call.Output = cmp.Or(p.Error, result.TextResultForLlm, "failed")
	} else {
		at := place{transcript: e.Transcript, earlier: jsonl.Backwards(e.Transcript), inSubagent: e.Sub != ""}
		call = at.withResult(call, p.ToolArgs, result.TextResultForLlm)
	}
	call.Dir = p.Cwd
	call.Time = time.Now()
	return call
}

// usersWords returns "" for the notices that the client submits as prompts, such as that of a finished background command.
func usersWords(prompt string) string {
	prompt = strings.TrimSpace(prompt)
	if strings.HasPrefix(prompt, "<system_") {
		return ""
	}
	return prompt
}
