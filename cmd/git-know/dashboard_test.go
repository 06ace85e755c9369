//go:build unix

package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/dev/scratch"
)

func smallWindow() window { return window{width: 80, height: 24} }

// fills waits until the boxes reach the corners of a window.
func (s *terminal) fills(width, height int) {
	s.t.Helper()
	s.until(fmt.Sprintf("a frame of %dx%d", width, height), func(screen string) bool {
		rows := append(strings.Split(screen, "\n"), make([]string, height)...)
		top, bottom := []rune(rows[2]), []rune(rows[height-2])
		return len(top) == width && top[width-1] == '╮' && len(bottom) == width && bottom[width-1] == '╯'
	})
}

func TestDashboardFromAnEmptyRepository(t *testing.T) {
	t.Parallel()
	w := reportsWorld(t)
	s := openTerminal(t, w, smallWindow())
	s.shows("not set up", "billing on main")
	s.types("/ini"+keyEnter, "Set up git know in")
	s.types(keyEsc, "None yet", "Nothing yet")
	s.types("2", "No decisions yet")
	s.types("3", "No snapshots yet")
	s.types("6", "No articles yet")

	s.types("2/dec", "Record a decision")
	s.types("\t", "/decide TEXT", "--reason")
	s.types("Don't use floats -r they broke totals --fi\t", "totals --file")
	s.types("rep\t", "--file report/")
	s.types("\t", "--file report/rows.go")
	s.types(keyEnter, "✓ Recorded decision", "decision  Don't use floats", "they broke totals")
	if log := w.Know("why", "report/rows.go"); !strings.Contains(log, ": Don't use floats\n         they broke totals\n         dev@example.com, ") {
		t.Errorf("the decision is not stored as the user's:\n%s", log)
	}
	s.types("3/snapshot -m before the export"+keyEnter, "✓ Took snapshot", "before the export", "No records and no commits")
	s.types("/learn Caches expire hourly"+keyEnter, "+ L", "lesson Caches expire hourly")

	s.types("2", "Caches expire hourly", "Don't use floats")
	s.types("ffl", "Don't use floats", "1 of 1", "!Caches")
	s.types(keyCtrlU+"caching", "Caches", "1 of 1", "!Don't use floats")
	s.types(keyCtrlU+"zebra", "Nothing matches")
	s.types(keyEsc, "Caches expire hourly", "1 of 2")

	s.fills(80, 24)
	s.resize(150, 40)
	s.fills(150, 40)
	s.shows("╮╭─ lesson L")
	s.resize(30, 8)
	s.shows("needs 40x12")
	s.resize(80, 24)
	s.fills(80, 24)
	s.quits("q")
}

func TestDashboardSlashCommands(t *testing.T) {
	t.Parallel()
	w := reportsWorld(t)
	w.Know("init")
	s := openTerminal(t, w, window{width: 100, height: 40, env: []string{"GIT_EDITOR=sed -i.bak s/export/import/"}})
	s.shows("None yet")
	s.types("/update --task CSV export --task-id 42 --pending README section"+keyEnter, "[42] CSV export", "○ README section")
	s.types("/edit"+keyEnter, "[42] CSV import")
	s.types("/show"+keyEnter, "Task:     [42] CSV import (active)")
	s.types("/restore"+keyEnter, "CURRENT TASK [42]: CSV import")
	s.types("/map"+keyEnter, "2 files, 1 edge")
	s.types("/map report/rows.go --reverse"+keyEnter, "└── api/report.go (Rows)")
	s.types("/sync"+keyEnter, "✓ The rule files")
	id := strings.Fields(w.Know("learn", "The only lesson"))[2]
	s.types("/show L\t", "/show "+strings.TrimSuffix(id, ":"))
	s.types(keyEnter, "Author:", "The only lesson")
	s.types("/help"+keyEnter, "Change the pane", "/snapshot", "/quit")

	view, err := os.ReadFile(w.Path(".context.yaml"))
	w.Check(err)
	w.Write(".context.yaml", "goals: [\n")
	s.types(keyEsc, "warning: .context.yaml", "[42] CSV import")
	s.types("/learn Warnings come first"+keyEnter, "│ warning: .context.yaml", "│ Recorded lesson")
	s.types(keyEsc, "[42] CSV import")
	w.Write(".context.yaml", string(view))
	s.shows("!warning")

	// A line that fails comes back.
	s.types("/bogus"+keyEnter, "There is no command /bogus")
	s.types(keyCtrlU+"decide Use UTC --reson x"+keyEnter, "✗ unknown flag: --reson", "/decide Use UTC --reson x")
	s.quits(strings.Repeat("\x7f", len("son x")) + "ason servers" + keyEnter + "/quit" + keyEnter)
	if log := w.Know("log", "--kind", "decision"); !strings.Contains(log, "Use UTC — servers") {
		t.Errorf("quitting dropped the decision before it:\n%s", log)
	}
}

