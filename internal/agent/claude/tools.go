package claude

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/git-know/git-know/internal/agent"
)

func toolOf(name string) agent.Tool {
	switch name {
	case "Read":
		return agent.Read
	case "Edit", "MultiEdit", "NotebookEdit":
		return agent.Edit
	case "Write":
		return agent.Write
	case "Bash":
		return agent.Shell
	case "TodoWrite":
		return agent.SetTodos
	case "TaskCreate", "TaskUpdate":
		return agent.ChangeTodo
	case "AskUserQuestion":
		return agent.Ask
	case "ExitPlanMode":
		return agent.Propose
	case "Agent", "Task":
		return agent.Delegate
	}
	return agent.Other
}

// fields reads a tool's input or response. Each tool has a type of its own,
// because the first use of a type costs a hook time for each of its fields.
func fields[T any](data json.RawMessage) (into T) {
	_ = json.Unmarshal(data, &into) // a field of another shape is left empty, and the rest still count
	return into
}

// callOf returns what a tool's input says of a call. Claude Code's names are the common ones.
func callOf(name string, input json.RawMessage) agent.Call {
	if name == "PowerShell" { // it has Bash's fields, and a way about commands is meant for both
		name = agent.ShellName
	}
	call := agent.Call{Name: name, Tool: toolOf(name)}
	switch call.Tool {
	case agent.Read, agent.Edit, agent.Write:
		in := fields[struct {
			FilePath     string `json:"file_path"`
			NotebookPath string `json:"notebook_path"`
		}](input)
		call.Paths = onePath(cmp.Or(in.FilePath, in.NotebookPath))
	case agent.Shell:
		in := fields[struct {
			Command, Description string
			Background           bool `json:"run_in_background"`
		}](input)
		call.Command = in.Command
		call.Description = in.Description
		call.Background = in.Background
	case agent.SetTodos:
		for _, todo := range fields[struct {
			Todos []struct{ Content, Status string }
		}](input).Todos {
			call.Todos = append(call.Todos, agent.Todo{Text: todo.Content, Status: todo.Status})
		}
	case agent.ChangeTodo:
		in := fields[struct {
			Subject, Status string
			TaskID          json.RawMessage
		}](input)
		call.Todos = []agent.Todo{{ID: taskID(in.TaskID), Text: in.Subject, Status: in.Status}}
	case agent.Delegate:
		in := fields[struct {
			Prompt string
			Type   string `json:"subagent_type"`
			Team   string `json:"team_name"`
		}](input)
		call.Assignment = agent.Assignment{Prompt: in.Prompt, Type: in.Type, Teammate: in.Team != ""}
	}
	return call
}

func onePath(path string) []string {
	if path == "" {
		return nil
	}
	return []string{path}
}

// taskID accepts a string or a number.
func taskID(raw json.RawMessage) string { return strings.Trim(string(raw), `"`) }

func addFailure(call *agent.Call, message string) {
	call.Outcome = agent.Failed
	call.Output = cmp.Or(message, "failed")
}

// addResponse completes a call that did not fail.
func addResponse(call *agent.Call, input, response json.RawMessage) {
	call.Outcome = agent.Succeeded
	switch call.Name {
	case "Bash":
		out := fields[struct {
			Stdout, Stderr, BackgroundTaskID string
			Interrupted                      bool
			GitOperation                     struct{ Commit struct{ SHA string } }
		}](response)
		call.Output = out.Stdout + "\n" + out.Stderr
		call.Commit = out.GitOperation.Commit.SHA
		call.Background = call.Background || out.BackgroundTaskID != ""
		if call.Background || out.Interrupted {
			call.Outcome = agent.Unknown
		}
	case "Edit", "MultiEdit", "NotebookEdit", "Write":
		addChange(call, input)
	case "Agent", "Task":
		out := fields[struct {
			AgentID string
			Content content
		}](response)
		call.Sub = out.AgentID
		call.Output = out.Content.text() // there is none yet if it runs in the background
	case "TaskCreate":
		created := fields[struct{ Task struct{ ID json.RawMessage } }](response).Task
		call.Todos[0].ID = cmp.Or(taskID(created.ID), call.Todos[0].Text)
		call.Todos[0].Status = "pending"
	case "AskUserQuestion":
		call.Answers = answers(fields[questionnaire](input), fields[questionnaire](response))
	case "ExitPlanMode":
		type plan struct{ Plan, FilePath string }
		approved := fields[plan](response)
		call.Plan = strings.TrimSpace(cmp.Or(approved.Plan, fields[plan](input).Plan))
		call.Paths = onePath(approved.FilePath)
	}
}

func addChange(call *agent.Call, input json.RawMessage) {
	type replacement struct {
		Old string `json:"old_string"`
		New string `json:"new_string"`
	}
	in := fields[struct {
		replacement
		Edits   []replacement
		Content string
		Cell    string `json:"new_source"`
	}](input)
	all := append(in.Edits, in.replacement, replacement{New: in.Content + in.Cell})
	var removed, added []string
	for _, r := range all {
		removed = append(removed, r.Old)
		added = append(added, r.New)
	}
	call.Removed = strings.TrimSpace(strings.Join(removed, "\n"))
	call.Added = strings.TrimSpace(strings.Join(added, "\n"))
}

type questionnaire struct {
	Questions []agent.Question
	Answers   map[string]string
}

func answers(input, response questionnaire) (all []agent.Answer) {
	for _, q := range input.Questions {
		all = q.AddAnswer(all, cmp.Or(response.Answers[q.Question], input.Answers[q.Question]))
	}
	return all
}
