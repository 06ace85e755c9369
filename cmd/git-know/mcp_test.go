package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-know/git-know/internal/dev/scratch"
)

// An mcpClient is the SDK's client, connected to `git know mcp`.
type mcpClient struct {
	*sdk.ClientSession
	t *testing.T
}

func connectMCP(t *testing.T, w *scratch.World, dir string, env ...string) mcpClient {
	t.Helper()
	return connectMCPAs(t, w, sdk.NewClient(&sdk.Implementation{Name: "test"}, nil), "", dir, env...)
}

func connectMCPAs(t *testing.T, w *scratch.World, client *sdk.Client, protocol, dir string, env ...string) mcpClient {
	t.Helper()
	cmd := w.Command("git", "-C", w.Path(dir), "know", "mcp")
	cmd.Dir, cmd.Env = w.Home, append(cmd.Env, env...)
	session, err := client.Connect(t.Context(), &sdk.CommandTransport{Command: cmd}, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
	w.Check(err)
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Errorf("the server did not end cleanly: %v", err)
		}
	})
	return mcpClient{session, t}
}

// call checks whether a tool fails and what it says, and returns that.
func (c mcpClient) call(fails bool, tool, arguments string, wanted ...string) string {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		c.t.Errorf("%s %.200s: %v", tool, arguments, err)
		return ""
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError != fails || slices.ContainsFunc(wanted, func(part string) bool { return !strings.Contains(text, part) }) {
		c.t.Errorf("%s %.200s: failed is %v, want %v and %q in:\n%.2000s", tool, arguments, result.IsError, fails, wanted, text)
	}
	return text
}

func (c mcpClient) says(tool, arguments string, wanted ...string) string {
	c.t.Helper()
	return c.call(false, tool, arguments, wanted...)
}

func (c mcpClient) refuses(tool, arguments, wanted string) {
	c.t.Helper()
	c.call(true, tool, arguments, wanted)
}

// reportsWorld has two Go files, of which one needs the other.
func reportsWorld(t *testing.T) *scratch.World {
	w := scratch.New(t, t.TempDir(), program(t))
	w.Write("go.mod", "module billing\n")
	w.Write("report/rows.go", "package report\n\nfunc Rows() {}\n")
	w.Write("api/report.go", "package api\n\nimport \"billing/report\"\n\nvar handler = report.Rows\n")
	w.Git("add", ".")
	w.Git("commit", "-qm", "Add reports")
	return w
}

