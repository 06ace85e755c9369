package story

import (
	"encoding/json"
	"path/filepath"

	"github.com/git-know/git-know/internal/dev/scratch"
)

// Monday has a failure that is fixed, and a compaction.
func (s *Story) Monday() {
	w := s.world
	s.tell("MONDAY", "")
	s.run(w, "install", "claude")
	w.Git("switch", "-qc", "feat/csv-export")

	agent := s.session(w, "5d0c41aa")
	agent.Start("startup")
	agent.ask("add CSV export for invoices, behind a flag, off by default")
	s.tell("agent", "writes export/csv.go, edits report/rows.go, and records a rejection")
	agent.Edit("Write", "export/csv.go", "package export\n\nimport \"billing/report\"\n\nfunc CSV() { report.Rows(true) }\n")
	agent.Edit("Edit", "report/rows.go", "package report\n\nfunc Rows(stream bool) {}\n")
	agent.Agent("reject", "OFFSET paging", "-r", "skips rows during writes", "--file", "report/rows.go")
	agent.Hook(scratch.Event{Name: "PostToolUse", Tool: "TodoWrite", Input: json.RawMessage(
		`{"todos": [{"content": "CSV writer", "status": "completed"}, {"content": "README section", "status": "pending"}]}`)})
	agent.fail("make test", `pq: relation "invoices" does not exist`)
	agent.succeed("make migrate-testdb", "")
	agent.succeed("make test", "ok")
	agent.answer("The export works. It starts with a byte-order mark, because Excel garbles accents without one.")
	agent.ask("never change the column order, finance imports by position")
	agent.answer("Understood.")

	const summary = "The user wants a CSV export. Some files were changed."
	const answer = `
<know>
task: CSV export for invoices
keep: add CSV export for invoices
keep: never change the column order
decision: Rows are streamed | a year of invoices does not fit in memory | report/rows.go
</know>`
	s.tell("client", `compacts all of that to "`+summary+`"`)
	s.tell("", "and, asked by git know, names the task, a decision and the messages that still hold. The agent is told:")
	s.show(agent.Compact(summary + answer))
	agent.end()
}

// Tuesday has a search, and a fix that comes back.
func (s *Story) Tuesday() {
	w := s.world
	s.tell("TUESDAY", "")
	s.run(w, "search", "why the byte-order mark")

	agent := s.session(w, "b7e2903c")
	agent.Start("startup")
	agent.ask("add a currency column at the end of the export")
	agent.addLine("export/csv.go", `var columns = []string{"date", "cents", "currency"}`)
	hint := agent.fail("make test", `pq: relation "invoices" does not exist`)
	s.tell("", "It is told:")
	s.show(hint)
	agent.succeed("make migrate-testdb", "")
	agent.succeed("make test", "ok")
	agent.answer("The currency is now the last column.")
	agent.end()
}

// Wednesday looks back, and records by hand.
func (s *Story) Wednesday() {
	w := s.world
	s.run(w, "sessions")
	s.run(w, "decide", "Amounts stay in integer cents", "-r", "floats broke totals", "--file", "export/csv.go")
	w.Git("add", ".")
	w.Git("commit", "-qm", "Export invoices as CSV")
	s.run(w, "why", "export/csv.go:6")
}

// Thursday hands the branch over.
func (s *Story) Thursday() {
	w := s.world
	w.Git("init", "-q", "--bare", s.remote())
	w.Git("remote", "add", "origin", s.remote())
	w.Git("push", "-q", "origin", "main", "feat/csv-export")
	s.run(w, "handoff", "-m", "The export works; only the README is left", "--yes")
	s.run(w, "push")
}

// Friday is a teammate's.
func (s *Story) Friday() {
	teammate := *s.world
	teammate.Repo = filepath.Join(teammate.Root, "teammate", "billing")
	s.world.Git("clone", "-q", "--branch", "feat/csv-export", "-c", "user.name=Teammate", "-c", "user.email=teammate@example.com", s.remote(), teammate.Repo)
	s.run(&teammate, "install", "claude")

	agent := s.session(&teammate, "c41f77d0")
	s.show(agent.Start("startup"))
	agent.end()
}

func (s *Story) remote() string { return filepath.Join(s.world.Root, "billing.git") }
