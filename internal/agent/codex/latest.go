package codex

import (
	"bytes"
	"cmp"
	"iter"
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
)

// The questions here are about what has just happened, and read a transcript backwards.

// nearby yields the items among the first lines that hold a word. Others are not parsed.
func nearby(lines iter.Seq[[]byte], word string) iter.Seq[item] {
	const maxLines = 100 // which allows for many calls at once
	return func(yield func(item) bool) {
		seen := 0
		for raw := range lines {
			if seen++; seen > maxLines {
				return
			}
			if kindOf(raw) == itemLine && bytes.Contains(raw, []byte(word)) && !yield(itemIn(raw)) {
				return
			}
		}
	}
}

// lastCall returns a call that has just ended. A patch that came through the shell has the command's id.
func lastCall(path, id, outerID string) (agent.Call, bool) {
	id = cmp.Or(outerID, id)
	for it := range nearby(jsonl.Backwards(path), id) {
		if it.ID == id && id != "" {
			return it.call()
		}
	}
	return agent.Call{}, false
}

// approval is the prompt that the client sends when the user accepts a plan.
const approval = "Implement the plan."

// approvedPlan returns the last plan among earlier lines, as the call that proposed it.
func approvedPlan(before iter.Seq[[]byte]) agent.Call {
	for it := range nearby(before, `"Plan"`) {
		if it.Type == "Plan" {
			return agent.Call{ID: it.ID, Tool: agent.Propose, Outcome: agent.Succeeded, Plan: strings.TrimSpace(it.Text)}
		}
	}
	return agent.Call{}
}

// lastWords returns what the agent said last among earlier lines, unless it has called a tool since.
func lastWords(before iter.Seq[[]byte]) string {
	for it := range nearby(before, "") {
		switch it.Type {
		case "AgentMessage":
			return it.Content.text()
		case "UserMessage", "CommandExecution", "FileChange":
			return ""
		}
	}
	return ""
}

// threadOf returns the id of the subagent that earlier lines know by a name, such as /root/writer.
func threadOf(before iter.Seq[[]byte], name string) string {
	for it := range nearby(before, name) {
		if it.Agent == name {
			return it.Thread
		}
	}
	return ""
}

// lastSummary is "" if the server made the compaction.
func lastSummary(path string) string {
	for raw := range jsonl.Backwards(path) {
		if kindOf(raw) == compactionLine {
			return summaryIn(raw)
		}
	}
	return ""
}

func summaryIn(raw []byte) string {
	const preface = "Another language model started to solve this problem" // one line
	summary := jsonl.Fields[struct{ Payload struct{ Message string } }](raw).Payload.Message
	if strings.HasPrefix(summary, preface) {
		_, summary, _ = strings.Cut(summary, "\n")
	}
	return strings.TrimSpace(summary)
}

func usage(path string, _ bool, _ int) agent.Usage {
	const usualWindow = 258_400 // until the first reply says
	type count struct {
		Last struct {
			Total int `json:"total_tokens"`
		} `json:"last_token_usage"`
		Window int `json:"model_context_window"`
	}
	for raw := range jsonl.Backwards(path) {
		if kindOf(raw) != countLine {
			continue
		}
		if c := jsonl.Fields[struct{ Payload struct{ Info *count } }](raw).Payload.Info; c != nil { // nil if it is only about rate limits
			return agent.Usage{Tokens: max(0, c.Last.Total), Window: cmp.Or(max(0, c.Window), usualWindow)}
		}
	}
	return agent.Usage{Window: usualWindow}
}
