package opencode

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
	"github.com/git-know/git-know/internal/agent/patch"
)

// A toolPart is a call, as the database holds it and as the plugin passes it on.
type toolPart struct {
	Tool, CallID string
	State        struct {
		Status          string
		Input, Metadata json.RawMessage
		Output, Error   string
		Time            struct{ End int64 }
	}
}

// call returns what a tool's input says of a call in a session's directory.
func (p toolPart) call(dir string) agent.Call {
	call := callOf(p.Tool, p.State.Input)
	call.ID = p.CallID
	if !filepath.IsAbs(call.Dir) {
		call.Dir = filepath.Join(dir, call.Dir)
	}
	return call
}

func callOf(tool string, input json.RawMessage) agent.Call {
	switch tool {
	case "read":
		return fileCall("Read", agent.Read, input)
	case "write":
		return fileCall("Write", agent.Write, input)
	case "edit":
		return fileCall(agent.EditName, agent.Edit, input)
	case "apply_patch":
		return patch.Call(jsonl.Fields[struct{ PatchText string }](input).PatchText)
	case "bash":
		in := jsonl.Fields[struct{ Command, Description, Workdir string }](input)
		return agent.Call{Name: agent.ShellName, Tool: agent.Shell, Command: in.Command, Description: in.Description, Dir: in.Workdir}
	case "todowrite":
		return agent.Call{Name: "TodoWrite", Tool: agent.SetTodos, Todos: todosIn(input)}
	case "question":
		return agent.Call{Name: "AskUserQuestion", Tool: agent.Ask}
	case "task":
		in := jsonl.Fields[struct {
			Prompt string
			Type   string `json:"subagent_type"`
		}](input)
		return agent.Call{Name: "Agent", Tool: agent.Delegate, Assignment: agent.Assignment{Prompt: in.Prompt, Type: in.Type}}
	}
	return agent.Call{Name: tool}
}

func fileCall(name string, tool agent.Tool, input json.RawMessage) agent.Call {
	in := jsonl.Fields[struct{ FilePath, OldString, NewString, Content string }](input)
	call := agent.Call{Name: name, Tool: tool, Removed: strings.TrimSpace(in.OldString), Added: strings.TrimSpace(in.NewString + in.Content)}
	if in.FilePath != "" {
		call.Paths = []string{in.FilePath}
	}
	return call
}

func todosIn(input json.RawMessage) (todos []agent.Todo) {
	for _, todo := range jsonl.Fields[struct {
		Todos []struct{ Content, Status string }
	}](input).Todos {
		if todo.Status != "cancelled" {
			todos = append(todos, agent.Todo{Text: todo.Content, Status: todo.Status})
		}
	}
	return todos
}

// finishedCall adds the result. A command with an error never ran: one that fails is completed, with its exit status.
func (p toolPart) finishedCall(dir string) (call agent.Call, ran bool) {
	call = p.call(dir)
	if p.State.Status != "completed" {
		call.Outcome = agent.Failed
		call.Output = p.State.Error
		return call, p.State.Status == "error" && call.Tool != agent.Shell
	}
	call.Outcome = agent.Succeeded
	switch call.Tool {
	case agent.Shell:
		call.Output = p.State.Output
		if exit := jsonl.Fields[struct{ Exit *int }](p.State.Metadata).Exit; exit == nil { // it was stopped, or ran out of time
			call.Outcome = agent.Unknown
		} else if *exit != 0 {
			call.Outcome = agent.Failed
		}
	case agent.Delegate:
		call.Sub = jsonl.Fields[struct{ SessionID string }](p.State.Metadata).SessionID
		call.Output = reportIn(p.State.Output)
	case agent.Ask:
		call.Answers = answers(p.State.Input, p.State.Metadata)
	}
	return call, true
}

// reportIn returns a subagent's last message, from a task's output.
func reportIn(output string) string {
	if _, rest, tagged := strings.Cut(output, "<task_result>"); tagged {
		output = rest[:max(0, strings.LastIndex(rest, "</task_result>"))]
	}
	return strings.TrimSpace(output)
}

// answers pairs the questions with what the user chose or typed for each.
func answers(input, metadata json.RawMessage) (all []agent.Answer) {
	given := jsonl.Fields[struct{ Answers [][]string }](metadata).Answers
	questions := jsonl.Fields[struct{ Questions []agent.Question }](input).Questions
	for i, q := range questions[:min(len(questions), len(given))] {
		all = q.AddAnswer(all, strings.Join(given[i], "; "))
	}
	return all
}
