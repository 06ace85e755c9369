package session

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"
)

// A transcriptLine has the fields of the client's lines that matter here.
type transcriptLine struct {
	Type                                  string
	Timestamp                             string
	ParentUUID                            string
	Cwd                                   string
	IsSidechain, IsMeta, IsCompactSummary bool
	Origin                                origin
	PromptSource                          string
	Message                               struct{ Content content }
	Attachment                            struct {
		Type        string
		Prompt      content
		CommandMode string
		Origin      origin
	}
	ToolUseResult      json.RawMessage
	UserFeedback       string
	PermissionDecision struct{ Source string }
}

type origin struct{ Kind string }

// human allows for older clients, which do not say.
func (o origin) human() bool { return o.Kind == "" || o.Kind == "human" }

type block struct {
	Type, Text string
	ID, Name   string // of a tool_use
	Input      json.RawMessage
	ToolUseID  string `json:"tool_use_id"` // of a tool_result
	IsError    bool   `json:"is_error"`
	Content    content
}

// content is a list of blocks, or a string that stands for one block of text.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	_ = json.Unmarshal(data, (*[]block)(c)) // a block of an unknown shape must not cost the line
	return nil
}

func (c content) text() string {
	var parts []string
	for _, b := range c {
		if b.Type == "text" {
			parts = append(parts, b.Text)
		}
	}
	return strings.Join(parts, "\n")
}

// take turns a line into events. Tool calls count only if no hook reported them.
func (r *transcriptReader) take(ctx context.Context, line transcriptLine, unhooked bool) {
	when, _ := time.Parse(time.RFC3339, line.Timestamp) // without one, its place in the file orders it
	say := func(said Said) {
		if said.Text != "" {
			r.events = append(r.events, Event{Time: when, Past: true, Said: &said})
		}
	}
	if queued := line.Attachment; line.Type == "attachment" && queued.Type == "queued_command" && r.journal.Agent.Sub == "" {
		say(Said{Text: usersWords(queued.Prompt.text()), How: Prompt, Machine: !queued.Origin.human() || queued.CommandMode == "task-notification"})
	}
	if line.Type != "user" || line.IsCompactSummary {
		return
	}
	for _, result := range line.Message.Content {
		if result.Type != "tool_result" {
			continue
		}
		call, found := r.lastReply(func(b block) bool { return b.Type == "tool_use" && b.ID == result.ToolUseID })
		if words := feedback(line, result); words != "" {
			say(Said{Text: usersWords(words), How: Feedback, About: describe(r.journal.repo, call.Name, call.Input)})
		} else if found && unhooked {
			r.takeCall(ctx, line, call, result, when)
		}
	}
	text := usersWords(line.Message.Content.text())
	switch {
	case text == "":
	case r.journal.Agent.Sub == "":
		said := Said{Text: text, How: Prompt, Parent: line.ParentUUID, Machine: line.IsMeta || !line.Origin.human() || line.PromptSource == "system"}
		if Replies(text) {
			asked, _ := r.lastReply(func(b block) bool { return b.Type == "text" || b.Type == "tool_use" })
			said.About, said.Option = askedBefore(asked.Text, text)
		}
		say(said)
	case !line.IsMeta: // a subagent's prompts are its parent's words, not the user's
		r.events = append(r.events, Event{Time: when, Past: true, Assignment: keep(text, 2000)})
	}
}

// feedback returns what the user typed on rejecting a call.
func feedback(line transcriptLine, result block) string {
	if !result.IsError {
		return ""
	}
	text := result.Content.text()
	if strings.HasPrefix(text, "The user doesn't want to proceed") { // older clients have only this
		_, words, _ := strings.Cut(text, "the user said:\n")
		return cmp.Or(line.UserFeedback, words)
	}
	if line.PermissionDecision.Source == "user_reject" { // through an SDK host
		return cmp.Or(line.UserFeedback, text)
	}
	return line.UserFeedback
}

func (r *transcriptReader) takeCall(ctx context.Context, line transcriptLine, use, result block, when time.Time) {
	call := Call{Tool: use.Name, Input: use.Input, Response: line.ToolUseResult, Dir: cmp.Or(line.Cwd, r.journal.repo.Root()), Time: when}
	if result.IsError {
		if call.Error = result.Content.text(); !strings.HasPrefix(call.Error, "Exit code") {
			return // it never ran
		}
	}
	for _, e := range call.Events(ctx, r.journal.repo) {
		e.Past = true
		r.events = append(r.events, e)
	}
}
