package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/turn"
)

// Only a turn's heading starts in the first column, and only its labels in the
// third. All that was said is indented further, so that it cannot pass for either.
const (
	labelIndent = "  "
	labelWidth  = 10
	maxCommand  = 160
	maxErrors   = 3
	maxListed   = 12 // files on one line
)

// TimeLayout is how the times of sessions are shown, in the user's zone.
const TimeLayout = "2006-01-02 15:04"

// A Length says how much of a turn's long texts is shown.
type Length int

// The lengths.
const (
	// Abridged gives the start of each long text, and only marks a compaction.
	Abridged Length = iota
	// Whole gives all that is kept.
	Whole
)

// Has reports whether a record holds the turn's request, or one of its steps.
func (t Turn) Has(record gitstore.ID) bool {
	return t.Message == record || slices.ContainsFunc(t.Steps, func(s Step) bool { return s.Record == record })
}

// A Line is one line of a conversation, safe to print.
type Line struct {
	IsHeading  bool   // it opens a turn
	Lead, Text string // the lead is a label, or as many spaces
}

func (l Line) String() string { return strings.TrimRight(l.Lead+l.Text, " \t") }

// Lay lays turns out as a conversation, and reports whether it left out anything that [Whole] would show.
func Lay(turns []Turn, length Length) (lines []Line, abridged bool) {
	p := &printer{length: length}
	for _, t := range turns {
		p.turn(t)
	}
	return p.lines, p.abridged
}

// Render is [Lay] as plain text.
func Render(turns []Turn, length Length) (text string, abridged bool) {
	lines, abridged := Lay(turns, length)
	var out strings.Builder
	for i, line := range lines {
		if line.IsHeading && i > 0 {
			out.WriteString("\n")
		}
		out.WriteString(line.String() + "\n")
	}
	return out.String(), abridged
}

type printer struct {
	lines    []Line
	length   Length
	abridged bool
	branch   string // of the turn before
}

func (p *printer) turn(t Turn) {
	heading := fmt.Sprintf("Turn %d, %s", t.Number, t.Time.Local().Format(TimeLayout))
	if t.Branch != p.branch && t.Branch != "" {
		heading += ", on " + plain.Line(t.Branch)
		p.branch = t.Branch
	}
	p.lines = append(p.lines, Line{IsHeading: true, Text: heading})
	p.words("User", cmp.Or(t.Request, "(the request is not kept)"), 1500)

	lastReply := -1
	for i, s := range t.Steps {
		if s.Said != "" {
			lastReply = i
		}
	}
	for i, s := range t.Steps {
		switch {
		case s.User != nil:
			p.interjection(*s.User)
		case i == lastReply: // the conclusion
			p.words("Agent", s.Said, 2000)
		case s.Said != "":
			p.words("Agent", s.Said, 400)
		case s.Report != "":
			p.words("Subagent", s.Report, 400)
		case s.Summary != "":
			p.compaction(s.Summary)
		case s.Ran != nil:
			p.command(*s.Ran)
		}
	}
	p.totals(t.Steps)
}

// entry writes a label and its text, which may have several lines.
func (p *printer) entry(label, text string) {
	lead := fmt.Sprintf("%s%-*s ", labelIndent, labelWidth, label+":")
	for line := range strings.SplitSeq(plain.Block(text), "\n") {
		p.lines = append(p.lines, Line{Lead: lead, Text: line})
		lead = strings.Repeat(" ", len(lead))
	}
}

// clip shortens a text to a number of characters, unless it is wanted whole.
func (p *printer) clip(text string, limit int) string {
	if p.length == Whole || plain.Len(text) <= limit {
		return text
	}
	p.abridged = true
	return plain.Clip(text, limit)
}

func (p *printer) words(label, text string, limit int) { p.entry(label, p.clip(text, limit)) }

// interjection writes what the user said in mid-turn, with what it was a reply to.
func (p *printer) interjection(said session.Said) {
	about := plain.Line(said.About)
	switch {
	case said.How == session.Approval:
		p.words("User", "(approved the agent's plan)\n"+said.Text, 400)
	case said.How == session.Feedback:
		p.words("User", "(rejecting "+cmp.Or(about, "a tool call")+") "+said.Text, 1500)
	case about != "":
		p.words("User", `(asked "`+about+`") `+said.Text, 1500)
	default:
		p.words("User", said.Text, 1500)
	}
}

func (p *printer) compaction(summary string) {
	const mark = "the conversation so far was replaced by a summary"
	if p.length == Abridged {
		p.abridged = true
		p.entry("Compacted", mark)
		return
	}
	p.entry("Compacted", mark+":\n"+summary)
}

func (p *printer) command(run turn.Run) {
	line := run.Line
	if p.length == Abridged {
		line = p.clip(plain.Line(line), maxCommand)
	}
	if run.Outcome != turn.Failed {
		p.entry("Ran", line)
		return
	}
	p.entry("Failed", line)
	errorLines := run.Errors
	if p.length == Abridged && len(errorLines) > maxErrors {
		errorLines = errorLines[:maxErrors]
		p.abridged = true
	}
	for _, errorLine := range errorLines {
		p.lines = append(p.lines, Line{Lead: labelIndent + strings.Repeat(" ", labelWidth) + " > ", Text: plain.Line(errorLine)})
	}
}

// totals sums up the files and the commits of a turn.
func (p *printer) totals(steps []Step) {
	var read, edited, commits []string
	for _, s := range steps {
		switch {
		case s.Read != "":
			read = appendOnce(read, plain.Line(s.Read))
		case s.Edit != nil:
			edited = appendOnce(edited, plain.Line(s.Edit.Path))
		case s.Ran != nil && s.Ran.Commit != "":
			commits = appendOnce(commits, fmt.Sprintf("%.7s", plain.Line(s.Ran.Commit)))
		}
	}
	p.list("Read", slices.DeleteFunc(read, func(path string) bool { return slices.Contains(edited, path) }), maxListed/3)
	p.list("Edited", edited, maxListed)
	p.list("Committed", commits, maxListed)
}

func (p *printer) list(label string, items []string, limit int) {
	if p.length == Whole {
		limit = len(items)
	}
	if len(items) > 0 {
		p.abridged = p.abridged || len(items) > limit
		p.entry(label, plain.List(items, limit))
	}
}

func appendOnce(items []string, item string) []string {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}
