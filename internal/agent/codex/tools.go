package codex

import (
	"encoding/json"
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
	"github.com/git-know/git-know/internal/agent/patch"
)

// callOf returns what a tool's input says of a call, given the tool's name in hooks.
// There is no tool for reading: the agent uses cat and the like.
func callOf(name string, input json.RawMessage) agent.Call {
	switch name {
	case "Bash":
		return agent.Call{Name: agent.ShellName, Tool: agent.Shell, Command: jsonl.Fields[struct{ Command string }](input).Command}
	case "apply_patch":
		return patch.Call(jsonl.Fields[struct{ Command string }](input).Command)
	case "update_plan":
		call := agent.Call{Name: "TodoWrite", Tool: agent.SetTodos}
		for _, todo := range jsonl.Fields[struct {
			Plan []struct{ Step, Status string }
		}](input).Plan {
			call.Todos = append(call.Todos, agent.Todo{Text: todo.Step, Status: todo.Status})
		}
		return call
	case "request_user_input":
		return agent.Call{Name: "AskUserQuestion", Tool: agent.Ask}
	case "collaborationspawn_agent", "spawn_agent":
		in := jsonl.Fields[struct {
			Message string
			Type    string `json:"agent_type"`
		}](input)
		return agent.Call{Name: "Agent", Tool: agent.Delegate, Assignment: agent.Assignment{Prompt: in.Message, Type: in.Type}}
	}
	return agent.Call{Name: name}
}

// answers pairs the questions of request_user_input with what the user chose or typed.
func answers(input json.RawMessage, response string) (all []agent.Answer) {
	given := jsonl.Fields[struct {
		Answers map[string]struct{ Answers []string }
	}]([]byte(response)).Answers
	for _, q := range jsonl.Fields[struct{ Questions []agent.Question }](input).Questions {
		all = q.AddAnswer(all, strings.Join(given[q.ID].Answers, "; "))
	}
	return all
}