func TestMCPTools(t *testing.T) {
	t.Parallel()
	w := reportsWorld(t)
	c := connectMCP(t, w, "api")
	listed, err := c.ListTools(t.Context(), nil)
	w.Check(err)
	var tools []string
	for _, tool := range listed.Tools {
		tools = append(tools, fmt.Sprint(tool.Name, " ", tool.Annotations.ReadOnlyHint))
	}
	const want = "amend false, map true, record false, restore true, search true, sessions true, show true, update false, why true"
	if got := strings.Join(tools, ", "); got != want {
		t.Errorf("the tools, and whether they only read, are %s; want %s", got, want)
	}
	c.refuses("restore", `{}`, "git know init")
	w.Know("init")

	c.says("update", `{"task": "CSV export", "pending": ["README section", "Quoting"], "rules": ["No floats"]}`, "CSV export")
	c.says("update", `{"done": ["Quoting"]}`, "Done:\n  - Quoting")
	recorded := c.says("record", `{"kind": "decision", "text": "Rows are streamed", "reason": "memory", "files": ["report/rows.go"], "rejected": ["OFFSET paging"]}`,
		"Recorded decision", "Recorded rejection")
	id := regexp.MustCompile(`decision (\w+)`).FindStringSubmatch(recorded)[1]
	c.says("record", `{"kind": "lesson", "text": "--help is text, \u0000like \u001b[31many other", "private": true}`, ": --help is text, like any other")
	c.says("restore", `{}`, "CURRENT TASK: CSV export", "Rows are streamed — memory (agent)", "PENDING: README section", "OFFSET paging", "No floats (agent")
	c.says("search", `{"words": "streaming", "kind": "decision"}`, id)
	c.says("show", `{"id": "`+id+`"}`, "(agent)", "Reason:\n    memory")
	c.says("why", `{"target": "report/rows.go:3"}`, "Rows are streamed")
	c.says("map", `{}`, "2 files, 1 edge")
	c.says("map", `{"path": "report/rows.go", "reverse": true}`, "api/report.go (Rows)")
	w.Write("report/hero.lua", "return {}\n")
	c.says("map", `{"path": "report"}`, "unsupported languages are left out: Lua 1")
	c.refuses("map", `{"path": "report/hero.lua"}`, "is in Lua, an unsupported language")
	c.says("record", `{"kind": "decision", "text": "Rows come in pages", "replaces": ["`+id+`"]}`)
	c.says("show", `{"id": "`+id+`"}`, "Replaced:")
	lesson := regexp.MustCompile(`lesson (\w+)`).FindStringSubmatch(c.says("record", `{"kind": "lesson", "text": "Typo", "reason": "kept"}`))[1]
	c.says("amend", `{"id": "`+lesson+`"}`, "Nothing changed")
	c.says("amend", `{"id": "`+lesson+`", "text": "--race is slow", "files": ["rows.go:3"]}`, "--race is slow — kept", `no file "rows.go"`)

	var records []recordJSON
	w.Check(json.Unmarshal([]byte(w.Know("log", "--all", "--json")), &records))
	for _, r := range records {
		if r.Kind != "project" && r.Origin != "agent" {
			t.Errorf("the %s %q has the origin %s", r.Kind, r.Text, r.Origin)
		}
	}

	// The server sees what happens around it.
	w.Git("switch", "-qc", "feat/dates")
	w.Know("decide", "Dates are UTC")
	c.says("restore", `{}`, "feat/dates", "Dates are UTC")
}

func TestMCPExplainsBadRequestsAndBoundsReplies(t *testing.T) {
	t.Parallel()
	w := reportsWorld(t)
	w.Know("init")
	connectMCP(t, w, w.Home).refuses("restore", `{}`, "git -C DIRECTORY know mcp")
	c := connectMCP(t, w, ".")
	c.refuses("record", `{"kind": "whim", "text": "x"}`, "not one of decision, rejection and lesson")
	c.refuses("record", `{"kind": "decision"}`, "text")
	c.refuses("record", `{"kind": "decision", "text": " "}`, `"text" is empty`)
	c.refuses("record", `{"kind": "lesson", "text": "x", "replaces": ["D1"]}`, "only a decision")
	c.refuses("record", `{"kind": "lesson", "text": "x", "files": ["../elsewhere"]}`, "outside the work tree")
	c.refuses("record", `{"kind": "lesson", "text": "`+strings.Repeat("long ", 1000)+`"}`, "the limit is 4000")
	c.refuses("record", `{"kind": "lesson", "text": "`+strings.Repeat("long ", 100000)+`"}`, "the limit is 24576")
	c.refuses("update", `{}`, "something to change")
	c.refuses("update", `{"status": "tired"}`, "active")
	c.refuses("show", `{"id": "Dzzzzz"}`, "no record has the id")
	c.refuses("map", `{"path": "nowhere.go"}`, "there is no file")
	if log := w.Know("log", "--kind", "lesson,decision"); log != "" {
		t.Errorf("a refused call recorded:\n%s", log)
	}

	var lines strings.Builder
	for n := range 200 {
		fmt.Fprintf(&lines, `{"kind": "decision", "text": "Choice %d %s", "files": ["report/rows.go"]}`+"\n", n, strings.Repeat("of many words ", 250))
	}
	w.Write(w.Root+"/many.jsonl", lines.String())
	w.Know("import", w.Root+"/many.jsonl")
	for _, text := range []string{
		c.says("why", `{"target": "report/rows.go"}`, "left out; ask for less"),
		c.says("search", `{"words": "choice", "limit": 1000}`),
		c.says("restore", `{"budget": 1000000}`, "=== END KNOW CONTEXT ==="),
	} {
		if len(text) > 20000 {
			t.Errorf("a reply has %d bytes: %.100s", len(text), text)
		}
	}
}

