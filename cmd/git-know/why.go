package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
	"github.com/git-know/git-know/internal/trace"
)

// What why prints at most. Its JSON has everything.
const (
	maxWhyTurns     = 5
	maxWhyCommits   = 5
	maxWhyQuote     = 300 // characters
	maxWhyBodyLines = 8
	maxWhyRanges    = 6
)

// reasonJSON is a record, a turn or a commit. All have the fields of a record, so that one loop can read them.
type reasonJSON struct {
	recordJSON
	Via         trace.Via   `json:"via"`
	Commit      string      `json:"commit"`
	CodeChanged []string    `json:"code_changed"`
	Lines       []int       `json:"lines,omitempty"`
	Turn        *writerJSON `json:"turn,omitempty"`
}

type writerJSON struct {
	Number         int            `json:"number"`
	Evidence       trace.Evidence `json:"evidence"`
	Sure           bool           `json:"sure"`
	Subagent       bool           `json:"subagent"`
	Worktree       string         `json:"worktree"`
	Request        string         `json:"request"`
	EarlierRequest string         `json:"earlier_request"`
	Said           string         `json:"said"`
	Command        string         `json:"command"`
}

func (a *cli) whyCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "why PATH[:LINE]|COMMIT",
		Short: "Print the decisions, the request and the commit behind some code",
		Long: "Print what is behind a line, a range of lines, a file, a directory or a commit: the decisions, rejections,\n" +
			"lessons and task; the session and turn that wrote it, with what was asked; and the commit.",
		Example: "  git know why export/csv.go:42\n  git know why export/csv.go:40-60\n  git know why HEAD~2",
		Args:    cobra.ExactArgs(1),
		RunE: a.withApp(app.Options{}, func(ctx context.Context, m *app.App, args []string) error {
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			answer, err := m.Why(ctx, dir, args[0])
			if err != nil {
				return err
			}
			if a.json && !all { // programs take each item for a record, and an empty list for none
				answer = trace.Answer{Reasons: answer.Reasons}
			}
			return emit(a, answerToJSON(answer), func() { a.printWhy(ctx, m, args[0], answer) })
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "with --json, list the turns and the commits after the records")
	return cmd
}

func answerToJSON(answer trace.Answer) []reasonJSON {
	result := []reasonJSON{}
	for _, r := range answer.Reasons {
		result = append(result, reasonJSON{recordJSON: toJSON(r.Entry), Via: r.Via, Commit: r.Commit, CodeChanged: list(r.Changed)})
	}
	for _, w := range answer.Turns {
		item := reasonJSON{recordJSON: toJSON(w.Record), Via: trace.ByTurn, CodeChanged: []string{}, Lines: w.Lines}
		item.Detail = nil // the whole turn, which `sessions ID` gives
		if len(w.Commits) == 1 {
			item.Commit = w.Commits[0]
		}
		item.Turn = &writerJSON{
			Number: w.Number, Evidence: w.Evidence, Sure: w.Evidence == trace.ByEdit, Subagent: w.Subagent, Worktree: w.Tree,
			Request: w.Request, EarlierRequest: w.Earlier, Said: w.Said, Command: w.Command,
		}
		result = append(result, item)
	}
	for _, c := range answer.Commits {
		record := toJSON(index.Entry{Record: gitstore.Record{
			Kind: "commit", Author: c.Author, Time: c.Authored.UTC(), Text: c.Subject, Reason: strings.TrimSpace(c.Body),
		}})
		record.State = "live" // even with an empty message
		record.InForce = false
		result = append(result, reasonJSON{recordJSON: record, Via: trace.ByBlame, Commit: c.Hash, CodeChanged: []string{}, Lines: c.Lines})
	}
	return result
}

func (a *cli) printWhy(ctx context.Context, m *app.App, target string, answer trace.Answer) {
	last := ""
	heading := func(words string) {
		if last != "" {
			a.printf("\n")
		}
		a.paint(bold, "%s", words)
		a.printf("\n")
		last = words
	}
	for _, r := range answer.Reasons {
		if r.Heading() != last {
			heading(r.Heading())
		}
		a.printReason(m, r.Entry, r.Changed)
	}
	for _, w := range answer.Turns[:min(len(answer.Turns), maxWhyTurns)] {
		id := history.ShortID(ctx, m.Memory, w.Record.Session)
		heading(writerHeading(w, id))
		a.printWriter(m, w, id)
	}
	for _, c := range answer.Commits[:min(len(answer.Commits), maxWhyCommits)] {
		heading(fmt.Sprintf("Commit %.7s%s:", c.Hash, inBrackets(lineRanges(c.Lines))))
		a.printSource(c, len(answer.Commits) == 1)
	}
	if len(answer.Uncommitted) > 0 {
		heading("Not committed yet" + inBrackets(lineRanges(answer.Uncommitted)) + ".")
	}
	if more := leftOutOf(answer); more != "" {
		a.printf("\nAnd %s. Ask about fewer lines, or use --json --all.\n", more)
	}
	if last == "" {
		a.printf("No record, session or commit has %s. `git know search WORDS` looks further.\n", plain.Line(target))
	}
}

