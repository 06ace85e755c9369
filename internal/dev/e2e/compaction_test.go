//go:build e2e

package e2e

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const (
	opening     = "Add a CSV export for invoices."
	instruction = "Never touch the vendored tax tables."
	decision    = "Amounts stay in integer cents"
	task        = "CSV export behind a flag"
)

func (r *rig) workOnExport() {
	r.say(opening,
		bash(`git know update --task "`+task+`"`),
		r.write("export/csv.go"),
		bash(`git know decide "`+decision+`" -r "floats broke totals" --file export/csv.go`))
	r.say(instruction)
	r.say("What is the weather like?")
	if len(r.asked) > 0 {
		r.t.Errorf("the agent needed permission for %q", r.asked)
	}
}

func TestThreeCompactionsLoseNothing(t *testing.T) {
	r := newRig(t)
	r.launch(".")
	r.workOnExport()
	check := func(n int, request string) {
		t.Helper()
		r.wantCompactions(n)
		briefing := r.briefing(request)
		r.holds(briefing, "Post-Compaction Context Recovery", decision+" — floats broke totals (agent)",
			"CURRENT TASK: "+task, "export/csv.go (write)", `"`+instruction+`"`)
		r.lacks(briefing, "weather")
		// Nothing but the briefing has kept the instruction.
		r.lacks(strings.ReplaceAll(request, briefing, ""), instruction)
	}
	r.say("/compact")
	check(1, r.say("Go on."))
	check(2, r.say("And on.", bash("true"), overflow()))
	r.say("/compact")
	check(3, r.say("Once more."))
	r.wantStatus("?? export/csv.go\n")
}

func TestClearAndRestartPointBackWithoutQuoting(t *testing.T) {
	r := newRig(t)
	r.launch(".")
	r.workOnExport()
	check := func(request string) string {
		t.Helper()
		briefing := r.briefing(request)
		r.holds(briefing, decision, "LAST SESSION: ended", "git know restore --session ")
		r.lacks(request, opening, instruction, "weather")
		return regexp.MustCompile(`--session (\S+)`).FindStringSubmatch(briefing)[1]
	}
	r.say("/clear")
	first := check(r.say("Something new."))
	r.quit()

	r.launch(".")
	request := r.say("Another day.")
	if second := check(request); second == first {
		t.Errorf("after the restart the pointer is still to session %s", first)
	}
	r.lacks(request, "Something new.")
	r.holds(r.say("Pick it up.", bash("git know restore --session "+first)), instruction, "export/csv.go (write)")
}

func TestResumeTellsWhatChanged(t *testing.T) {
	r := newRig(t)
	r.launch(".")
	r.workOnExport()
	r.quit()
	r.Know("decide", "Dates are UTC")
	r.Write("export/csv.go", "package export // by hand\n")

	r.launch(".", "--continue")
	briefing := r.briefing(r.say("Where were we?"))
	r.holds(briefing, "Session Resumed", "dev@example.com added", "Dates are UTC", "export/csv.go was changed outside this session")
	r.lacks(briefing, decision)
}

func TestSubagentGetsItsOwnBriefing(t *testing.T) {
	r := newRig(t)
	r.launch(".")
	r.workOnExport()
	delegate := reply{tool: "Agent", input: json.RawMessage(`{"description": "Docs", "prompt": "Document the export flag.", "run_in_background": false}`)}
	requests := r.sayWithSubagent("Delegate the docs.", []reply{delegate}, []reply{r.write("docs/flag.md"), bash("true"), overflow()})
	r.wantCompactions(1)
	briefing := r.briefing(requests[true])
	r.holds(briefing, `(from the agent that started you): "Document the export flag."`, "docs/flag.md (write)", decision)
	r.lacks(briefing, "export/csv.go (", instruction)

	r.say("/compact")
	briefing = r.briefing(r.say("Go on."))
	r.holds(briefing, "export/csv.go (write)", "docs/flag.md (by a subagent)")
}

func TestShellEditsAndRefusalsInAWorktreeSubdirectory(t *testing.T) {
	r := newRig(t)
	tree := filepath.Join(r.Root, "tree")
	r.Git("worktree", "add", "-q", "-b", "feat", tree)
	r.Write(filepath.Join(tree, "web/app.js"), "old\n")
	r.Write(filepath.Join(tree, "secret.txt"), "the file behind the at sign\n")
	r.Know("update", "--rule", "Ask before reading @../../secret.txt or @"+filepath.Join(tree, "secret.txt"))
	id := strings.Fields(r.Know("decide", decision))[2]

	r.denial = "No, keep every decision until the release."
	r.launch(filepath.Join(tree, "web"), "--allowedTools", "Bash(sed:*)")
	request := r.say("Tidy the web app.", bash("sed -i s/old/new/ app.js"), bash("git know forget "+strings.TrimSuffix(id, ":")))
	r.holds(request, "# Project context: billing", "Ask before reading", "git know decide")
	r.lacks(request, "the file behind the at sign")
	if len(r.asked) != 1 || !strings.Contains(r.asked[0], "git know forget") {
		t.Errorf("the client asked about %q, want the forget alone", r.asked)
	}
	r.say("Thanks.")
	r.say("/compact")
	briefing := r.briefing(r.say("Go on."))
	r.holds(briefing, "STATE: feat", "web/app.js (shell)", "rejecting `git know forget", r.denial, decision)
	r.lacks(briefing, "secret.txt (shell)")
}
