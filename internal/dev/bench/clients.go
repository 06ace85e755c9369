//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
)

func init() { suites["clients"] = measureClients }

// measureClients holds the other clients' hooks to the limits of Claude Code's.
func measureClients(program string) (met bool) {
	trials := newTrials(program, usual)
	defer trials.remove()
	t := trials[0]
	t.probes = t.probes[:1]
	clients := []client{codex(t.World), gemini(t.World), opencode(t.World), copilot(t.World)}
	for _, c := range clients {
		t.Output(c.prompt("Hello.")) // under some clients the first prompt brings the briefing
		t.probes = append(t.probes, c.probes()...)
	}
	trials.run(rounds)
	for _, c := range clients { // a hook exits 0 even if it has understood nothing
		turns := t.Know("sessions", c.name)
		for _, heard := range []string{"by key, not by offset", testCommand, editedFile} {
			if !strings.Contains(turns, heard) {
				t.Check(fmt.Errorf("%s's session lacks %q:\n%s", c.name, heard, turns))
			}
		}
	}
	return trials.report(rounds)
}

const testCommand = "go test ./... 2>&1 | tail -40"

var (
	testOutput = strings.Repeat("ok  \texample.com/billing/pkg\t0.012s\n", 40)
	editedFile = sourceFile(1)
)

// A client sends the events of one session, which has its name. Each function prepares one hook.
type client struct {
	name         string
	prompt       func(text string) *exec.Cmd
	beforeTests  func() *exec.Cmd
	afterTests   func() *exec.Cmd
	afterEdit    func() *exec.Cmd
	stop         func() *exec.Cmd
	beforeAsking func() *exec.Cmd // before each request to the model, if the client has such a hook
}

func (c client) probes() []*probe {
	perCall := func(name string, limit float64, prepare func() *exec.Cmd) *probe {
		return &probe{name: c.name + ": " + name, limit: limit, memory: 25, prepare: func(int) *exec.Cmd { return prepare() }}
	}
	probes := []*probe{{name: c.name + ": prompt", limit: 7, memory: 30, prepare: func(round int) *exec.Cmd { return c.prompt(pagingRequest(round)) }}}
	if c.beforeAsking != nil {
		probes = append(probes, perCall("request", 5, c.beforeAsking))
	}
	return append(probes, perCall("before tests", 5, c.beforeTests), perCall("after tests", 4, c.afterTests),
		perCall("after edit", 4, c.afterEdit), perCall("stop", 4, c.stop))
}

func hookCommand(w *scratch.World, payload object, args ...string) *exec.Cmd {
	data, err := json.Marshal(payload)
	w.Check(err)
	cmd := w.Command("git-know", append([]string{"hook"}, args...)...)
	cmd.Stdin = bytes.NewReader(data)
	return cmd
}

// A typed line has its type first, as the clients write it, which lets a reader pass over it unparsed.
type typed struct {
	Type    string `json:"type"`
	Payload any    `json:"payload,omitempty"`
	Data    any    `json:"data,omitempty"`
	Item    any    `json:"item,omitempty"`
	Info    any    `json:"info,omitempty"`
	Output  string `json:"output,omitempty"`
}

// longTranscript starts a transcript with many copies of a line, and returns a function that adds another line.
func longTranscript(w *scratch.World, path string, filler any) (add func(line any)) {
	line, err := json.Marshal(filler)
	w.Check(err)
	w.Write(path, "")
	stream(w, path, os.O_TRUNC, func(out *bufio.Writer) {
		for range transcriptBytes / len(line) {
			fmt.Fprintf(out, "%s\n", line)
		}
	})
	return func(line any) {
		stream(w, path, os.O_APPEND, func(out *bufio.Writer) { w.Check(json.NewEncoder(out).Encode(line)) })
	}
}

func codex(w *scratch.World) client {
	const name = "codex"
	path := filepath.Join(w.Root, "rollout-codex.jsonl")
	add := longTranscript(w, path, typed{Type: "response_item", Payload: typed{Type: "function_call_output", Output: testOutput}})
	calls := 0
	send := func(event string, fields object) *exec.Cmd {
		add(typed{Type: "event_msg", Payload: typed{Type: "token_count", Info: object{"last_token_usage": object{"total_tokens": 50000}}}})
		fields["hook_event_name"], fields["session_id"], fields["cwd"], fields["transcript_path"] = event, name, w.Repo, path
		return hookCommand(w, fields, "--agent", name)
	}
	// The hook takes a call's outcome from the transcript.
	after := func(tool, input, output string, item object) *exec.Cmd {
		calls++
		item["id"], item["status"] = fmt.Sprint("exec-", calls), "completed"
		add(typed{Type: "event_msg", Payload: typed{Type: "item_completed", Item: item}})
		return send("PostToolUse", object{"tool_use_id": item["id"], "tool_name": tool, "tool_input": object{"command": input}, "tool_response": output})
	}
	return client{
		name:   name,
		prompt: func(text string) *exec.Cmd { return send("UserPromptSubmit", object{"prompt": text}) },
		beforeTests: func() *exec.Cmd {
			return send("PreToolUse", object{"tool_name": "Bash", "tool_input": object{"command": testCommand}})
		},
		afterTests: func() *exec.Cmd {
			return after("Bash", testCommand, testOutput,
				object{"type": "CommandExecution", "command": []string{"/bin/bash", "-lc", testCommand}, "aggregated_output": testOutput, "exit_code": 0})
		},
		afterEdit: func() *exec.Cmd {
			const diff = "@@\n-package p\n+package q\n"
			return after("apply_patch", "*** Begin Patch\n*** Update File: "+editedFile+"\n"+diff+"*** End Patch\n", "Success.",
				object{"type": "FileChange", "changes": object{w.Path(editedFile): object{"type": "update", "unified_diff": diff}}})
		},
		stop: func() *exec.Cmd { return send("Stop", object{"last_assistant_message": "Its tests pass."}) },
	}
}

