//go:build e2e

package e2e

import (
	"encoding/json"
	"strings"
	"testing"
)

func knowTool(name, input string) reply {
	return reply{tool: "mcp__know__" + name, input: json.RawMessage(input)}
}

func TestMCPServerUnderTheClient(t *testing.T) {
	r := newRig(t)
	r.Write("go.mod", "module billing\n")
	r.Write("report/rows.go", "package report\n\nfunc Rows() {}\n")
	r.Write("api/report.go", "package api\n\nimport \"billing/report\"\n\nvar handler = report.Rows\n")
	register := r.Command("claude", "mcp", "add", "know", "--", "git", "know", "mcp")
	register.Env = append(register.Env, r.env...)
	r.Output(register)

	r.launch(".", "--allowedTools", "mcp__know")
	r.say(instruction)
	r.holds(r.say(opening,
		knowTool("update", `{"task": "`+task+`"}`),
		knowTool("record", `{"kind": "decision", "text": "`+decision+`", "reason": "floats broke totals", "files": ["report/rows.go"]}`)),
		"Recorded decision D", "Call restore when you start")
	r.holds(r.say("What needs it?", knowTool("map", `{"path": "report/rows.go", "reverse": true}`)), "└── api/report.go (Rows)")
	r.holds(r.say("Why?", knowTool("why", `{"target": "report/rows.go"}`)), "dev@example.com's agent")
	r.holds(r.say("What did I say?", knowTool("search", `{"words": "vendored"}`)), "message    "+instruction)
	r.holds(r.say("A mistake.", knowTool("show", `{"id": "Dzzzzz"}`)), `no record has the id "Dzzzzz"`)
	r.holds(r.briefing(r.say("Where are we?", knowTool("restore", `{}`))), "CURRENT TASK: "+task, instruction)

	// What went in through the server comes back through the hooks.
	r.say("/compact")
	r.holds(r.briefing(r.say("Go on.")), "Post-Compaction", decision+" — floats broke totals (agent)", "CURRENT TASK: "+task)

	// The server outlives the session that it was started in.
	r.say("/clear")
	briefing := r.briefing(r.say("Something new.", knowTool("restore", `{}`)))
	r.holds(briefing, "Post-Compaction", decision)
	r.lacks(briefing, instruction)
	if len(r.asked) > 0 {
		t.Errorf("the agent needed permission for %s", strings.Join(r.asked, ", "))
	}
}
