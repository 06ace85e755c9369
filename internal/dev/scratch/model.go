package scratch

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
)

// A Model is an OpenAI-compatible endpoint on loopback that plays a script.
type Model struct {
	*httptest.Server

	mu      sync.Mutex
	script  []http.HandlerFunc
	prompts []string
	context int
}

// Model starts one, and makes it the repository's know.model. The caller closes it.
func (w *World) Model() *Model {
	w.failer.Helper()
	m := &Model{}
	m.Server = httptest.NewServer(http.HandlerFunc(m.serve))
	w.Git("config", "know.model", m.URL+"/v1")
	return m
}

// Say adds replies to the script. Each costs a cent.
func (m *Model) Say(contents ...string) {
	for _, content := range contents {
		m.Do(func(w http.ResponseWriter, _ *http.Request) {
			quoted, _ := json.Marshal(content) // a string always encodes
			fmt.Fprintf(w, `{"choices":[{"message":{"content":%s}}],"usage":{"cost":0.01}}`, quoted)
		})
	}
}

// Do adds any other kind of reply.
func (m *Model) Do(reply http.HandlerFunc) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = append(m.script, reply)
}

// LimitContext has it refuse a prompt of over some bytes, as llama.cpp does. The script and the prompts skip those.
func (m *Model) LimitContext(bytes int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.context = bytes
}

// Prompts returns what it has been sent since it was last asked, instructions included.
func (m *Model) Prompts() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	prompts := m.prompts
	m.prompts = nil
	return prompts
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	var chat struct{ Messages []struct{ Content string } }
	if r.URL.Path != "/v1/chat/completions" || json.NewDecoder(r.Body).Decode(&chat) != nil {
		http.NotFound(w, r)
		return
	}
	prompt := ""
	for _, message := range chat.Messages {
		prompt += message.Content + "\n"
	}
	m.next(prompt)(w, r)
}

func (m *Model) next(prompt string) http.HandlerFunc {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.context > 0 && len(prompt) > m.context {
		return Refusal(http.StatusBadRequest, "the request exceeds the available context size")
	}
	m.prompts = append(m.prompts, prompt)
	if len(m.script) == 0 {
		return Refusal(http.StatusGone, "the script has ended")
	}
	reply := m.script[0]
	m.script = m.script[1:]
	return reply
}

// Refusal is a reply with an HTTP error.
func Refusal(status int, message string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, message, status) }
}
