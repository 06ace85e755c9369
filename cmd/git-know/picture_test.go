//go:build unix

package main

import (
	"cmp"
	"flag"
	"fmt"
	"html"
	"image/color"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"github.com/git-know/git-know/internal/dev/scratch"
)

var picturePath = flag.String("picture", "", "write a picture of the dashboard to this SVG `file`")

const moneyWay = `---
description: Amounts are integer cents
pattern: amount|rounding
files: ^money/
---
# Money

- Keep an amount in **integer cents**, as ` + "`money.Cents`" + `.
- Round once, on the total, and half to even.
`

// fillBilling makes a small project with some of everything, in the middle of a task.
func fillBilling(w *scratch.World) {
	source := func(file, declares string, uses ...string) string {
		text := "package " + path.Dir(file) + "\n\n"
		for _, use := range uses {
			text += fmt.Sprintf("import %q\n", "billing/"+strings.Split(use, ".")[0])
		}
		return text + "\nvar " + declares + " = []any{" + strings.Join(uses, ", ") + "}\n"
	}
	write := func(file, declares string, uses ...string) { w.Write(file, source(file, declares, uses...)) }
	w.Write("go.mod", "module billing\n")
	write("money/cents.go", "Cents")
	write("store/invoices.go", "Invoices", "money.Cents")
	write("tax/rates.go", "Rates", "money.Cents")
	write("report/rows.go", "Rows", "store.Invoices")
	write("api/report.go", "Report", "report.Rows", "tax.Rates")
	w.Write(".claude/ways/billing/money/money.md", moneyWay)
	w.Git("add", ".")
	w.Git("commit", "-qm", "Add reports")
	w.Know("claude", "install")
	w.Know("update", "--goal", "Finance closes the month without a spreadsheet", "--goal", "One query path for every report",
		"--rule", "No floats for money", "--rule", "A migration never drops a column", "--stack", "Go", "--stack", "PostgreSQL")
	w.Know("decide", "Invoices are never edited; a credit note corrects one", "-r", "auditors need the original", "--file", "store/invoices.go")
	w.Know("decide", "Tax rates are looked up by the invoice's date", "-r", "rates change, old invoices must not", "--file", "tax/rates.go")
	w.Know("learn", "The test database needs TZ=UTC", "--file", "store")
	w.Know("decide", "Amounts stay in integer cents", "-r", "floats broke totals", "--file", "money/cents.go", "--reject", "A decimal library")
	w.Know("snapshot", "-m", "reports work")

	for name, body := range map[string]string{
		"csv-export": "# CSV export\n\nThe export streams invoices to the response, a page at a time; see\n[[concepts/keyset-paging]].\n\n## Key points\n\n" +
			"- **Quoting** follows RFC 4180.\n- Totals are formatted from [[integer-cents|cents]] by `money.Format`.\n",
		"keyset-paging": "# Keyset paging\n\nRows are paged by their key, never by OFFSET. See [[concepts/unwritten]].\n",
		"integer-cents": "# Integer cents\n\nEvery amount is a whole number of cents.\n",
	} {
		w.Write(w.Root+"/notes/knowledge/concepts/"+name+".md", body)
	}
	w.Know("import", w.Root+"/notes")

	w.Git("switch", "-qc", "feat/csv-export")
	agent := w.Session("526b06aa")
	agent.Start("startup")
	agent.Prompt("add CSV export for invoices, behind a flag; each amount in cents")
	agent.Prompt("don't commit unless I ask")
	agent.Agent("update", "--task", "Add CSV export for invoices", "--task-id", "214", "--done", "CSV writer", "--done", "The flag, off by default",
		"--pending", "Quote commas in names", "--pending", "README section")
	agent.Agent("decide", "Reuse report.Rows for the export", "-r", "one query path", "--file", "report/rows.go")
	agent.Agent("reject", "OFFSET paging", "-r", "skips rows during writes", "--file", "store/invoices.go")
	agent.Edit("Write", "export/csv.go", source("export/csv.go", "CSV", "report.Rows", "money.Cents"))
	agent.Compact("The user wants a CSV export.")
	agent.Agent("learn", "Excel needs a byte-order mark to read UTF-8", "--file", "export/csv.go")
	agent.Agent("decide", "Stream rows to the response", "-r", "The largest account has two million invoices, and its file did not fit in memory.",
		"--file", "export/csv.go", "--file", "report/rows.go", "--reject", "Build the file in memory")
	w.Git("add", ".")
	w.Git("commit", "-qm", "Add the CSV writer")
	agent.Agent("snapshot", "-m", "export works; quoting is still wrong")
	w.Settle()
}