func TestDashboardFollowsAnAgent(t *testing.T) {
	t.Parallel()
	w := reportsWorld(t)
	w.Write(".claude/ways/billing/money/money.md", moneyWay)
	w.Know("claude", "install")
	s := openTerminal(t, w, smallWindow())
	s.shows("None yet", "!agent at work")
	agent := w.Session("live")
	agent.Start("startup")
	agent.Prompt("add a CSV export")
	agent.Agent("decide", "Rows are streamed")
	s.shows("agent at work", "Rows are streamed (agent; just now)")
	s.types("4", "tokens", `"add a CSV export"`)
	agent.Edit("Write", "export/csv.go", "package export\n")
	s.shows("export/csv.go (write)")
	s.types("7fmoney"+keyEnter, "none here yet")
	agent.Prompt("how do we round an amount?")
	s.shows("1 fire, just now", "fired (keyword)")
	w.Git("switch", "-qc", "feat/csv")
	s.shows("billing on feat/csv")
	s.quits(keyCtrlC)
}

func TestDashboardComparesAndFollowsLinks(t *testing.T) {
	t.Parallel()
	w := scratch.New(t, t.TempDir(), program(t))
	fillBilling(w)
	s := openTerminal(t, w, window{width: 140, height: 50})
	s.shows("Add CSV export")

	s.types("3", "1 of 4")
	s.types(keyDown, "Stream rows to the response", "Add the CSV writer", "!Reuse report.Rows")
	s.types(keyEnd+" "+"g"+keyDown, "compared with", "Stream rows to the response", "Reuse report.Rows")

	s.types("2", "1 of 10", "in favour of D")
	s.types(keyEnter+"\t"+keyEnter, "two million invoices", "Turned down for it", "2 of 10")

	s.types("5frows"+keyEnter, "1 of 1", "→ store/invoices.go (Invoices)", "← api/report.go (Rows)", "Reuse report.Rows")
	s.types(keyEnter+"\t"+keyEnter, "╭─ store/invoices.go", "← report/rows.go (Invoices)")
	s.types(keyEsc, "╭─ report/rows.go")

	s.types("6fquoting"+keyEnter, "1 of 1", "╭─ concepts/csv-export", "RFC 4180")
	s.types(keyEnter+"\t"+keyEnter, "╭─ concepts/keyset-paging", "never by OFFSET")
	s.types("\t"+keyEnter, "Cannot show this", "concepts/unwritten")
	s.types(keyEsc+keyEsc, "╭─ concepts/csv-export")
	s.quits("q")
}

