package tui

import (
	"cmp"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text/markdown"
)

// maxLines is the most of a text that a page shows.
const maxLines = 2000

// upToLimit shows the start of a text, and says how much more there is.
func (p *page) upToLimit(source string, show func(lines []string)) {
	lines := strings.Split(strings.Trim(plain.Text(source), "\n"), "\n")
	show(lines[:min(len(lines), maxLines)])
	p.moreLines(len(lines))
}

// moreLines says how much of a text is past the limit, if any is.
func (p *page) moreLines(total int) {
	if total > maxLines {
		p.add(dim(thousands(total-maxLines) + " more lines; the shell prints them all"))
	}
}

var (
	printedLead    = plain.Pattern(`^[ │├└─]*(?:- )?`)
	printedHeading = plain.Pattern(`^(?:[A-Z][A-Z ]+:|[A-Z]{4,} [A-Z]{4,}(?: [A-Z]{4,})*\b|[A-Z][a-z ]+:)`)
	findingID      = plain.Pattern(`\b[DXL][0-9a-hjkmnp-tv-z]{5,26}\b`)
)

// printed adds what a command printed, word for word.
func (p *page) printed(output string) {
	p.upToLimit(output, func(lines []string) {
		for _, line := range lines {
			switch {
			case strings.HasPrefix(line, "=== "):
				p.add(dim(line))
			case strings.HasPrefix(line, "warning: "):
				p.add(warning(line))
			default:
				title, lead := printedHeading().FindString(line), printedLead().FindString(line)
				p.item(dim(lead), append([]span{heading(title)}, withIDs(line[len(title)+len(lead):])...)...)
			}
		}
	})
}

// withIDs makes links of the ids of findings. A word such as Default has their form, so one with no digit needs a sign before it.
func withIDs(s string) (spans []span) {
	done := 0
	for _, at := range findingID().FindAllStringIndex(s, -1) {
		id, before := s[at[0]:at[1]], s[:at[0]]
		if strings.ContainsAny(id, "0123456789") || strings.HasSuffix(before, "[") || strings.HasSuffix(before, "in favour of ") {
			spans, done = append(spans, text(s[done:at[0]]), linked(id, decisionsPane, id)), at[1]
		}
	}
	return append(spans, text(s[done:]))
}

var markdownInline = plain.Pattern("`[^`]+`|\\*\\*[^*]+\\*\\*|\\[\\[[^\\[\\]]+\\]\\]")

// markdown adds an article or a way. It knows headings, lists, code, bold and
// [[links]], and leaves the rest as it is written.
func (p *page) markdown(source string) {
	p.upToLimit(source, func(lines []string) {
		for _, b := range markdown.Blocks(strings.Join(lines, "\n")) {
			p.block(b)
			if b.HasGapAfter() {
				p.gap()
			}
		}
	})
}

func (p *page) block(b markdown.Block) {
	switch {
	case b.Level > 0:
		p.section(b.Text)
	case b.IsCode():
		for line := range strings.SplitSeq(b.Text, "\n") {
			p.item(dim("│ "), text(line))
		}
	case b.Kind == markdown.Rule:
		p.add(text(strings.TrimSpace(b.Source)))
	default:
		// A table keeps its rows, and other lines are wrapped afresh.
		for line := range strings.SplitSeq(strings.ReplaceAll(b.Text, "\n|", "\r|"), "\r") {
			p.item(dim(leadOf(b)), inline(strings.ReplaceAll(line, "\n", " "))...)
		}
	}
}

// leadOf is what shows a block's place in its lists and quotes.
func leadOf(b markdown.Block) string {
	lead := strings.Repeat("  ", b.Depth)
	switch {
	case b.IsBullet():
		lead = lead[2:] + "• "
	case b.Marker != "":
		lead = lead[2:] + b.Marker + " "
	}
	if b.Quoted {
		return "│ " + lead
	}
	return lead
}

func inline(s string) (spans []span) {
	done := 0
	for _, at := range markdownInline().FindAllStringIndex(s, -1) {
		spans = append(spans, text(s[done:at[0]]))
		switch marked := s[at[0]:at[1]]; marked[0] {
		case '`':
			spans = append(spans, warning(marked[1:len(marked)-1]))
		case '*':
			for _, inner := range inline(marked[2 : len(marked)-2]) {
				inner.role = cmp.Or(inner.role, strongRole)
				spans = append(spans, inner)
			}
		default:
			target, label, _ := strings.Cut(marked[2:len(marked)-2], "|")
			target = strings.TrimSuffix(target, `\`) // a table escapes the bar
			path, _, _ := strings.Cut(target, "#")
			spans = append(spans, dim("["), linked(cmp.Or(label, target), articlesPane, strings.TrimSpace(path)), dim("]"))
		}
		done = at[1]
	}
	return append(spans, text(s[done:]))
}
