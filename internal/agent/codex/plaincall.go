package codex

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
	"github.com/git-know/git-know/internal/agent/patch"
	"github.com/git-know/git-know/internal/plain"
)

// What has no item is read from the model's own call and the result that it was shown:
// to-dos and questions, and in the transcripts of older versions commands and patches too.
// A call that the model made from a script cannot be read in this way.

// A modelsLine is a call or its result.
type modelsLine struct {
	CallID    string `json:"call_id"`
	Name      string
	Arguments string // JSON
	Input     string // of a tool that takes text
	Output    string
}

func modelsLineIn(raw []byte) modelsLine {
	return jsonl.Fields[struct{ Payload modelsLine }](raw).Payload
}

func olderMessageIn(raw []byte) string {
	return jsonl.Fields[struct{ Payload struct{ Message string } }](raw).Payload.Message
}

// rememberCall notes where a call is, for its result.
func (r *reader) rememberCall(raw []byte) {
	const remembered = 24                             // which is enough for a batch of parallel calls
	if bytes.Contains(raw, []byte(`"name":"exec"`)) { // a script
		return
	}
	newest := r.cursor.Replies[max(0, len(r.cursor.Replies)-remembered):]
	r.cursor.Replies = append(newest, agent.Span{Start: r.cursor.Offset, Length: len(raw)})
}

// takeCall returns the remembered call that a result answers, and forgets it.
func (r *reader) takeCall(id string) modelsLine {
	for i, at := range slices.Backward(r.cursor.Replies) {
		raw := make([]byte, min(max(at.Length, 0), jsonl.MaxLine))
		if _, err := r.file.ReadAt(raw, at.Start); err == nil && bytes.Contains(raw, []byte(`"`+id+`"`)) {
			r.cursor.Replies = slices.Delete(r.cursor.Replies, i, i+1)
			return modelsLineIn(raw)
		}
	}
	return modelsLine{}
}

// plainCall returns the call that a result's line ends.
func (r *reader) plainCall(raw []byte) (call agent.Call, ok bool) {
	if len(r.cursor.Replies) == 0 {
		return call, false
	}
	result := modelsLineIn(raw)
	asked := r.takeCall(result.CallID)
	switch asked.Name {
	case "update_plan", "request_user_input":
		call = callOf(asked.Name, []byte(asked.Arguments))
		call.Answers = answers([]byte(asked.Arguments), result.Output)
		call.Outcome = agent.Succeeded
		ok = true
	case "shell", "shell_command", "exec_command", "apply_patch":
		if !r.header.hasItems() {
			call, ok = olderCall(asked, result.Output)
		}
	}
	call.ID = result.CallID
	return call, ok
}

func olderCall(asked modelsLine, result string) (call agent.Call, ran bool) {
	in := jsonl.Fields[struct {
		Command             json.RawMessage // a line, or its words
		Cmd, Workdir, Input string
	}]([]byte(asked.Arguments))
	line := cmp.Or(in.Cmd, jsonl.Fields[string](in.Command), commandLine(jsonl.Fields[[]string](in.Command)))
	output, exitCode, ran := splitResult(result)
	if asked.Name == "apply_patch" || strings.HasPrefix(line, "apply_patch") {
		call = patch.Call(cmp.Or(asked.Input, in.Input, line))
		ran = outcomeOf(exitCode) == agent.Succeeded
	} else {
		call = agent.Call{Name: agent.ShellName, Tool: agent.Shell, Command: line, Output: output, Background: exitCode == nil}
	}
	call.Outcome = outcomeOf(exitCode)
	if filepath.IsAbs(in.Workdir) {
		call.Dir = in.Workdir
	}
	return call, ran
}

var exitLine = plain.Pattern(`(?m)^(?:Exit code:|Process exited with code) (-?\d+)$`)

// splitResult reads either form of a result: JSON, or a heading and the output.
// There is no exit code while the command runs on.
func splitResult(result string) (output string, exitCode *int, ran bool) {
	asJSON := jsonl.Fields[struct {
		Output   string
		Metadata struct {
			ExitCode *int `json:"exit_code"`
		}
	}]([]byte(result))
	if asJSON.Metadata.ExitCode != nil {
		return asJSON.Output, asJSON.Metadata.ExitCode, true
	}
	heading, output, ran := strings.Cut(result, "\nOutput:\n")
	if match := exitLine().FindStringSubmatch(heading); match != nil {
		if code, err := strconv.Atoi(match[1]); err == nil {
			exitCode = &code
		}
	}
	return output, exitCode, ran
}
