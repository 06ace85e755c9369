//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	projectDecision = "Dates are UTC"
	fileDecision    = "Rows are streamed, never loaded whole"
	inferredLesson  = "Spreadsheets drop leading zeros"
	reportFile      = "report/rows.go"
)

// newAgentRig has a client, a project with a file and a decision, and the hooks of the agents that are named.
func newAgentRig(t *testing.T, c client, agents ...string) *rig {
	r := newBareRig(t, c)
	r.Write(reportFile, "package report\n")
	r.Check(os.Mkdir(r.Path("export"), 0o755)) // Copilot's tool makes no directory
	r.Git("add", reportFile)
	r.Git("commit", "-q", "-m", "Add the report")
	r.Know(append([]string{"install"}, agents...)...)
	r.Know("decide", projectDecision)
	r.wantStatus("")
	return r
}

// wantSessions checks whose sessions have been kept, newest first.
func (r *rig) wantSessions(agents ...string) {
	r.t.Helper()
	var sessions []struct{ Agent string }
	r.Check(json.Unmarshal([]byte(r.Know("sessions", "--all", "--json")), &sessions))
	var got []string
	for _, session := range sessions {
		got = append(got, session.Agent)
	}
	if !slices.Equal(got, agents) {
		r.t.Errorf("there are sessions of %q, want %q", got, agents)
	}
}

// wantDecidedBy checks that a decision is stored once, as an agent's.
func (r *rig) wantDecidedBy(agent, text string) {
	r.t.Helper()
	type record struct{ Text, Origin, Agent string }
	var decisions []record
	r.Check(json.Unmarshal([]byte(r.Know("log", "--kind", "decision", "--json")), &decisions))
	decisions = slices.DeleteFunc(decisions, func(d record) bool { return d.Text != text })
	if want := []record{{text, "agent", agent}}; !slices.Equal(decisions, want) {
		r.t.Errorf("the stored decision is %+v, want %+v", decisions, want)
	}
}

func TestEachAgentHasTheWholeMemory(t *testing.T) {
	for _, each := range []struct {
		name, agent string
		client      client
		summariser  bool // there is a way to ask it, and to read its answer
	}{
		{"claude", "claude", &claude{}, true},
		{"codex", "codex", &codex{}, true},
		{"codex-with-openai", "codex", &codex{provider: "OpenAI"}, false},
		{"copilot", "copilot", &copilot{}, true},
		{"gemini", "gemini", &gemini{}, true},
		{"opencode", "opencode", &opencode{}, true},
	} {
		t.Run(each.name, func(t *testing.T) {
			r := newAgentRig(t, each.client, each.agent)
			r.launch(".")
			r.isBriefedAtStart()
			r.isGivenWhatBearsOnItsWork()
			r.isBriefedAfterAnAutomaticCompaction()
			r.isBriefedAfterAManualCompaction()
			r.quit()
			r.isBriefedOnResume()
			r.quit()
			r.Settle()
			if each.summariser { // only now, since Copilot may be late in writing the summary down
				r.hasAskedTheSummariser()
			}

			r.wantDecidedBy(each.agent, decision)
			r.wantSessions(each.agent)
			r.holdsOnce(r.Know("search", "zlib"), conclusion)
			r.holdsOnce(r.Know("search", "vendored"), instruction)
			r.wantStatus("?? export/csv.go\n?? export/tsv.go\n")
			if len(r.asked) > 0 {
				t.Errorf("the agent needed permission for %q", r.asked)
			}
		})
	}
}

func (r *rig) isBriefedAtStart() {
	r.say(opening,
		bash(`git know update --task "`+task+`"`),
		r.write("export/csv.go"),
		bash(`git know decide "`+decision+`" -r "floats broke totals" --file export/csv.go`),
		reply{text: conclusion})
	request := r.firstRequest()
	r.holds(r.briefing(request), projectDecision)
	r.holdsOnce(request, "=== END KNOW CONTEXT ===")
	r.holds(request, "git know decide") // the usage rule
	r.say(instruction)
}

