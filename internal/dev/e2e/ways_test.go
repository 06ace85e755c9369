//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"strings"
	"testing"
)

// way writes a way whose body is its mark.
func (r *rig) way(id string, fields ...string) {
	r.Write(path.Join(".claude/ways", id, path.Base(id)+".md"), "---\n"+strings.Join(fields, "\n")+"\n---\n"+mark(id)+"\n")
}

func mark(id string) string { return "Guidance of [" + id + "]." }

// wantWays checks how many times each way is in a request, which holds the whole conversation.
func (r *rig) wantWays(request string, times int, ids ...string) {
	r.t.Helper()
	for _, id := range ids {
		if n := strings.Count(request, mark(id)); n != times {
			r.t.Errorf("the model has been sent %s %d times, want %d", id, n, times)
		}
	}
}

func at(tokens int, r reply) reply {
	r.tokens = tokens
	return r
}

func TestEveryKindOfTriggerReachesTheModel(t *testing.T) {
	r := newRig(t)
	r.way("start", "trigger: session-start")
	r.way("keyword", "pattern: ledger")
	r.way("meaning", "description: Changing the database", "vocabulary: schema column migration")
	r.way("command", "commands: ^git status")
	r.way("file", `files: ^export/.*\.go$`)
	r.way("tool", "tool_name: ^Read$")
	r.way("exists", "trigger: file-exists", "path: export/*.go", "refire: once")
	r.way("full", "trigger: context-threshold", "threshold: 50")
	r.way("elsewhere", "pattern: ledger", "when:", "  file_exists: Makefile")
	r.way("macro", "pattern: ledger", "macro: append")
	r.Write(".claude/ways/macro/macro.sh", `echo "On branch $(git branch --show-current)."`)
	r.way("after")
	r.Write(".claude/ways/after/postcheck.sh", `grep -q '"package export'`)
	r.Know("ways", "trust")
	r.launch(".")

	request := r.say("Hello.")
	r.wantWays(request, 1, "start")
	r.wantWays(request, 0, "keyword", "meaning", "command", "file", "tool", "exists", "full", "after")
	request = r.say("Give the ledger a new column in its schema.",
		bash("true && git status"), r.write("export/csv.go"), r.read("export/csv.go"))
	r.wantWays(request, 1, "keyword", "meaning", "command", "file", "tool", "macro", "after")
	r.holds(request, mark("macro")+"\nOn branch main.")
	r.wantWays(request, 0, "exists", "full", "elsewhere")
	r.say("Go on.", at(600000, reply{}))
	r.wantWays(r.say("And on."), 1, "start", "exists", "full")
}

func TestAWayIsHeldBackAndFiresAgain(t *testing.T) {
	r := newRig(t)
	r.way("money", "pattern: ledger", "refire: 0.1") // of a million tokens
	r.launch(".")
	r.wantWays(r.say("Open the ledger.", bash("true"), at(90000, reply{})), 1, "money")
	r.wantWays(r.say("The ledger again.", at(110000, reply{})), 1, "money")
	r.wantWays(r.say("The ledger once more.", at(220000, reply{})), 2, "money")
	r.wantWays(r.say("The ledger, within twice the distance.", at(800000, reply{})), 2, "money")
	r.holds(r.say("Go on.", at(800000, reply{})), "Log your decisions")

	r.say("/compact")
	request := r.say("Back to the ledger.")
	r.wantWays(request, 1, "money")
	r.lacks(request[strings.LastIndex(request, "=== KNOW: "):], "Log your decisions")
	r.wantWays(r.say("The ledger, yet again."), 1, "money")
}

func delegate(prompt string) reply {
	return reply{tool: "Agent", input: json.RawMessage(fmt.Sprintf(`{"description": "Work", "prompt": %q, "run_in_background": false}`, prompt))}
}

func TestWaysReachASubagentAndOutlastItsCompaction(t *testing.T) {
	r := newRig(t)
	r.way("theirs", "pattern: ledger", "scope: subagent")
	r.way("ours", "pattern: ledger", "scope: agent")
	r.launch(".")
	requests := r.sayWithSubagent("Delegate the ledger.", []reply{delegate("Check the ledger.")}, []reply{bash("true")})
	r.wantWays(requests[true], 1, "theirs")
	r.wantWays(requests[true], 0, "ours")
	r.wantWays(requests[false], 0, "theirs")

	requests = r.sayWithSubagent("Something else.", []reply{delegate("Say hello.")}, []reply{bash("true")})
	r.wantWays(requests[true], 0, "theirs")

	requests = r.sayWithSubagent("Again.", []reply{delegate("Close the ledger.")}, []reply{bash("true"), bash("true"), overflow()})
	r.wantCompactions(1)
	r.wantWays(requests[true], 1, "theirs")
}

func TestSubagentsStartedTogetherHaveTheirOwnWaysAfterOneCall(t *testing.T) {
	r := newRig(t)
	names := []string{"ledger", "abacus", "invoice", "receipt"}
	var calls []reply
	for _, name := range names {
		r.way(name, "pattern: "+name, "scope: subagent")
		calls = append(calls, delegate("Check the "+name+"."))
	}
	r.launch(".")
	r.model.firstOfSubagents = bash("true")
	r.say("Delegate them all.", together(calls...))
	last := map[string]string{}
	for _, sent := range r.model.sent() {
		for _, name := range names {
			if sent.subagent && strings.Contains(sent.text, "Check the "+name+".") {
				last[name] = sent.text
			}
		}
	}
	for _, name := range names {
		r.wantWays(last[name], 1, name)
	}
}

func TestAGateTurnsOneCallBack(t *testing.T) {
	r := newRig(t)
	r.way("gate", "commands: ^touch", "gate: true")
	r.launch(".", "--allowedTools", "Bash(touch:*)")
	request := r.say("Make the files.", together(bash("touch first"), bash("touch beside")), bash("touch retried"))
	r.wantWays(request, 1, "gate")
	r.holds(request, "This call was not run")
	for name, want := range map[string]bool{"first": false, "beside": false, "retried": true} {
		if _, err := os.Stat(r.Path(name)); (err == nil) != want {
			t.Errorf("%s exists: %t, want %t", name, err == nil, want)
		}
	}
}
