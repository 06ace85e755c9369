//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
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
	tokens int     // the size of context to report
	fills  bool    // report a size at which the client compacts
	also   []reply // further calls in the same turn
}

func together(calls ...reply) reply {
	calls[0].also = calls[1:]
	return calls[0]
}

// argument returns a field of a call's input.
func (r reply) argument(name string) string {
	var fields map[string]string
	_ = json.Unmarshal(r.input, &fields) // scratch.Object made it
	return fields[name]
}

// A request is what the client sent, in no format's words.
type request struct {
	text     string // all of it but the tools
	question string // the last message from the user's side
	model    string
	hasTools bool
	subagent bool
	whole    bool // its answer is not to be streamed
	opaque   bool // it asks the server for a summary that the client cannot read
	serial   int  // for the ids in the answer
}

func (r *request) add(role string, message json.RawMessage) {
	r.text += flatten(message)
	if role == "user" {
		r.question = flatten(message)
	}
}

// A wire is one format of requests and answers.
type wire struct {
	path   string // how the URL's ends
	read   func(r *http.Request) (request, error)
	answer func(w http.ResponseWriter, sent request, next reply)
}

// habits are what the model must know of a client.
type habits struct {
	wire        wire
	summarising func(request) bool // whether it asks for a compaction's summary
	summaryForm string             // a format for that summary
	usual, full int                // sizes of context: one to report, and one at which it compacts
	translate   func(reply) reply  // a call of Bash, Read or Write, as a call of its own tool
	// awaitSummary is a command that lasts until the first summary is in place, if the client compacts in the background.
	awaitSummary string
}

// A model plays a script.
type model struct {
	log io.Writer // of every request

	mu         sync.Mutex
	client     habits
	scripts    map[bool][]reply // by whether a subagent is asking
	requests   []request        // of the present turn
	summed     int              // how many summaries it has written
	serial     int
	answer     string  // the block at the end of each summary, if any
	compaction request // the last for a summary
	// firstOfSubagents is the reply to each subagent that has made no call yet, where one script cannot serve several.
	firstOfSubagents reply
}

func (m *model) adopt(client habits) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.client = client
}

// play sets the replies for a new turn.
func (m *model) play(main, sub []reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scripts, m.requests = map[bool][]reply{false: main, true: sub}, nil
}

func (m *model) unused() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.scripts[false]) + len(m.scripts[true])
}

func (m *model) sent() []request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func (m *model) summaries() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.summed
}

func (m *model) answerWith(lines string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answer = "\n<know>\n" + lines + "\n</know>"
}

func (m *model) lastCompaction() request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.compaction
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !strings.HasSuffix(r.URL.Path, m.client.wire.path) {
		http.NotFound(w, r)
		return
	}
	sent, err := m.client.wire.read(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	m.serial++
	sent.serial = m.serial
	fmt.Fprintf(m.log, "######## request %d\n%s\n", sent.serial, sent.text)

	next := m.choose(sent)
	next.text = cmp.Or(next.text, "ok")
	next.tokens = cmp.Or(next.tokens, m.client.usual)
	if next.fills {
		next.tokens = m.client.full
	}
	if next.tool != "" && m.client.translate != nil {
		call := m.client.translate(next)
		next.tool, next.input = call.tool, call.input
	}
	m.client.wire.answer(w, sent, next)
}

func (m *model) choose(sent request) reply {
	if m.client.summarising(sent) {
		m.compaction = sent
		m.summed++
		return reply{text: fmt.Sprintf(cmp.Or(m.client.summaryForm, "%s"), summary+m.answer)}
	}
	if !sent.hasTools { // the client's own business, such as naming the session
		return reply{}
	}
	m.requests = append(m.requests, sent)
	if script := m.scripts[sent.subagent]; len(script) > 0 {
		m.scripts[sent.subagent] = script[1:]
		return script[0]
	}
	if sent.subagent && !strings.Contains(sent.text, "tool_result") {
		return m.firstOfSubagents
	}
	return reply{}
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

// An object is a JSON object in the making.
type object = map[string]any

func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value) // the tests give only what encodes
	return data
}

// streamEvents answers with server-sent events.
func streamEvents(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}