func TestMCPKeepsParallelCalls(t *testing.T) {
	t.Parallel()
	w := reportsWorld(t)
	w.Know("init")
	c := connectMCP(t, w, ".")
	var calls sync.WaitGroup
	for n := range 6 {
		calls.Go(func() { c.says("record", fmt.Sprintf(`{"kind": "lesson", "text": "Lesson %d"}`, n)) })
	}
	calls.Wait()
	if log := w.Know("log", "--kind", "lesson"); strings.Count(log, "\n") != 6 {
		t.Errorf("want 6 lessons:\n%s", log)
	}
}

func TestMCPBesideClaudeCodeSessions(t *testing.T) {
	t.Parallel()
	w := reportsWorld(t)
	w.Know("claude", "install")
	first, second := w.Session("first"), w.Session("second")
	first.Start("startup")
	first.Prompt("Never touch the tax tables.")
	first.Agent("update", "--task", "CSV export")
	second.Start("startup")
	second.Prompt("Never rename the ledger.")

	other := connectMCP(t, w, ".")
	other.says("restore", `{}`, "Never rename the ledger.")
	other.says("update", `{"task": "Refunds"}`, "Refunds")

	own := connectMCP(t, w, ".", "CLAUDE_CODE_SESSION_ID=first")
	own.says("restore", `{}`, "Never touch the tax tables.", "CURRENT TASK: CSV export")
	first.Hook(scratch.Event{Name: "SessionEnd"})
	second.Prompt("Go on.")
	own.says("restore", `{}`, "Never rename the ledger.")
}

func TestMCPReadsEarlierSessions(t *testing.T) {
	t.Parallel()
	w := reportsWorld(t)
	w.Know("claude", "install")
	first, second := w.Session("first"), w.Session("second")
	first.Prompt("Stream the rows.")
	first.Edit("Write", "report/stream.go", "package report\n")
	var long strings.Builder
	for n := range 900 {
		fmt.Fprintf(&long, "Requirement number %d holds.\n", n)
	}
	first.Prompt(long.String())
	second.Prompt("Rename the ledger.")

	c := connectMCP(t, w, "api")
	c.says("sessions", `{}`, "first Stream the rows.", "second Rename the ledger.")
	if listed := c.says("sessions", `{"file": "report", "since": "1h"}`, "first"); strings.Contains(listed, "second") {
		t.Errorf("the list was not narrowed:\n%s", listed)
	}
	c.says("sessions", `{"id": "fir"}`, "Turn 1", "Edited:    report/stream.go", "Turn 2")
	c.says("search", `{"words": "rows ledger", "session": "sec", "since": "1h", "until": "today", "branch": "main"}`, "Rename the ledger")
	for _, narrowed := range []string{`"session": "sec"`, `"until": "1h"`, `"since": "2999-01-01"`, `"branch": "b"`, `"file": "api"`} {
		c.says("search", `{"words": "rows", `+narrowed+`}`, "Nothing matches")
	}
	c.says("search", `{"words": "rows ledger", "all_words": true}`, "Nothing matches")
	c.says("restore", `{"session": "fir"}`, "Stream the rows.")
	c.refuses("sessions", `{"id": "third"}`, "no session here")
	c.refuses("sessions", `{"turn": "2"}`, "needs a session's id")

	// A turn that is too long for one reply comes whole in two.
	start := c.says("sessions", `{"id": "first", "turn": "2"}`, "left out")
	skip := regexp.MustCompile(`"skip": \d+`).FindString(start)
	rest := c.says("sessions", `{"id": "first", "turn": "2", `+skip+`}`, "number 899 holds")
	if n := strings.Count(start+rest, "Requirement number"); n != 900 {
		t.Errorf("the two replies have %d of 900 lines", n)
	}
}
