// Command demo plays a short session with a compaction in a scratch repository,
// and prints the briefing. Its argument is the git-know to run.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/git-know/git-know/internal/dev/scratch"
)

func main() {
	root, err := os.MkdirTemp("", "git-know-demo-")
	if err != nil || len(os.Args) != 2 {
		log.Fatal("usage: demo PATH_OF_git-know ", err)
	}
	w := scratch.New(scratch.Program{}, root, os.Args[1])
	defer func() { w.Check(os.RemoveAll(root)) }()
	defer w.Settle()
	w.Write("go.mod", "module billing\n")
	w.Write("report/rows.go", "package report\n\nfunc Rows() {}\n")
	w.Write("api/report.go", "package api\n\nimport \"billing/report\"\n\nvar handler = report.Rows\n")
	w.Git("add", ".")
	w.Git("commit", "-qm", "Add reports")
	w.Git("switch", "-qc", "feat/csv-export")

	step := func(who, what string) { fmt.Printf("%-7s %s\n", who, what) }
	step("$", "git know claude install")
	w.Know("claude", "install")
	step("$", `git know update --rule "No floats for money"`)
	w.Know("update", "--rule", "No floats for money")

	s := w.Session("demo")
	s.Start("startup")
	say := func(text string) {
		step("user", text)
		s.Prompt(text)
	}
	say("add CSV export for invoices, behind a flag, off by default")
	say("don't commit unless I ask")
	say("where is the invoice query?")
	step("agent", "writes export/csv.go, edits report/rows.go, and records a decision and a dead end")
	s.Edit("Write", "export/csv.go", "package export\n\nimport \"billing/report\"\n\nfunc CSV() { report.Rows(true) }\n")
	s.Edit("Edit", "report/rows.go", "package report\n\nfunc Rows(stream bool) {}\n")
	s.Agent("decide", "Reuse report.Rows", "-r", "one query path", "--file", "export/csv.go")
	s.Agent("reject", "OFFSET paging", "-r", "skips rows during writes")
	s.Hook(scratch.Event{Name: "PostToolUse", Tool: "TodoWrite", Input: json.RawMessage(
		`{"todos": [{"content": "CSV writer", "status": "completed"}, {"content": "README section", "status": "pending"}]}`)})
	step("agent", "runs the tests, and one fails")
	s.Hook(scratch.Event{Name: "PostToolUseFailure", Tool: "Bash", Input: scratch.Object("command", "go test -v ./export"),
		Error: "Exit code 1\n--- FAIL: TestCSVQuotes (0.00s)\nFAIL"})
	step("$", `git know decide "Dates are UTC"    (in another terminal)`)
	w.Know("decide", "Dates are UTC")

	const summary = "The user wants a CSV export. Some files were changed."
	step("client", `compacts all of that to "`+summary+`"`)
	const answer = "\n<know>\ntask: CSV export for invoices\nkeep: add CSV export for invoices\nkeep: don't commit unless\n</know>"
	step("", "and, asked by git know, names the task and the two messages that still hold")
	fmt.Print("\nThe agent is then told:\n\n", s.Compact(summary+answer))
}