func TestDashboardReadsALongListAsItGoes(t *testing.T) {
	t.Parallel()
	w := reportsWorld(t)
	w.Know("init")
	w.Know("snapshot")
	w.Know("decide", "Made between two snapshots")
	w.Know("snapshot")
	var lines strings.Builder
	for n := range 3100 {
		fmt.Fprintf(&lines, `{"kind": "decision", "text": "Choice %d."}`+"\n", n)
	}
	w.Write(w.Root+"/many.jsonl", lines.String())
	w.Know("import", w.Root+"/many.jsonl")
	s := openTerminal(t, w, smallWindow())
	s.shows("Task")
	s.types("2", "1 of 3,101", "Choice 3099.")
	s.until("the last row", func(screen string) bool {
		s.types(keyEnd)
		return strings.Contains(screen, "3,101 of 3,101") && strings.Contains(screen, "Choice 0.")
	})
	s.types("fchoice", "1 of 200+")
	s.types(keyEnter+"3", "that still stand", "Choice 3099.")
	s.types(keyDown, "Made between two snapshots", "/diff S", "!Choice")
}

func TestDashboardNamesAnUnsupportedLanguage(t *testing.T) {
	t.Parallel()
	w := reportsWorld(t)
	w.Write("hero.lua", "return {}\n")
	w.Know("init")
	s := openTerminal(t, w, window{width: 150, height: 30})
	s.shows("billing on main")
	s.types("5", "hero.lua", "unsupported")
	s.types("fhero", "This file is in Lua, an unsupported language")
}

func TestDashboardColours(t *testing.T) {
	t.Parallel()
	w := reportsWorld(t)
	w.Know("init")
	w.Know("decide", "Plain \x1b]0;title\x07\x1b[5mtext\u009b2J")
	colours := regexp.MustCompile(`\x1b\[(?:[\d;]*;)?[349][0-8](?:;[\d;]*)?m`)
	for _, test := range []struct {
		want string
		win  window
	}{
		{"38;5;141", window{}},
		{"38;5;91", window{light: true}},
		{"35", window{env: []string{"TERM=linux"}}},
		{"", window{env: []string{"NO_COLOR=yes"}}},
		{"", window{env: []string{"GIT_CONFIG_PARAMETERS='color.ui=never'"}}},
	} {
		want, win := test.want, test.win
		win.width, win.height = 80, 24
		s := openTerminal(t, w, win)
		s.shows("Task")
		s.types("2", "▌decision  Plain text2J", "By")
		s.until("the colour "+want, func(string) bool {
			return want == "" || slices.ContainsFunc(colours.FindAllString(s.output(), -1), func(code string) bool { return strings.Contains(code, want) })
		})
		if found := colours.FindString(s.output()); want == "" && found != "" {
			t.Errorf("with %s it sent %q", win.env, found)
		}
		if strings.Contains(s.output(), "title") {
			t.Error("a stored escape code reached the terminal")
		}
		s.quits("q")
	}
	openTerminal(t, w, window{width: 80, height: 24, env: []string{"TERM=dumb", "GIT_PAGER=cat"}}).shows("Project:  billing", "exit 0")
}

func TestDashboardListsAndSearchesSessions(t *testing.T) {
	t.Parallel()
	w := reportsWorld(t)
	w.Know("claude", "install")
	s := openTerminal(t, w, window{width: 140, height: 30})
	s.shows("None yet")
	s.types("8", "No sessions yet")

	export := w.Session("export")
	export.Prompt("add a CSV export")
	export.Edit("Write", "report/csv.go", "package report\n")
	w.Session("greeting").Prompt("hello")
	w.Session("ledger").Prompt("rename the ledger")
	s.shows("1 of 2", "rename the ledger", "add a CSV export", "!hello")
	s.types(keyDown, "claude --resume export", "Turn 1", "Edited:    report/csv.go")

	// A passage shows its turn alone, and leads to its session.
	export.Prompt("quote the commas in names")
	s.types("fcomm", "1 of 1", "Turn 2", "quote the commas in names", "!Turn 1", "!rename the ledger")
	s.types(keyEnter+keyEnter+"\t"+keyEnter, "claude --resume export", "Turn 1", "Turn 2")
	s.quits("q")
}
