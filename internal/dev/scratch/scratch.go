// Package scratch makes the throwaway repositories of tests, the demo and the
// benchmark. Each has its own HOME, PATH and git configuration, so nothing run
// there can reach the user's settings or their Claude Code.
package scratch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// A Failer is told of any error, and must not return. A *testing.T is one.
type Failer interface {
	Helper()
	Fatal(args ...any)
}

// A test is a Failer that is neither the demo nor the benchmark.
type test interface{ Cleanup(func()) }

// Program is the Failer of a main function. It panics, so that deferred clean-up runs.
type Program struct{}

// Helper does nothing.
func (Program) Helper() {}

// Fatal panics.
func (Program) Fatal(args ...any) { panic(fmt.Sprint(args...)) }

// A World is a home directory, a PATH, and a repository with one commit.
type World struct {
	Root, Repo, Home, Bin string
	Env                   []string
	failer                Failer
}

// tools are the only programs on a World's PATH, besides those it is given.
const tools = "git sh bash env cat sed sleep ls rm mv cp mkdir grep head tail touch chmod uname dirname basename sort tr wc"

// Isolate fills the directory root with a HOME and a PATH, and returns the environment that uses them.
func Isolate(f Failer, root string) *World {
	f.Helper()
	root, err := filepath.EvalSymlinks(root)
	w := &World{Root: root, Repo: filepath.Join(root, "billing"), Home: filepath.Join(root, "home"), Bin: filepath.Join(root, "bin"), failer: f}
	w.Check(err)
	w.Check(os.MkdirAll(w.Bin, 0o755))
	for name := range strings.FieldsSeq(tools) {
		if onWindows {
			break
		}
		path, err := exec.LookPath(name)
		w.Check(err)
		w.Link(name, path)
	}
	w.Write(filepath.Join(w.Home, ".gitconfig"),
		"[user]\n\tname = Dev\n\temail = dev@example.com\n[init]\n\tdefaultBranch = main\n[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n")
	w.Env = []string{"HOME=" + w.Home, "PATH=" + w.Bin, "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C", "TZ=UTC",
		"GORACE=atexit_sleep_ms=0"} // or under -race every command would wait a second
	if onWindows {
		w.Env = append(w.Env, w.windowsEnv()...)
	}
	if _, isTest := f.(test); isTest {
		// A busy machine must not make a hook give up. A test of a deadline sets this back to 1.
		w.Env = append(w.Env, "KNOW_PATIENCE=20")
	}
	return w
}

// New is Isolate with a repository. Program is the git-know to put on its PATH, or "".
func New(f Failer, root, program string) *World {
	f.Helper()
	w := Isolate(f, root)
	if program != "" {
		w.Link("git-know", program)
	}
	w.Check(os.MkdirAll(w.Repo, 0o755))
	w.Git("init", "-q")
	w.Git("commit", "-q", "--allow-empty", "-m", "Start")
	if t, isTest := f.(test); isTest { // or the worker may still be writing as the directory is removed
		t.Cleanup(w.Settle)
	}
	return w
}

// steering matches the variables that change what git, an agent or git know does.
var steering = regexp.MustCompile(`^(GIT_|CLAUDE|CODEX_|COPILOT_|CURSOR_|GEMINI_|OPENCODE|XDG_|KNOW_)`)

// Adopt gives this process the World's environment and no other, for tests that call packages directly.
func (w *World) Adopt(setenv func(name, value string)) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if steering.MatchString(name) {
			setenv(name, "") // so that the test restores it
			w.Check(os.Unsetenv(name))
		}
	}
	for _, entry := range w.Env {
		name, value, _ := strings.Cut(entry, "=")
		setenv(name, value)
	}
}

// Check fails on an error.
func (w *World) Check(err error) {
	w.failer.Helper()
	if err != nil {
		w.failer.Fatal(err)
	}
}

// Link puts a program on the PATH.
func (w *World) Link(name, program string) {
	w.failer.Helper()
	program, err := filepath.Abs(program)
	w.Check(err)
	if onWindows {
		w.copyProgram(name, program)
		return
	}
	w.Check(os.Symlink(program, filepath.Join(w.Bin, name)))
}

// Path returns the absolute form of a path that may be relative to the repository.
func (w *World) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.Repo, name)
}

// Write creates a file and its directory.
func (w *World) Write(name, content string) {
	w.failer.Helper()
	w.Check(os.MkdirAll(filepath.Dir(w.Path(name)), 0o755))
	w.Check(os.WriteFile(w.Path(name), []byte(content), 0o644))
}

