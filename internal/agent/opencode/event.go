package opencode

import (
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
)

// A payload is the input of a hook, as plugin.js writes it. Installed copies of that outlive a release, so fields may only be added.
type payload struct {
	Event     string
	Session   string
	Root      string // the user's session, which is another if this is a subagent's
	Agent     string // the kind that runs in the session
	Directory string
	Window    int

	Source string // of a start: new, resumed or compacted
	Text   string
	Call   json.RawMessage // a tool's part
}

func decode(in agent.Input) (agent.Event, error) {
	var p payload
	err := jsonl.Unmarshal(in.Payload, &p)
	e := agent.Event{Name: p.Event, Session: p.Session, Dir: p.Directory, Window: p.Window, Payload: in.Payload}
	isSubagent := p.Root != "" && p.Root != p.Session
	if isSubagent {
		e.Session, e.Sub, e.SubType = p.Root, p.Session, p.Agent
	}
	if database, err := databasePath(); err == nil && e.Session != "" {
		e.Transcript = transcript{database, e.Session}.path()
	}
	switch p.Event {
	case "start":
		e.Kind = agent.Start
		e.Source = sourceOf(p.Source)
		e.Text = p.Text
		if isSubagent && e.Source != agent.Compacted {
			e.Kind = agent.SubagentStart
		}
	case "prompt":
		e.Kind = agent.Prompt
		if !isSubagent { // whose prompts are its parent's words
			e.Text = strings.TrimSpace(p.Text)
		}
	case "before":
		e.Kind = agent.BeforeTool
		e.Call = jsonl.Fields[toolPart](p.Call).call(p.Directory)
	case "after":
		call, ran := jsonl.Fields[toolPart](p.Call).finishedCall(p.Directory)
		if ran {
			e.Kind = agent.AfterTool
			e.Call = call
			e.Call.Time = time.Now()
		}
	case "idle":
		e.Kind = agent.TurnEnd
		e.Text = p.Text
		if isSubagent {
			e.Kind = agent.SubagentStop
		}
	case "compacting":
		e.Kind = agent.MayCompact
	case "end":
		e.Kind = agent.End
	}
	return e, err
}

func sourceOf(source string) agent.Source {
	switch source {
	case "resumed":
		return agent.Reopened
	case "compacted":
		return agent.Compacted
	}
	return agent.Fresh
}

// room is our own limit: the client has none.
func room(e agent.Event) agent.Room {
	r := agent.Room{Size: 10000, Cost: utf8.RuneCountInString}
	if e.Kind == agent.Start { // so that the usage rule fits beside the longest briefing
		r.Size = 16000
	}
	return r
}

func encode(_ agent.Event, reply agent.Reply) []byte {
	encoded, _ := json.Marshal(struct { // these always encode
		Text   string `json:"text"`
		Refuse bool   `json:"refuse,omitempty"`
	}{reply.Text, reply.Refuse})
	return append(encoded, '\n')
}