func gemini(w *scratch.World) client {
	const name = "gemini"
	path := filepath.Join(w.Root, "session-gemini.jsonl")
	add := longTranscript(w, path, object{"id": "earlier", "type": "gemini", "content": testOutput, "tokens": object{"input": 50000}})
	calls := 0
	send := func(event string, fields object) *exec.Cmd {
		fields["hook_event_name"], fields["session_id"], fields["cwd"], fields["transcript_path"] = event, name, w.Repo, path
		return hookCommand(w, fields, "--agent", name)
	}
	// The hook looks for a call's id in the transcript.
	call := func(event, tool string, args object, output string) *exec.Cmd {
		calls++
		id := fmt.Sprint("call-", calls)
		add(object{"id": id, "timestamp": time.Now(), "type": "gemini", "tokens": object{"input": 50000},
			"toolCalls": []object{{"id": id, "name": tool, "args": args, "status": "executing"}}})
		return send(event, object{"tool_name": tool, "tool_input": args, "tool_response": object{"llmContent": output}})
	}
	tests := object{"command": testCommand}
	return client{
		name:   name,
		prompt: func(text string) *exec.Cmd { return send("BeforeAgent", object{"prompt": text}) },
		beforeAsking: func() *exec.Cmd { // with the conversation's text, here that of half an hour
			return send("BeforeModel", object{"llm_request": object{"messages": []object{{"role": "user", "content": strings.Repeat(testOutput, 30)}}}})
		},
		beforeTests: func() *exec.Cmd { return call("BeforeTool", "run_shell_command", tests, "") },
		afterTests:  func() *exec.Cmd { return call("AfterTool", "run_shell_command", tests, "Output: "+testOutput) },
		afterEdit: func() *exec.Cmd {
			return call("AfterTool", "replace", object{"file_path": w.Path(editedFile), "old_string": "package p", "new_string": "package q"}, "Modified.")
		},
		stop: func() *exec.Cmd { return send("AfterAgent", object{"prompt_response": "Its tests pass."}) },
	}
}

// These hooks of OpenCode's read nothing of its database.
func opencode(w *scratch.World) client {
	const name = "opencode"
	send := func(event string, fields object) *exec.Cmd {
		fields["event"], fields["session"], fields["root"], fields["directory"] = event, name, name, w.Repo
		return hookCommand(w, fields, "--agent", name)
	}
	call := func(event, tool string, input object, output string) *exec.Cmd {
		state := object{"status": "completed", "input": input, "output": output, "metadata": object{"exit": 0, "output": output}}
		return send(event, object{"call": object{"tool": tool, "callID": "call", "state": state}})
	}
	tests := object{"command": testCommand}
	return client{
		name:        name,
		prompt:      func(text string) *exec.Cmd { return send("prompt", object{"text": text}) },
		beforeTests: func() *exec.Cmd { return call("before", "bash", tests, "") },
		afterTests:  func() *exec.Cmd { return call("after", "bash", tests, testOutput) },
		afterEdit: func() *exec.Cmd {
			return call("after", "edit", object{"filePath": w.Path(editedFile), "oldString": "package p", "newString": "package q"}, "Edit applied.")
		},
		stop: func() *exec.Cmd { return send("idle", object{"text": "Its tests pass."}) },
	}
}

func copilot(w *scratch.World) client {
	const name = "copilot"
	path := filepath.Join(w.Home, ".copilot", "session-state", name, "events.jsonl")
	add := longTranscript(w, path, typed{Type: "session.info", Data: object{"message": testOutput}})
	send := func(event string, fields object) *exec.Cmd {
		add(typed{Type: "session.usage_record", Data: object{"usage": object{"inputTokens": 50000}}})
		add(typed{Type: "hook.start", Data: fields}) // each hook looks for a compaction in what is new
		fields["sessionId"], fields["cwd"] = name, w.Repo
		return hookCommand(w, fields, "--agent", name, "--event", event)
	}
	call := func(event, tool string, args object, output string) *exec.Cmd {
		return send(event, object{"toolName": tool, "toolArgs": args, "toolResult": object{"resultType": "success", "textResultForLlm": output}})
	}
	tests := object{"command": testCommand}
	return client{
		name:        name,
		prompt:      func(text string) *exec.Cmd { return send("userPromptSubmitted", object{"prompt": text}) },
		beforeTests: func() *exec.Cmd { return call("preToolUse", "bash", tests, "") },
		afterTests: func() *exec.Cmd {
			return call("postToolUse", "bash", tests, testOutput+"<shellId: 0 completed with exit code 0>")
		},
		afterEdit: func() *exec.Cmd {
			return call("postToolUse", "edit", object{"path": w.Path(editedFile), "old_str": "package p", "new_str": "package q"}, "Updated.")
		},
		stop: func() *exec.Cmd { return send("agentStop", object{}) },
	}
}