// TestPicture makes docs/dashboard.svg, given -picture.
func TestPicture(t *testing.T) {
	if *picturePath == "" {
		t.Skip("needs -picture FILE")
	}
	w := scratch.New(t, t.TempDir(), program(t))
	fillBilling(w)
	s := openTerminal(t, w, window{width: 130, height: 17})
	s.shows("Task")
	s.types("2", "1 of")
	s.types(keyDown, "Turned down for it")
	time.Sleep(time.Second) // for the rest of the frame
	w.Check(os.WriteFile(*picturePath, []byte(s.svg()), 0o644))
}

// The size of a cell in the picture.
const cellWidth, cellHeight = 9, 20

// boxStrokes draws the borders from a cell's top left corner, since few fonts make them join.
var boxStrokes = map[string]string{
	"─": "m0 10h9", "│": "m4.5 0v20", "▌": "m.5 0v20h1v-20h1v20h1v-20",
	"╭": "m9 10q-4.5 0 -4.5 4.5v5.5", "╮": "m0 10q4.5 0 4.5 4.5v5.5", "╰": "m9 10q-4.5 0 -4.5 -4.5v-5.5", "╯": "m0 10q4.5 0 4.5 -4.5v-5.5",
}

// svg draws the screen, with each run of cells in one style as one element.
func (s *terminal) svg() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	const margin = 14
	var out strings.Builder
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-size="15" font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace">`+"\n",
		s.screen.Width()*cellWidth+2*margin, s.screen.Height()*cellHeight+2*margin)
	fmt.Fprintf(&out, "<title>The git know dashboard</title>\n<rect width=\"100%%\" height=\"100%%\" rx=\"10\" fill=%q/>\n", hexOf(s.screen.BackgroundColor()))
	for y := range s.screen.Height() {
		for x, end := 0, 0; x < s.screen.Width(); x = end {
			var run []string
			style := s.screen.CellAt(x, y).Style
			for end = x; end < s.screen.Width() && s.screen.CellAt(end, y).Style.Equal(&style); end++ {
				run = append(run, s.screen.CellAt(end, y).Content)
			}
			s.drawRun(&out, margin+x*cellWidth, margin+y*cellHeight, run, style)
		}
		out.WriteString("\n")
	}
	return out.String() + "</svg>\n"
}

func (s *terminal) drawRun(out *strings.Builder, x, y int, run []string, style uv.Style) {
	fore, back, weight := cmp.Or(style.Fg, s.screen.ForegroundColor()), style.Bg, ""
	if style.Attrs&uv.AttrReverse != 0 {
		fore, back = cmp.Or(back, s.screen.BackgroundColor()), fore
	}
	if style.Attrs&uv.AttrBold != 0 {
		weight = ` font-weight="bold"`
	}
	if back != nil {
		fmt.Fprintf(out, `<rect x="%d" y="%d" width="%d" height="%d" fill=%q shape-rendering="crispEdges"/>`, x, y, len(run)*cellWidth, cellHeight, hexOf(back))
	}
	strokes, word, start := "", "", 0
	for i, content := range append(run, " ") {
		stroke, isBox := boxStrokes[content]
		if isBox {
			strokes += fmt.Sprintf("M%d %d%s", x+i*cellWidth, y, stroke)
		} else if content != " " {
			word += content
			continue
		}
		if word != "" { // each word has its own place and length, which keeps the columns in any font
			fmt.Fprintf(out, `<text x="%d" y="%d" textLength="%d" fill=%q%s>%s</text>`, x+start*cellWidth, y+15, (i-start)*cellWidth, hexOf(fore), weight, html.EscapeString(word))
		}
		word, start = "", i+1
	}
	if strokes != "" {
		fmt.Fprintf(out, `<path d=%q fill="none" stroke=%q/>`, strokes, hexOf(fore))
	}
}

func hexOf(c color.Color) string {
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
