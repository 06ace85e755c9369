//go:build e2e

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
)

// A rig is a scratch repository with the hooks installed, a model, and a client between them.
type rig struct {
	*scratch.World
	t     *testing.T
	model *model
	env   []string

	client *exec.Cmd
	stdin  io.WriteCloser
	lines  *bufio.Scanner
	denial string   // what the user types at a permission prompt
	asked  []string // the calls that the client asked permission for
}

func newRig(t *testing.T) *rig {
	// Only the pinned copy will do, never one from PATH.
	clients, _ := filepath.Glob(filepath.Join(os.Getenv("E2E_CLIENT"), "node_modules/@anthropic-ai/claude-code-*/claude"))
	if os.Getenv("E2E_CLIENT") == "" || len(clients) == 0 {
		t.Fatal("the pinned client is not installed; run these tests with `make e2e`")
	}
	r := &rig{World: scratch.New(t, t.TempDir(), os.Getenv("E2E_PROGRAM")), t: t, model: &model{}, denial: "Not now."}
	r.Link("claude", clients[0])
	r.Know("claude", "install")
	server := httptest.NewServer(r.model)
	t.Cleanup(server.Close)
	temp := filepath.Join(r.Root, "tmp")
	r.Check(os.Mkdir(temp, 0o700))
	r.env = []string{
		"ANTHROPIC_API_KEY=dummy", "ANTHROPIC_BASE_URL=" + server.URL,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
		"CLAUDE_CONFIG_DIR=" + filepath.Join(r.Home, ".claude"), "TMPDIR=" + temp, "CLAUDE_CODE_TMPDIR=" + temp,
		"SHELL=" + filepath.Join(r.Bin, "bash"),
	}
	t.Cleanup(func() {
		r.quit()
		if failures, _ := os.ReadFile(r.Path(".git/know/log")); len(failures) > 0 {
			t.Errorf("hooks failed:\n%s", failures)
		}
	})
	return r
}

// launch starts the client in a directory, and speaks to it as the Agent SDK does.
func (r *rig) launch(dir string, flags ...string) {
	r.t.Helper()
	r.client = r.Command("claude", append([]string{"-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json",
		"--permission-prompt-tool", "stdio", "--permission-mode", "acceptEdits"}, flags...)...)
	r.client.Dir, r.client.Env, r.client.Stderr = r.Path(dir), append(r.client.Env, r.env...), os.Stderr
	var err error
	r.stdin, err = r.client.StdinPipe()
	r.Check(err)
	stdout, err := r.client.StdoutPipe()
	r.Check(err)
	r.lines = bufio.NewScanner(stdout)
	r.lines.Buffer(nil, 16<<20)
	r.Check(r.client.Start())
}

// patience kills a client that hangs, unless the returned function is called first.
func (r *rig) patience() func() bool {
	client := r.client
	return time.AfterFunc(2*time.Minute, func() { _ = client.Process.Kill() }).Stop
}

func (r *rig) quit() {
	r.t.Helper()
	if r.client == nil {
		return
	}
	defer r.patience()()
	r.Check(r.stdin.Close())
	for r.lines.Scan() {
	}
	err := r.client.Wait()
	r.client = nil
	r.Check(err)
}

// say sends a prompt, has the model give these replies, and returns the last request of the main agent.
func (r *rig) say(prompt string, replies ...reply) string {
	r.t.Helper()
	return r.sayWithSubagent(prompt, replies, nil)[false]
}

// sayWithSubagent returns the last request of the turn, by whether it was a subagent's.
func (r *rig) sayWithSubagent(prompt string, main, sub []reply) map[bool]string {
	r.t.Helper()
	defer r.patience()()
	r.model.mu.Lock()
	r.model.scripts, r.model.requests = map[bool][]reply{false: main, true: sub}, nil
	r.model.mu.Unlock()
	r.send(`{"type":"user","message":%s}`, scratch.Object("role", "user", "content", prompt))
	for {
		if !r.lines.Scan() {
			r.t.Fatalf("the client ended during %q: %v", prompt, r.lines.Err())
		}
		var line struct {
			Type      string
			RequestID string `json:"request_id"`
			Request   struct{ Input json.RawMessage }
		}
		r.Check(json.Unmarshal(r.lines.Bytes(), &line))
		if line.Type == "result" {
			break
		}
		if line.Type == "control_request" {
			r.asked = append(r.asked, flatten(line.Request.Input))
			r.send(`{"type":"control_response","response":{"subtype":"success","request_id":%q,"response":%s}}`,
				line.RequestID, scratch.Object("behavior", "deny", "message", r.denial))
		}
	}
	r.model.mu.Lock()
	defer r.model.mu.Unlock()
	if left := len(r.model.scripts[false]) + len(r.model.scripts[true]); left > 0 {
		r.t.Fatalf("%d replies to %q were not used", left, prompt)
	}
	last := map[bool]string{}
	for _, sent := range r.model.requests {
		last[sent.subagent] = sent.text
	}
	return last
}

func (r *rig) send(format string, args ...any) {
	r.t.Helper()
	_, err := fmt.Fprintf(r.stdin, format+"\n", args...)
	r.Check(err)
}

func (r *rig) wantCompactions(n int) {
	r.t.Helper()
	r.model.mu.Lock()
	defer r.model.mu.Unlock()
	if r.model.summed != n {
		r.t.Fatalf("the client has compacted %d times, want %d", r.model.summed, n)
	}
}

// briefing returns the last briefing in a request. Asserting on it, and not on
// the whole request, rules out the rule file and the client's own reminders.
func (r *rig) briefing(request string) string {
	r.t.Helper()
	start := strings.LastIndex(request, "=== KNOW: ")
	text, _, closed := strings.Cut(request[max(start, 0):], "=== END KNOW CONTEXT ===")
	if start < 0 || !closed {
		r.t.Fatalf("the model was sent no briefing; the request ends:\n%s", request[max(0, len(request)-3000):])
	}
	return text
}

func (r *rig) holds(text string, wanted ...string) {
	r.t.Helper()
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			r.t.Errorf("%q is missing from:\n%s", part, text[max(0, len(text)-3000):])
		}
	}
}

func (r *rig) lacks(text string, unwanted ...string) {
	r.t.Helper()
	for _, part := range unwanted {
		if at := strings.Index(text, part); at >= 0 {
			r.t.Errorf("%q should not be in:\n%s", part, text[max(0, at-500):min(len(text), at+500)])
		}
	}
}

func bash(command string) reply {
	return reply{tool: "Bash", input: scratch.Object("command", command)}
}

// overflow is a tool call after which the client compacts by itself.
func overflow() reply {
	return reply{tool: "Bash", input: scratch.Object("command", "true"), tokens: 990000}
}

func (r *rig) write(name string) reply {
	return reply{tool: "Write", input: scratch.Object("file_path", r.Path(name), "content", "package export\n")}
}