func leftOutOf(answer trace.Answer) string {
	var more []string
	if n := len(answer.Turns) - maxWhyTurns; n > 0 {
		more = append(more, plain.Count(n, "more turn"))
	}
	if n := len(answer.Commits) - maxWhyCommits; n > 0 {
		more = append(more, plain.Count(n, "more commit"))
	}
	return strings.Join(more, " and ")
}

func (a *cli) printReason(m *app.App, e index.Entry, changed []string) {
	a.paint(yellow, "  %s", e.Short)
	a.printf(" %s: %s\n", e.Kind, plain.Line(e.Text))
	if e.Reason != "" {
		a.printf("         %s\n", plain.Line(e.Reason))
	}
	remarks := remarksOn(m, e, changed)
	if m.Attribution(e) != "" {
		remarks = remarks[1:] // the line names the author anyway
	}
	byline := memory.Who(e) + ", " + e.Time.Local().Format(time.DateOnly)
	a.printf("         %s\n", memory.OneLine(byline, "", 0, remarks...))
}

func writerHeading(w trace.Writer, id string) string {
	verb := "Probably written"
	switch w.Evidence {
	case trace.ByEdit:
		verb = "Written"
	case trace.ByCommitting:
		verb = "Committed"
	}
	if w.Subagent {
		verb += " by a subagent"
	}
	return fmt.Sprintf("%s in session %s, turn %d%s:", verb, plain.Line(id), w.Number, inBrackets(lineRanges(w.Lines)))
}

// groundsOf says what there is to go by, where that is not sure.
func groundsOf(w trace.Writer) string {
	return map[trace.Evidence]string{
		trace.ByText:       "it added the same text, but may not have been the only one to",
		trace.ByRewrite:    "it wrote the whole file again, which may have had this already",
		trace.ByCommand:    "it ran " + w.Command,
		trace.ByNeighbours: "it wrote the code next to this",
		trace.ByTime:       "it edited the file at the time, but what it wrote there is not kept",
	}[w.Evidence]
}

func (a *cli) printWriter(m *app.App, w trace.Writer, id string) {
	field := func(label, words string) {
		if words != "" {
			a.printf("  %-8s %s\n", label, plain.Clip(plain.Line(words), maxWhyQuote))
		}
	}
	field("Asked", withoutPastes(w.Request))
	field("Earlier", withoutPastes(w.Earlier))
	field("Agent", w.Said)
	field("Going by", groundsOf(w))
	when := w.Time.Local().Format(history.TimeLayout)
	if w.Record.Branch != "" {
		when += ", on " + w.Record.Branch
	}
	if w.Tree != "" && !m.Repo.IsRoot(w.Tree) {
		when += ", in " + w.Tree
	}
	field("When", when)
	field("More", fmt.Sprintf("git know sessions %s --turn %d", id, w.Number))
}

// withoutPastes returns what the user wrote, or the whole request if all of it was pasted.
func withoutPastes(request string) string {
	written, _ := text.Prose(request)
	if len(text.Words(written)) == 0 {
		return request
	}
	return written
}

// printSource prints a commit, and if it is the only one the start of its message's body.
func (a *cli) printSource(c trace.Source, withBody bool) {
	a.printf("  %s\n", plain.Clip(plain.Line(cmp.Or(c.Subject, "(no message)")), maxWhyQuote))
	if body := strings.TrimSpace(c.Body); withBody && body != "" {
		lines := slices.DeleteFunc(strings.Split(body, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
		if len(lines) > maxWhyBodyLines {
			lines = append(lines[:maxWhyBodyLines], text.Gap)
		}
		for _, line := range lines {
			a.printf("    %s\n", plain.Clip(plain.Line(line), maxWhyQuote))
		}
	}
	a.printf("  %s, %s\n", plain.Line(c.Author.Name+" <"+c.Author.Email+">"), c.Authored.Local().Format(time.DateOnly))
	if c.Shallow {
		a.printf("  This clone's history stops there, so the code may be older. `git fetch --unshallow` brings the rest.\n")
	}
}

func inBrackets(words string) string {
	if words == "" {
		return ""
	}
	return " (" + words + ")"
}

// lineRanges spells ascending numbers as "line 3" or "lines 3-5, 9".
func lineRanges(lines []int) string {
	var ranges []string
	for start := 0; start < len(lines); {
		end := start
		for end+1 < len(lines) && lines[end+1] == lines[end]+1 {
			end++
		}
		span := strconv.Itoa(lines[start])
		if end > start {
			span += "-" + strconv.Itoa(lines[end])
		}
		ranges = append(ranges, span)
		start = end + 1
	}
	switch len(lines) {
	case 0:
		return ""
	case 1:
		return "line " + ranges[0]
	}
	return "lines " + plain.List(ranges, maxWhyRanges)
}