func (r *rig) isGivenWhatBearsOnItsWork() {
	// These are newer than the briefing, so only the file, the command and the prompt can bring them.
	r.Know("decide", fileDecision, "--file", reportFile)
	r.userWay("keyword", "pattern: ledger")
	r.userWay("command", "commands: ^git status")
	request := r.say("Look around the ledger.", r.read(reportFile), bash("git status"))
	r.lacks(r.firstRequest(), fileDecision, mark("command"))
	r.wantWays(r.firstRequest(), 1, "keyword")
	r.holdsOnce(request, fileDecision)
	r.wantWays(request, 1, "keyword", "command")
}

// userWay is a way outside the repository.
func (r *rig) userWay(id, field string) {
	r.Write(filepath.Join(r.Home, ".config/agent-ways/ways", id, id+".md"), "---\n"+field+"\n---\n"+mark(id)+"\n")
}

// wantRecovery checks the briefing that follows a compaction.
func (r *rig) wantRecovery(request string, files ...string) {
	r.t.Helper()
	r.holdsOnce(request, "Post-Compaction Context Recovery")
	briefing := r.briefing(request)
	r.holds(briefing, "Post-Compaction Context Recovery", decision+" — floats broke totals (agent)", "CURRENT TASK: "+task, `"`+instruction+`"`)
	for _, file := range files {
		r.holds(briefing, file+" (")
	}
}

func (r *rig) isBriefedAfterAnAutomaticCompaction() {
	r.say("Go on.", overflow(), bash(cmp.Or(r.model.client.awaitSummary, "true")), bash("true"))
	requests := slices.DeleteFunc(r.model.sent(), func(sent request) bool { return strings.Contains(sent.text, "Recorded decision") })
	if r.model.summaries() == 0 || len(requests) == 0 {
		r.t.Fatal("the client did not compact")
	}
	for _, sent := range requests { // the first has it, and no later one has lost it
		r.wantRecovery(sent.text, "export/csv.go")
	}
}

func (r *rig) isBriefedAfterAManualCompaction() {
	r.say("And on.", r.write("export/tsv.go"))
	r.say("Tell me about the weather.") // Gemini CLI may take a question mark for the key that shows its help
	r.model.answerWith("keep: " + instruction + "\nlesson: " + inferredLesson + " | | export/tsv.go")
	before := r.model.summaries()
	r.client.compact()
	if r.model.summaries() == before {
		r.t.Fatal("the client did not compact")
	}
	r.say("Once more.", bash("true"))
	for _, sent := range r.model.sent() {
		r.wantRecovery(sent.text, "export/csv.go", "export/tsv.go")
	}
}

func (r *rig) hasAskedTheSummariser() {
	r.holds(r.model.lastCompaction().text, "git know asks", "keep: the first ten words")
	r.holds(r.Know("log", "--kind", "lesson"), inferredLesson, "inferred")
}

func (r *rig) isBriefedOnResume() {
	const meanwhile = "Totals are rounded last"
	r.Know("decide", meanwhile)
	r.client.resume()
	request := r.say("Say where we were.")
	r.holds(request, "Once more.")
	r.holds(r.briefing(request), meanwhile)
}

// These two clients stop a tool if a hook before it fails.
func TestAToolRunsWhenTheProgramIsMissing(t *testing.T) {
	for agent, c := range map[string]client{"copilot": &copilot{}, "opencode": &opencode{}} {
		t.Run(agent, func(t *testing.T) {
			r := newBareRig(t, c)
			// The hooks may name the program by its real path, so it must be one that can be removed.
			program := filepath.Join(r.Bin, "git-know")
			r.Check(os.Remove(program))
			r.Output(r.Command("cp", os.Getenv("E2E_PROGRAM"), program))
			r.Know("install", agent)
			r.Know("decide", projectDecision)
			r.launch(".")
			r.holds(r.say("Hello."), projectDecision)

			r.Settle()
			r.Check(os.Remove(program))
			request := r.say(opening, r.write("csv.go"), bash("echo sea''lion"))
			r.holds(request, "sealion")
			r.lacks(request, "git-know", "ENOENT")
			r.wantStatus("?? csv.go\n")
		})
	}
}