// Command prepares a program of the World's PATH to run in the repository.
func (w *World) Command(name string, args ...string) *exec.Cmd {
	if !onWindows || name != "git" {
		name = filepath.Join(w.Bin, name)
	}
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = w.Repo, w.Env[:len(w.Env):len(w.Env)]
	return cmd
}

// Output runs a command that must succeed, and returns what it printed.
func (w *World) Output(cmd *exec.Cmd) string {
	w.failer.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		w.failer.Fatal(fmt.Sprintf("%v: %v\n%s", cmd.Args, err, &stderr))
	}
	return string(out)
}

// Git runs git.
func (w *World) Git(args ...string) string {
	w.failer.Helper()
	return w.Output(w.Command("git", args...))
}

// Know runs git-know as a person.
func (w *World) Know(args ...string) string {
	w.failer.Helper()
	return w.Output(w.Command("git-know", args...))
}

// An Event is a hook's input.
type Event struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	AgentID    string `json:"agent_id,omitempty"`
	AgentType  string `json:"agent_type,omitempty"`
	Cwd        string `json:"cwd"`
	Transcript string `json:"transcript_path"`

	Source      string          `json:"source,omitempty"`
	Prompt      string          `json:"prompt,omitempty"`
	LastMessage string          `json:"last_assistant_message,omitempty"`
	CallID      string          `json:"tool_use_id,omitempty"`
	Tool        string          `json:"tool_name,omitempty"`
	Input       json.RawMessage `json:"tool_input,omitempty"`
	Response    json.RawMessage `json:"tool_response,omitempty"`
	Error       string          `json:"error,omitempty"`
}

// Object returns a JSON object of string fields, given as name, value, name, value.
func Object(pairs ...string) json.RawMessage {
	fields := map[string]string{}
	for i := 0; i+1 < len(pairs); i += 2 {
		fields[pairs[i]] = pairs[i+1]
	}
	data, _ := json.Marshal(fields) // strings always encode
	return data
}

// A Session plays Claude Code's part for one agent.
type Session struct {
	*World
	ID, Transcript string
}

// Session returns a session that has not started yet.
func (w *World) Session(id string) Session {
	return Session{w, id, filepath.Join(w.Root, id+".jsonl")}
}

// HookCommand prepares the hook for an event of the session.
func (s Session) HookCommand(e Event) *exec.Cmd {
	s.failer.Helper()
	e.Session, e.Cwd, e.Transcript = s.ID, s.Repo, s.Transcript
	data, err := json.Marshal(e)
	s.Check(err)
	cmd := s.Command("git-know", "hook")
	cmd.Stdin = bytes.NewReader(data)
	return cmd
}

// Hook sends an event, and returns the context that the model would get.
func (s Session) Hook(e Event) string {
	s.failer.Helper()
	return Context(s.Output(s.HookCommand(e)))
}

// Context returns what the model gets from a hook's output. The reason for turning a call back comes after "deny: ".
func Context(output string) string {
	var reply struct {
		HookSpecificOutput struct{ AdditionalContext, PermissionDecision, PermissionDecisionReason string }
	}
	if json.Unmarshal([]byte(output), &reply) != nil {
		return output
	}
	if out := reply.HookSpecificOutput; out.PermissionDecision != "" {
		return out.PermissionDecision + ": " + out.PermissionDecisionReason
	}
	return reply.HookSpecificOutput.AdditionalContext
}

// Start sends SessionStart.
func (s Session) Start(source string) string {
	s.failer.Helper()
	return s.Hook(Event{Name: "SessionStart", Source: source})
}

// Prompt sends the user's words.
func (s Session) Prompt(text string) {
	s.failer.Helper()
	s.Hook(Event{Name: "UserPromptSubmit", Prompt: text})
}

// Edit changes a file with the Write or the Edit tool.
func (s Session) Edit(tool, name, content string) {
	s.failer.Helper()
	s.Write(name, content)
	s.Hook(Event{Name: "PostToolUse", Tool: tool, Input: Object("file_path", s.Path(name))})
}

// Agent runs git-know from the session's shell.
func (s Session) Agent(args ...string) string {
	s.failer.Helper()
	cmd := s.Command("git-know", args...)
	cmd.Env = append(cmd.Env, "CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID="+s.ID)
	return s.Output(cmd)
}

// Compact sends the events of a compaction, and returns the briefing.
func (s Session) Compact(summary string) string {
	s.failer.Helper()
	s.Hook(Event{Name: "PreCompact"})
	s.Hook(Event{Name: "SubagentStop", AgentID: "summariser", LastMessage: "<summary>" + summary + "</summary>"})
	return s.Start("compact")
}
