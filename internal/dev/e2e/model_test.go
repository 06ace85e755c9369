//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
)

// summary is the model's answer to every compaction. It keeps nothing, so
// whatever the model is sent afterwards came from somewhere else.
const summary = "Some work was done."

// A reply is one turn of the scripted model: a tool call, or else some text.
type reply struct {
	tool   string
	input  json.RawMessage
	text   string  // "ok" if it is empty
	tokens int     // the size of context to report; near the window's, the client compacts
	also   []reply // further calls in the same turn
}

func together(calls ...reply) reply {
	calls[0].also = calls[1:]
	return calls[0]
}

// A request is what the client sent, as one text.
type request struct {
	text     string
	subagent bool
}

// A model is a Messages API that plays a script.
type model struct {
	mu       sync.Mutex
	scripts  map[bool][]reply // by whether a subagent is asking
	requests []request
	summed   int // how many compactions it has answered
	serial   int
	answer   string // the block at the end of each summary, if any
	question string // the last request for a summary
	// firstOfSubagents is the reply to each subagent that has made no call yet, where one script cannot serve several.
	firstOfSubagents reply
}

func (m *model) answerWith(lines string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answer = "\n<know>\n" + lines + "\n</know>"
}

func (m *model) lastQuestion() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.question
}

type messagesBody struct {
	Model    string
	System   json.RawMessage
	Tools    []json.RawMessage
	Messages []struct {
		Role    string
		Content json.RawMessage
	}
}

// flatten returns all the strings in a JSON value, a line each.
func flatten(value json.RawMessage) string {
	var text strings.Builder
	for decoder := json.NewDecoder(strings.NewReader(string(value))); ; {
		token, err := decoder.Token()
		if err != nil {
			return text.String()
		}
		if s, ok := token.(string); ok {
			text.WriteString(s + "\n")
		}
	}
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body messagesBody
	if r.URL.Path != "/v1/messages" || json.NewDecoder(r.Body).Decode(&body) != nil {
		http.NotFound(w, r)
		return
	}
	sent, lastFromUser := request{flatten(body.System), r.Header.Get("x-claude-code-agent-id") != ""}, ""
	for _, message := range body.Messages {
		if sent.text += flatten(message.Content); message.Role == "user" {
			lastFromUser = flatten(message.Content)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	next, text := reply{}, "ok"
	switch script := m.scripts[sent.subagent]; {
	case strings.Contains(lastFromUser, "create a detailed summary"):
		text = "<summary>" + summary + m.answer + "</summary>"
		m.question = lastFromUser
		m.summed++
	case len(body.Tools) == 0: // the client's own business, such as naming the session
	default:
		m.requests = append(m.requests, sent)
		if len(script) > 0 {
			next, m.scripts[sent.subagent] = script[0], script[1:]
		} else if sent.subagent && !strings.Contains(sent.text, "tool_result") {
			next = m.firstOfSubagents
		}
	}
	m.serial++
	m.stream(w, body.Model, next, cmp.Or(next.text, text))
}

func (m *model) stream(w http.ResponseWriter, name string, next reply, text string) {
	quote := func(s string) string {
		quoted, _ := json.Marshal(s)
		return string(quoted)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(event, format string, args ...any) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", event, fmt.Sprintf(format, args...))
	}
	usage, stop := fmt.Sprintf(`{"input_tokens":%d,"output_tokens":10}`, max(next.tokens, 1000)), "end_turn"
	send("message_start", `,"message":{"id":"msg_%024d","type":"message","role":"assistant","model":%q,"content":[],"usage":%s}`, m.serial, name, usage)
	for i, part := range append([]reply{next}, next.also...) {
		block, delta := `{"type":"text","text":""}`, `{"type":"text_delta","text":`+quote(text)+`}`
		if part.tool != "" {
			block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%022d%02d","name":%q,"input":{}}`, m.serial, i, part.tool)
			delta, stop = `{"type":"input_json_delta","partial_json":`+quote(string(part.input))+`}`, "tool_use"
		}
		send("content_block_start", `,"index":%d,"content_block":%s`, i, block)
		send("content_block_delta", `,"index":%d,"delta":%s`, i, delta)
		send("content_block_stop", `,"index":%d`, i)
	}
	send("message_delta", `,"delta":{"stop_reason":%q},"usage":%s`, stop, usage)
	send("message_stop", "")
}
