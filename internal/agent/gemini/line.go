package gemini

// A transcript is a log of changes. A line whose id has been seen replaces that message, and
// one that starts with a $ changes the list. A compaction writes its summary as the user's,
// a fixed answer to it, copies of the messages that it keeps, and then such a change.

import (
	"bytes"
	"context"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
)

// The types of message, and the answer to a summary.
const (
	fromUser        = "user"
	fromModel       = "gemini"
	acknowledgement = "Got it. Thanks for the additional context!"
)

type message struct {
	ID, Timestamp, Type string
	Content             content
	ToolCalls           []toolCall
	Tokens              struct{ Input int }
}

type toolCall struct {
	ID, Name, Status, Timestamp, AgentID string
	Args                                 json.RawMessage
	Result                               []struct {
		FunctionResponse struct{ Response struct{ Output string } }
	}
}

func (c toolCall) hasEnded() bool {
	return c.Status == "success" || c.Status == "error" || c.Status == "cancelled"
}

// content is a string, a part or a list of parts. Only its text is kept.
type content string

// UnmarshalJSON implements [json.Unmarshaler].
func (c *content) UnmarshalJSON(data []byte) error {
	type part struct {
		Text    string
		Thought bool
	}
	switch data[0] {
	case '"':
		*c = content(jsonl.Fields[string](data))
	case '{':
		if p := jsonl.Fields[part](data); !p.Thought {
			*c = content(p.Text)
		}
	case '[':
		var joined strings.Builder
		for _, item := range jsonl.Fields[[]content](data) {
			joined.WriteString(item.text())
		}
		*c = content(joined.String())
	}
	return nil
}

func (c content) text() string { return string(c) }

func isChange(raw []byte) bool { return bytes.HasPrefix(raw, []byte(`{"$`)) }

// isAcknowledgement tells the client's own answer, which is a list of parts, from a model's that has the same words.
func isAcknowledgement(raw []byte) bool {
	return len(raw) < 1<<10 && bytes.Contains(raw, []byte(`"text":"`+acknowledgement+`"`)) && jsonl.Fields[message](raw).Type == fromModel
}

// summaryIn undoes the escapes with which the summariser was shown our tags, in case it has copied them.
func summaryIn(m message) string {
	return strings.NewReplacer("&lt;know&gt;", "<know>", "&lt;/know&gt;", "</know>").Replace(m.Content.text())
}

// messagesIn parses the lines that hold one.
func messagesIn(lines iter.Seq[[]byte]) iter.Seq[message] {
	return func(yield func(message) bool) {
		for raw := range lines {
			if len(raw) > 0 && !isChange(raw) && !yield(jsonl.Fields[message](raw)) {
				return
			}
		}
	}
}

// lastReply returns the newest version of the model's last message.
func lastReply(earlier iter.Seq[[]byte]) message {
	for m := range messagesIn(earlier) {
		if m.Type == fromModel {
			return m
		}
	}
	return message{}
}

// callsUnderWay returns the main agent's calls that have no result yet.
func callsUnderWay(transcript string) []toolCall {
	for m := range messagesIn(jsonl.Backwards(transcript)) {
		if m.Type == fromModel || m.Type == fromUser {
			return slices.DeleteFunc(m.ToolCalls, toolCall.hasEnded)
		}
	}
	return nil
}

func sameReply(_ context.Context, path, firstCall, secondCall string) bool {
	reply := lastReply(jsonl.Backwards(path))
	has := func(id string) bool {
		return slices.ContainsFunc(reply.ToolCalls, func(c toolCall) bool { return c.ID == id })
	}
	return has(firstCall) && has(secondCall)
}

func lastSummary(path string, after int64) agent.Summary {
	lines, size := jsonl.Since(path, after)
	acknowledged := false
	for at, raw := range lines {
		if acknowledged {
			return agent.Summary{Text: summaryIn(jsonl.Fields[message](raw)), At: at, Read: size}
		}
		acknowledged = isAcknowledgement(raw)
	}
	return agent.Summary{Read: size}
}

func usage(path string, _ bool, _ int) agent.Usage {
	used := agent.Usage{Window: 1 << 20} // of every Gemini model; the transcript does not say
	for m := range messagesIn(jsonl.Backwards(path)) {
		if m.Tokens.Input > 0 {
			used.Tokens = m.Tokens.Input
			break
		}
	}
	return used
}
