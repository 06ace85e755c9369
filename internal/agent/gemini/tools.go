package gemini

import (
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
)

const delegateTool = "invoke_agent"

func toolOf(name string) (common string, tool agent.Tool) {
	switch name {
	case "read_file":
		return "Read", agent.Read
	case "replace":
		return agent.EditName, agent.Edit
	case "write_file":
		return "Write", agent.Write
	case "run_shell_command":
		return agent.ShellName, agent.Shell
	case "write_todos":
		return "TodoWrite", agent.SetTodos
	case "ask_user":
		return "AskUserQuestion", agent.Ask
	case delegateTool:
		return "Agent", agent.Delegate
	}
	return name, agent.Other
}

// callOf returns what a tool's input says of a call, in a session that was started in a directory.
func callOf(name string, input json.RawMessage, dir string) agent.Call {
	call := agent.Call{Dir: dir}
	call.Name, call.Tool = toolOf(name)
	switch call.Tool {
	case agent.Read, agent.Edit, agent.Write:
		in := jsonl.Fields[struct {
			Path    string `json:"file_path"`
			Old     string `json:"old_string"`
			New     string `json:"new_string"`
			Content string
		}](input)
		if in.Path != "" {
			call.Paths = []string{from(dir, in.Path)}
		}
		call.Removed = strings.TrimSpace(in.Old)
		call.Added = strings.TrimSpace(in.New + in.Content)
	case agent.Shell:
		in := jsonl.Fields[struct {
			Command, Description string
			Dir                  string `json:"dir_path"`
			Background           bool   `json:"is_background"`
		}](input)
		call.Command = in.Command
		call.Description = in.Description
		call.Background = in.Background
		call.Dir = from(dir, in.Dir)
	case agent.SetTodos:
		call.Todos = todosIn(input)
	case agent.Delegate:
		in := jsonl.Fields[struct {
			Prompt string
			Type   string `json:"agent_name"`
		}](input)
		call.Assignment = agent.Assignment{Prompt: in.Prompt, Type: in.Type}
	}
	return call
}

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func todosIn(input json.RawMessage) (todos []agent.Todo) {
	for _, todo := range jsonl.Fields[struct {
		Todos []struct{ Description, Status string }
	}](input).Todos {
		switch todo.Status {
		case "cancelled":
			continue
		case "blocked":
			todo.Status = "pending"
		}
		todos = append(todos, agent.Todo{Text: todo.Description, Status: todo.Status})
	}
	return todos
}

// addResult completes a call that did not fail, from what the model was told.
func addResult(call *agent.Call, input json.RawMessage, result string) {
	result = strings.TrimSpace(withoutHookContext(result))
	result = strings.TrimSuffix(strings.TrimPrefix(result, "<untrusted_context>\n"), "\n</untrusted_context>")
	call.Outcome = agent.Succeeded
	switch call.Tool {
	case agent.Shell:
		addCommandResult(call, result)
	case agent.Delegate:
		call.Output = result
		if _, report, found := strings.Cut(result, "\nResult:\n"); found {
			call.Output = report
		}
	case agent.Ask:
		call.Answers = answersIn(input, result)
	}
}

// addCommandResult reads the lines that follow a command's output. That of the exit code is there only after a failure.
func addCommandResult(call *agent.Call, result string) {
	output, ran := strings.CutPrefix(result, "Output: ")
	if !ran {
		call.Output = result
		call.Outcome = agent.Unknown
		call.Background = call.Background || strings.Contains(result, " background")
		if strings.HasPrefix(result, "Command was cancelled") {
			call.Outcome = agent.Interrupted
		}
		return
	}
	failure := ""
	for _, label := range []string{"Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: "} { // the last first
		start := strings.LastIndex(output, "\n")
		if start < 0 || !strings.HasPrefix(output[start+1:], label) {
			continue
		}
		// A command may print such a line itself, and the client never writes a 0.
		if line := output[start+1:]; line != label+"0" && (label == "Signal: " || label == "Exit Code: ") {
			failure = line
		}
		output = output[:start]
	}
	call.Output = output
	if output == "(empty)" {
		call.Output = failure
	}
	if failure != "" {
		call.Outcome = agent.Failed
	}
}

func answersIn(input json.RawMessage, result string) (all []agent.Answer) {
	given := jsonl.Fields[struct{ Answers map[string]string }]([]byte(result)).Answers // by the question's place
	for i, question := range jsonl.Fields[struct{ Questions []agent.Question }](input).Questions {
		all = question.AddAnswer(all, given[strconv.Itoa(i)])
	}
	return all
}
