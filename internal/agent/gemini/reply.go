package gemini

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
	"github.com/git-know/git-know/internal/agent/nested"
)

// The client sets no limit. This one fits the longest briefing beside the usage rule.
const replyLimit = 16000

func room(e agent.Event) agent.Room {
	r := agent.Room{Cost: func(text string) int { return len(text) }}
	switch e.Kind {
	case agent.Start, agent.Prompt, agent.BeforeRequest, agent.BeforeTool, agent.AfterTool: // no other event's reply reaches a model
		r.Size = replyLimit
	}
	return r
}

func encode(e agent.Event, reply agent.Reply) []byte {
	switch {
	case reply.Refuse:
		return marshal(map[string]string{"decision": "deny", "reason": reply.Text})
	case e.Kind == agent.BeforeRequest:
		return withMessage(e, reply.Text)
	}
	return nested.Encode(e, reply)
}

// withMessage returns the request's messages, and one more. The client replaces its own with them.
func withMessage(e agent.Event, text string) []byte {
	type request struct {
		Messages []json.RawMessage `json:"messages"`
	}
	messages := jsonl.Fields[struct {
		Request request `json:"llm_request"`
	}](e.Payload).Request.Messages
	mayBeCut := func(message json.RawMessage) bool { return len(message) >= agent.MaxString }
	if len(messages) == 0 || slices.ContainsFunc(messages, mayBeCut) { // the next hook gives the text anyway
		return nil
	}
	// This is what the client does to any other hook's context.
	text = "<hook_context>" + strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(text) + "</hook_context>"
	messages = append(messages, marshal(map[string]string{"role": "user", "content": text}))
	return marshal(map[string]any{"hookSpecificOutput": map[string]any{"hookEventName": e.Name, "llm_request": request{messages}}})
}

func marshal(value any) []byte {
	encoded, _ := json.Marshal(value) // strings, and JSON that has been parsed, always encode
	return append(encoded, '\n')
}
