package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/safefile"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"git-know": main}) }

// program returns the git-know that testscript has made of this test binary.
func program(t *testing.T) string {
	path, err := exec.LookPath("git-know")
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// TestScripts runs testdata/script. Each script starts in $WORK/billing, a
// repository with one commit, and its files are in $WORK.
func TestScripts(t *testing.T) {
	recorded := mustAbs(t, "testdata/claude-code")
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			w := scratch.New(t, env.WorkDir, program(t))
			for _, entry := range append(w.Env, "RECORDED="+recorded, "TESTDATA="+filepath.Dir(recorded), "ESC=\x1b", "NL=\n") {
				name, value, _ := strings.Cut(entry, "=")
				env.Setenv(name, value)
			}
			env.Cd = w.Repo
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"hook": hookCmd, "capture": captureCmd, "exits": exitsCmd, "write": writeCmd,
			"plant": plantCmd, "holds": holdsCmd, "sqlite": sqliteCmd,
		},
	})
}

// hook SESSION[+SUBAGENT] EVENT [FIELD=VALUE]... sends an event from the current
// directory. Its stdout is the context that the model would get.
func hookCmd(ts *testscript.TestScript, _ bool, args []string) {
	id, sub, _ := strings.Cut(args[0], "+")
	e := scratch.Event{Name: args[1], Session: id, AgentID: sub, Cwd: ts.MkAbs("."), Transcript: ts.Getenv("WORK") + "/" + id + ".jsonl"}
	if sub != "" {
		e.AgentType = "general-purpose"
	}
	for _, arg := range args[2:] {
		switch field, value, _ := strings.Cut(arg, "="); field {
		case "source":
			e.Source = value
		case "prompt":
			e.Prompt = value
		case "answer":
			e.LastMessage = value
		case "summary":
			e.AgentID, e.AgentType, e.LastMessage = "summariser", "", "<summary>"+value+"</summary>"
		case "Read", "Edit", "Write":
			e.Tool, e.Input = field, scratch.Object("file_path", ts.MkAbs(value))
		case "Bash":
			e.Tool, e.Input = field, scratch.Object("command", value)
		case "Agent":
			e.Tool, e.Input = field, scratch.Object("prompt", value, "subagent_type", "general-purpose")
		case "tool":
			e.Tool = value
		case "input":
			e.Input = json.RawMessage(value)
		case "id":
			e.CallID = value
		case "type":
			e.AgentType = value
		case "tokens":
			addReply(ts, e, value)
		case "stdout":
			e.Response = scratch.Object("stdout", value)
		case "error":
			e.Error = value
		default:
			ts.Fatalf("unknown field %q", field)
		}
	}
	data, err := json.Marshal(e)
	ts.Check(err)
	ts.Check(ts.Exec("sh", "-c", `printf %s "$0" | git-know hook`, string(data)))
	ts.Check(scratch.AwaitWorker(ts.Getenv("WORK")))
	output := ts.ReadFile("stdout")
	_, err = ts.Stdout().Write([]byte(scratch.Context(output)))
	ts.Check(err)
}

// addReply puts a reply in the agent's transcript, at which its context has some tokens.
func addReply(ts *testscript.TestScript, e scratch.Event, tokens string) {
	path := e.Transcript
	if e.AgentID != "" {
		path = clients.Default().Transcripts.OfSubagent(path, e.AgentID)
	}
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(safefile.Append(path, []byte(`{"type":"assistant","message":{"model":"claude-haiku-4-5","usage":{"input_tokens":`+tokens+"}}}\n")))
}

// capture NAME PATTERN sets a variable to the pattern's first group in stdout.
func captureCmd(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %q in stdout", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// exits CODE PROGRAM [ARG]... runs a program that must fail with that code.
func exitsCmd(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// write FILE TEXT creates a file of one line, and its directory.
func writeCmd(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("sh", "-c", `mkdir -p "$(dirname "$0")" && printf '%s\n' "$1" > "$0"`, args[0], args[1]))
}
