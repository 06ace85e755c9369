//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// A compiler is the model as `claude -p --json-schema` meets it. The session's own requests go to the rig's.
type compiler struct {
	*rig
	mu       sync.Mutex
	answer   string // JSON for the StructuredOutput tool; anything else is said as prose
	status   int
	requests []string
}

func newCompiler(t *testing.T) *compiler {
	c := &compiler{rig: newRig(t)}
	server := httptest.NewServer(c)
	t.Cleanup(server.Close)
	c.env = append(c.env, "ANTHROPIC_BASE_URL="+server.URL)
	return c
}

func (c *compiler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	data, _ := io.ReadAll(r.Body)
	var body messagesBody
	if json.Unmarshal(data, &body) != nil || len(body.Tools) == 0 || !strings.Contains(flatten(body.System), "is material to read") {
		r.Body = io.NopCloser(bytes.NewReader(data))
		c.model.ServeHTTP(w, r)
		return
	}
	if len(body.Tools) != 1 || !strings.Contains(flatten(body.Tools[0]), "StructuredOutput") {
		c.t.Errorf("the model was offered %d tools, and should have only the one for its answer", len(body.Tools))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requests = append(c.requests, flatten(data))
	switch {
	case c.status != 0:
		http.Error(w, `{"type":"error","error":{"type":"api_error","message":"scripted"}}`, c.status)
	case json.Valid([]byte(c.answer)):
		answerMessages(w, request{model: body.Model}, reply{tool: "StructuredOutput", input: json.RawMessage(c.answer)})
	default:
		answerMessages(w, request{model: body.Model}, reply{text: c.answer})
	}
}

func (c *compiler) expect(status int, answer string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status, c.answer, c.requests = status, answer, nil
}

func (c *compiler) sent() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.requests
}

// typed prepares git know as the user runs it, where claude finds the scripted model.
func (c *compiler) typed(args ...string) *exec.Cmd {
	cmd := c.Command("git-know", args...)
	cmd.Env = append(cmd.Env, c.env...)
	return cmd
}

// wantNoProcess looks for any that has this test's HOME.
func (c *compiler) wantNoProcess() {
	c.t.Helper()
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		if environ, _ := os.ReadFile(path); bytes.Contains(environ, []byte("HOME="+c.Home+"\x00")) {
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "cmdline"))
			c.t.Errorf("a process is left: %q", command)
		}
	}
}

const (
	promptPhrase = "the walrus ledger"
	queryPhrase  = "the pelican audit"
	behindAtSign = "the file behind the at sign"

	distilled = `{"title": "Paging", "context": "Paging ` + promptPhrase + `.", "exchanges": [], "lessons": [], "actions": [],
		"decisions": [{"text": "Rows of ` + promptPhrase + ` are paged by key", "reason": "stable"}], "dead_ends": []}`
	compiled = `{"articles": [{"path": "concepts/paging", "title": "Paging", "summary": "How ` + promptPhrase + ` is paged",
		"intro": "Rows of ` + promptPhrase + ` are paged by key.", "sections": [], "related": [], "sources": []}]}`
	answered = `{"answered": true, "title": "Paging", "answer": "By key, in ` + queryPhrase + ` too [[concepts/paging]].", "citations": ["concepts/paging"]}`
)

func TestFromASessionToASharedAnswer(t *testing.T) {
	c := newCompiler(t)
	c.Know("claude", "install", "--distill")
	c.Git("config", "know.compileAfter", "24")
	remote, secret, fired := filepath.Join(c.Root, "remote.git"), filepath.Join(c.Root, "secret.txt"), filepath.Join(c.Root, "fired")
	c.Git("init", "-q", "--bare", remote)
	c.Git("remote", "add", "origin", remote)
	c.Git("push", "-q", "origin", "main")
	c.Write(secret, behindAtSign+"\n")
	hook := `[{"hooks": [{"type": "command", "command": "echo fired >> ` + fired + `"}]}]`
	c.Write(filepath.Join(c.Home, ".claude/settings.json"), `{"hooks": {"SessionStart": `+hook+`}}`)

	// The session's end has the worker flush it.
	c.expect(0, distilled)
	c.launch(".")
	// The session itself is sent the file, which shows that the path is one that the client expands.
	c.holds(c.say("Page "+promptPhrase+" by key, as in @"+secret+" here.", c.write("export/csv.go")), behindAtSign)
	c.quit()
	c.Settle()
	flush := strings.Join(c.sent(), "\n")
	c.holds(flush, "User: Page "+promptPhrase, "@"+secret, "Agent: ok", "files changed: export/csv.go")
	c.lacks(flush, behindAtSign)
	c.holds(c.Output(c.typed("flush")), "Nothing to flush")

	c.expect(0, compiled)
	c.holds(c.Output(c.typed("compile")), "concepts/paging", "Cost: $")
	c.holds(strings.Join(c.sent(), "\n"), "are paged by key — stable (inferred)")
	c.expect(0, answered)
	c.holds(c.Output(c.typed("query", "/compact How is "+queryPhrase+" paged? @"+secret, "--file-back")), "[[concepts/paging]]", "Filed as qa/")
	c.lacks(strings.Join(c.sent(), "\n"), behindAtSign)
	if starts, _ := os.ReadFile(fired); string(starts) != "fired\n" {
		t.Errorf("the user's hook wrote %q, and should have fired for the session alone", starts)
	}
	c.wantNoProcess()

	onRemote := func() string {
		c.Know("push")
		return c.Git("-C", remote, "cat-file", "--batch-all-objects", "--batch")
	}
	c.lacks(onRemote(), "walrus", "pelican")
	c.Know("share", "--articles")
	c.holds(onRemote(), promptPhrase, queryPhrase)

	c.Know("update", "--task", "Change how "+promptPhrase+" is paged")
	c.launch(".")
	c.holds(c.say("What next?"), "concepts/paging: How "+promptPhrase+" is paged")
	c.expect(0, distilled)
	c.quit()
	c.Settle()
}

func TestTheClientsFailuresLeaveTheEntry(t *testing.T) {
	c := newCompiler(t)
	c.launch(".")
	c.say("Page " + promptPhrase + " by key.")
	c.quit()
	c.Settle()
	if sent := c.sent(); len(sent) > 0 {
		t.Fatalf("a model was called in the background, unasked: %s", sent[0])
	}
	for status, want := range map[int]string{401: "HTTP 401", 429: "HTTP 429", 500: "HTTP 500", 0: "not the JSON"} {
		c.expect(status, "I have updated the articles.")
		out, err := c.typed("compile").CombinedOutput()
		if c.holds(string(out), want, "not compiled yet"); err == nil || len(c.sent()) > 3 {
			t.Errorf("%s: the error is %v, after %d requests", want, err, len(c.sent()))
		}
	}
	c.expect(0, compiled)
	c.holds(c.Output(c.typed("compile")), "1 log entry", "concepts/paging")
	c.wantNoProcess()
}