// Copilot also runs the hooks in Claude Code's settings.
func TestCopilotBesideClaudeCodeIsCapturedOnceAsItself(t *testing.T) {
	for name, agents := range map[string][]string{"both": {"claude", "copilot"}, "claude-alone": {"claude"}} {
		t.Run(name, func(t *testing.T) {
			r := newAgentRig(t, &copilot{}, agents...)
			r.launch(".")
			r.isBriefedAtStart()
			r.isGivenWhatBearsOnItsWork()
			r.client.compact()
			r.wantRecovery(r.say("Go on."), "export/csv.go")
			r.quit()
			r.Settle()

			r.wantSessions("copilot")
			r.wantDecidedBy("copilot", decision)
			r.holdsOnce(r.Know("search", "zlib"), conclusion)
			r.holdsOnce(r.Know("search", "vendored"), instruction)
		})
	}
}

func TestCopilotRecordsWithoutAsking(t *testing.T) {
	r := newAgentRig(t, &copilot{asks: true}, "copilot")
	r.launch(".")
	r.say("Decide.", bash(`git know decide "`+decision+`"`))
	r.wantDecidedBy("copilot", decision)
	for _, command := range []string{"git know push", "git know log; touch smuggled"} {
		r.asked = nil
		r.say("Try this.", bash(command))
		r.holds(strings.Join(r.asked, ""), command)
	}
	r.wantStatus("")
}

func TestATaskBegunInClaudeCodeGoesOnInCodex(t *testing.T) {
	r := newAgentRig(t, &claude{}, "claude", "codex")
	r.launch(".")
	r.isBriefedAtStart()
	r.quit()

	r.use(&codex{})
	r.launch(".")
	briefing := r.briefing(r.say("Carry on with the export."))
	r.holds(briefing, task, decision+" — floats broke totals (agent)", "LAST SESSION: ended")
	// Codex follows the briefing's pointer, inside its sandbox.
	pointer := regexp.MustCompile(`git know restore --session [\w-]+`).FindString(briefing)
	r.holds(r.say("Pick it up.", bash(pointer)), instruction, "export/csv.go (write)")
	r.holds(r.say("What was found?", bash("git know search zlib")), conclusion)
	r.say("Decide the rest.", bash(`git know decide "`+fileDecision+`" --file export/csv.go`))
	r.quit()
	r.Settle()

	r.wantSessions("codex", "claude")
	r.wantDecidedBy("claude", decision)
	r.wantDecidedBy("codex", fileDecision)
}

// The refusal also shows that Codex's other decisions get through by the rule, and not for want of a sandbox.
func TestCodexSandboxAllowsReadingAndExplainsARefusal(t *testing.T) {
	r := newAgentRig(t, &codex{}, "codex")
	r.launch(".")
	r.isBriefedAtStart()
	// A search cannot store the latest turns from in there. It must find those that the agent no longer has.
	r.client.compact()
	r.say("Go on.")
	r.Settle()
	// sandboxed returns a command's output. The rule does not cover what follows a cd.
	sandboxed := func(command string) string {
		request := r.say("Try this.", bash("cd export; git know "+command))
		return request[strings.LastIndex(request, "exit_code"):]
	}
	for command, want := range map[string]string{
		"search zlib": conclusion, "restore": instruction, "sessions": task, "log": decision, "why csv.go": decision, "map csv.go": "csv.go",
	} {
		r.holds(sandboxed(command), `exit_code":0`, want)
	}
	r.holds(sandboxed(`decide "`+fileDecision+`"`), "sandbox", "with no cd")
	r.lacks(r.Know("log"), fileDecision)
}
