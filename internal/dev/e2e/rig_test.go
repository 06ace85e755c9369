//go:build e2e

package e2e

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/dev/scratch"
)

// A client is one coding agent, and the way to speak to it. Each method returns when the client has finished.
type client interface {
	// configure puts the client on the rig's PATH, trusts the repository, and points the client at the model.
	configure(r *rig) habits
	start(dir string, flags ...string)
	// resume starts it again in the session that it last had.
	resume()
	prompt(text string)
	compact()
	quit()
}

// A rig is a scratch repository, a model, and a client between them.
type rig struct {
	*scratch.World
	t      *testing.T
	model  *model
	url    string // the model's
	client client
	env    []string // what the client has beyond the World's

	process *process
	denial  string   // what the user types at a permission prompt
	asked   []string // the calls that the client asked permission for
}

// newRig has Claude Code for its client, with the hooks installed.
func newRig(t *testing.T) *rig {
	r := newBareRig(t, &claude{})
	r.Know("claude", "install")
	return r
}

// newBareRig installs nothing.
func newBareRig(t *testing.T, c client) *rig {
	r := &rig{World: scratch.New(t, t.TempDir(), os.Getenv("E2E_PROGRAM")), t: t, denial: "Not now."}
	r.model = &model{log: r.artifact("requests.txt")}
	server := httptest.NewServer(r.model)
	t.Cleanup(server.Close)
	r.url = server.URL
	r.Check(os.Mkdir(r.temp(), 0o700))
	// A login shell would otherwise have the machine's PATH.
	r.Write(filepath.Join(r.Home, ".profile"), "PATH='"+r.Bin+"'\n")
	r.use(c)
	t.Cleanup(func() {
		r.quit()
		if failures, _ := os.ReadFile(r.Path(".git/know/log")); len(failures) > 0 {
			t.Errorf("hooks failed:\n%s", failures)
		}
	})
	return r
}

// artifact creates a file that `go test -artifacts` keeps.
func (r *rig) artifact(name string) *os.File {
	file, err := os.Create(filepath.Join(r.t.ArtifactDir(), name))
	r.Check(err)
	r.t.Cleanup(func() { r.Check(file.Close()) })
	return file
}

func (r *rig) temp() string { return filepath.Join(r.Root, "tmp") }

// use makes c the client from now on.
func (r *rig) use(c client) {
	r.client = c
	r.env = []string{"TMPDIR=" + r.temp(), "SHELL=" + filepath.Join(r.Bin, "bash")}
	r.model.adopt(c.configure(r))
}

// linkPinned puts on the PATH the program that a pattern finds among the pinned packages. No other copy will do.
func (r *rig) linkPinned(name, pattern string) {
	r.t.Helper()
	for _, prefix := range strings.FieldsFunc(os.Getenv("E2E_CLIENTS"), func(c rune) bool { return c == ':' }) {
		if found, _ := filepath.Glob(filepath.Join(prefix, "node_modules", pattern)); len(found) > 0 {
			r.Link(name, found[0])
			return
		}
	}
	r.t.Fatalf("the pinned %s is not installed; run these tests with `make e2e`", name)
}

// launch starts the client in a directory.
func (r *rig) launch(dir string, flags ...string) {
	r.t.Helper()
	r.client.start(r.Path(dir), flags...)
}

func (r *rig) quit() {
	r.t.Helper()
	if r.process != nil {
		r.client.quit()
	}
}

// say sends a prompt, has the model give these replies, and returns the last request of the main agent.
func (r *rig) say(prompt string, replies ...reply) string {
	r.t.Helper()
	return r.sayWithSubagent(prompt, replies, nil)[false]
}

// sayWithSubagent returns the last request of the turn, by whether it was a subagent's.
func (r *rig) sayWithSubagent(prompt string, main, sub []reply) map[bool]string {
	r.t.Helper()
	r.model.play(main, sub)
	r.client.prompt(prompt)
	if left := r.model.unused(); left > 0 {
		r.t.Fatalf("%d replies to %q were not used", left, prompt)
	}
	last := map[bool]string{}
	for _, sent := range r.model.sent() {
		last[sent.subagent] = sent.text
	}
	return last
}

func (r *rig) wantCompactions(n int) {
	r.t.Helper()
	if summed := r.model.summaries(); summed != n {
		r.t.Fatalf("the client has compacted %d times, want %d", summed, n)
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

func (r *rig) wantStatus(want string) {
	r.t.Helper()
	if status := r.Git("status", "--porcelain", "-uall"); status != want {
		r.t.Errorf("git status shows:\n%swant:\n%s", status, want)
	}
}

func (r *rig) holdsOnce(text string, wanted ...string) {
	r.t.Helper()
	for _, part := range wanted {
		if n := strings.Count(text, part); n != 1 {
			r.t.Errorf("%q is %d times in:\n%s", part, n, text[max(0, len(text)-3000):])
		}
	}
}

// firstRequest returns the first of the last turn.
func (r *rig) firstRequest() string { return r.model.sent()[0].text }

// Scripts name tools as Claude Code does. The habits of another client turn them into its own.

func bash(command string) reply {
	return reply{tool: "Bash", input: scratch.Object("command", command)}
}

// overflow is a tool call after which the client compacts by itself.
func overflow() reply {
	return reply{tool: "Bash", input: scratch.Object("command", "true"), fills: true}
}

const written = "package export\n"

func (r *rig) write(name string) reply {
	return reply{tool: "Write", input: scratch.Object("file_path", r.Path(name), "content", written)}
}

func (r *rig) read(name string) reply {
	return reply{tool: "Read", input: scratch.Object("file_path", r.Path(name))}
}
