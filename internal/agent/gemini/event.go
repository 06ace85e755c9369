package gemini

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
)

// A payload is the input of a hook.
type payload struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`

	Cwd, Source, Prompt, Trigger string

	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
	Response struct {
		LLMContent content
		Error      *struct{ Message string }
	} `json:"tool_response"`
}

func decode(in agent.Input) (agent.Event, error) {
	var p payload
	err := jsonl.Unmarshal(in.Payload, &p)
	e := agent.Event{Name: p.Name, Session: p.Session, Dir: p.Cwd, Transcript: p.Transcript, Unannounced: true, Payload: in.Payload}
	switch p.Name {
	case "SessionStart":
		// The client does not wait for this hook, and on resume throws its reply away.
		e.Kind, e.Mute = agent.Start, true
		if p.Source == "resume" {
			e.Source = agent.Resumed
			e.Transcript = "" // it names a file that is about to be removed
		}
	case "BeforeAgent":
		e.Kind = agent.Prompt
		e.Text = usersWords(p.Prompt)
	case "BeforeModel":
		if _, inSubagent := delegation(callsUnderWay(p.Transcript)); !inSubagent {
			e.Kind = agent.BeforeRequest
		}
	case "BeforeTool":
		e.Kind, e.Mute = agent.BeforeTool, true
		p.addCall(&e)
	case "AfterTool":
		e.Kind = agent.AfterTool
		p.addCall(&e)
		p.addResult(&e)
	case "AfterAgent":
		e.Kind = agent.TurnEnd // its prompt_response joins all that was said in the turn, which the transcript has apart
	case "PreCompress":
		if p.Trigger == "manual" { // the other comes before every request
			e.Kind = agent.MayCompact
		}
	case "SessionEnd":
		e.Kind = agent.End
	}
	return e, err
}

// addCall asks the transcript whose call it is, since the payload has no id and a subagent's looks like its parent's.
func (p payload) addCall(e *agent.Event) {
	e.Call = callOf(p.Tool, p.Input, p.Cwd)
	underWay := callsUnderWay(p.Transcript)
	for _, own := range underWay {
		if own.Name == p.Tool && isSameCall(callOf(own.Name, own.Args, p.Cwd), e.Call) {
			e.Call.ID = own.ID
			return
		}
	}
	if parent, found := delegation(underWay); found && e.Call.Tool != agent.Delegate {
		e.Sub = parent.ID
		e.SubType = callOf(parent.Name, parent.Args, p.Cwd).Assignment.Type
	}
}

func isSameCall(a, b agent.Call) bool {
	return a.Command == b.Command && a.Assignment == b.Assignment && slices.Equal(a.Paths, b.Paths)
}

// delegation returns the call that runs a subagent. Several that run at once count as the first.
func delegation(calls []toolCall) (toolCall, bool) {
	for _, call := range calls {
		if call.Name == delegateTool {
			return call, true
		}
	}
	return toolCall{}, false
}

func (p payload) addResult(e *agent.Event) {
	e.Call.Time = time.Now()
	if failure := p.Response.Error; failure != nil {
		e.Mute = true
		e.Call.Outcome = agent.Failed
		e.Call.Output = cmp.Or(failure.Message, "failed")
	} else {
		addResult(&e.Call, p.Input, p.Response.LLMContent.text())
	}
	if e.Call.Tool == agent.Delegate && e.Call.ID != "" { // nothing else tells of a subagent's end
		e.Kind, e.Sub, e.Text = agent.SubagentStop, e.Call.ID, e.Call.Output
	}
}

// machineOpenings start the prompts that the client writes itself.
var machineOpenings = []string{"<session_context>", "<state_snapshot>", "System: ", "[System", "The user has cancelled"}

// usersWords returns the part of a prompt that a person wrote, which may be nothing.
// A hook's prompt and the transcript's line for it give the same words.
func usersWords(prompt string) string {
	prompt, _, _ = strings.Cut(withoutHookContext(prompt), "\n--- Content from referenced files ---")
	prompt = strings.TrimSpace(prompt)
	startsWith := func(opening string) bool { return strings.HasPrefix(prompt, opening) }
	if prompt == "Please continue." || slices.ContainsFunc(machineOpenings, startsWith) {
		return ""
	}
	return prompt
}

// withoutHookContext can rely on the tags, because the client escapes those in a hook's own text.
func withoutHookContext(text string) string {
	var kept strings.Builder
	for {
		before, rest, opens := strings.Cut(text, "<hook_context>")
		_, after, closes := strings.Cut(rest, "</hook_context>")
		if !opens || !closes {
			return kept.String() + text
		}
		kept.WriteString(before)
		text = after
	}
}
