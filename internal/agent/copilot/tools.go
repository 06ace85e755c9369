package copilot

import (
	"cmp"
	"encoding/json"
	"iter"
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
	"github.com/git-know/git-know/internal/agent/patch"
)

// The tools that have no common name, and whose results say more than their input.
const (
	sqlTool       = "sql"
	readShellTool = "read_bash"
)

// toolOf takes the common names too, since Claude Code's hooks are sent those.
func toolOf(name string) (common string, tool agent.Tool) {
	switch name {
	case "view", "Read":
		return "Read", agent.Read
	case "edit", "apply_patch", agent.EditName:
		return agent.EditName, agent.Edit
	case "create", "Write":
		return "Write", agent.Write
	case "bash", "powershell", agent.ShellName:
		return agent.ShellName, agent.Shell
	case "task", "Agent":
		return "Agent", agent.Delegate
	case "ask_user", "AskUserQuestion":
		return "AskUserQuestion", agent.Ask
	case "read_powershell":
		return readShellTool, agent.Other
	}
	return name, agent.Other
}

// callOf returns what a tool's input says of a call.
func callOf(name string, input json.RawMessage) (call agent.Call) {
	call.Name, call.Tool = toolOf(name)
	// A patch is a string, and older versions put any input into one.
	if text := jsonl.Fields[string](input); strings.HasPrefix(text, "{") {
		input = json.RawMessage(text)
	} else if text != "" && call.Tool == agent.Edit {
		return patch.Call(text)
	}
	switch call.Tool {
	case agent.Read, agent.Edit, agent.Write:
		in := jsonl.Fields[struct {
			Path    string
			Old     string `json:"old_str"`
			New     string `json:"new_str"`
			Content string `json:"file_text"`
		}](input)
		if in.Path != "" {
			call.Paths = []string{in.Path}
		}
		call.Removed = strings.TrimSpace(in.Old)
		call.Added = strings.TrimSpace(in.New + in.Content)
	case agent.Shell:
		in := jsonl.Fields[struct {
			Command, Description, Mode string
			Detach                     bool
		}](input)
		call.Command = in.Command
		call.Description = in.Description
		call.Background = in.Mode == "async" || in.Detach
	case agent.Delegate:
		in := jsonl.Fields[struct {
			Prompt, Mode string
			Type         string `json:"agent_type"`
		}](input)
		call.Assignment = agent.Assignment{Prompt: in.Prompt, Type: in.Type}
		call.Background = in.Mode == "background"
	}
	return call
}

// A place is where in a session a call has ended.
type place struct {
	transcript string
	earlier    iter.Seq[[]byte] // its lines up to here, last first
	inSubagent bool
}

// withResult completes a call that did not fail.
func (at place) withResult(call agent.Call, input json.RawMessage, result string) agent.Call {
	call.Outcome = agent.Succeeded
	switch {
	case call.Tool == agent.Shell:
		call.Output, call.Outcome = outcomeOf(result)
	case call.Name == readShellTool:
		return at.withLateOutcome(call, jsonl.Fields[struct{ ShellID string }](input).ShellID, result)
	case call.Tool == agent.Delegate && !call.Background:
		call.Output = result
	case call.Tool == agent.Ask:
		call.Answers = answerIn(input, result)
	case call.Name == sqlTool && !at.inSubagent && changesTodos(jsonl.Fields[struct{ Query string }](input).Query):
		if todos, err := readTodos(at.transcript); err == nil { // otherwise the list stays as it was
			call.Tool, call.Todos = agent.SetTodos, todos
		}
	}
	return call
}

// outcomeOf reads the last line of a command's result, such as <shellId: 0 completed with exit code 3>.
func outcomeOf(result string) (output string, outcome agent.Outcome) {
	result = strings.TrimSpace(result)
	start := strings.LastIndex(result, "\n") + 1
	_, status, ended := strings.Cut(result[start:], " with exit code ")
	switch {
	case !ended || result[start] != '<':
		return result, agent.Unknown
	case status == "0>":
		return result[:start], agent.Succeeded
	}
	return cmp.Or(result[:start], "exit code "+strings.TrimSuffix(status, ">")), agent.Failed
}

// withLateOutcome turns the reading of a command that outlasted its call into that command, if it has ended.
func (at place) withLateOutcome(reading agent.Call, shell, result string) agent.Call {
	output, outcome := outcomeOf(result)
	if outcome == agent.Unknown {
		return reading
	}
	started, found := commandIn(at.earlier, shell)
	if !found {
		return reading
	}
	call := callOf(started.ToolName, started.Arguments)
	call.ID, call.Output, call.Outcome, call.Background = reading.ID, output, outcome, false
	return call
}

func answerIn(input json.RawMessage, result string) []agent.Answer {
	in := jsonl.Fields[struct{ Question, Message string }](input)
	for _, opening := range []string{"User responded:", "User selected:"} {
		if answer, found := strings.CutPrefix(result, opening); found {
			return []agent.Answer{{Question: cmp.Or(in.Question, in.Message), Text: strings.TrimSpace(answer)}}
		}
	}
	return nil
}
