package tui

import (
	"cmp"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

// maxLines is the most of a text that a page shows.
const maxLines = 2000

func (p *page) eachLine(source string, add func(line string)) {
	lines := strings.Split(strings.Trim(plain.Text(source), "\n"), "\n")
	for _, line := range lines[:min(len(lines), maxLines)] {
		add(line)
	}
	if len(lines) > maxLines {
		p.add(dim(thousands(len(lines)-maxLines) + " more lines; the shell prints them all"))
	}
}

var (
	printedLead    = plain.Pattern(`^[ │├└─]*(?:- )?`)
	printedHeading = plain.Pattern(`^(?:[A-Z][A-Z ]+:|[A-Z]{4,} [A-Z]{4,}(?: [A-Z]{4,})*\b|[A-Z][a-z ]+:)`)
	findingID      = plain.Pattern(`\b[DXL][0-9a-hjkmnp-tv-z]{5,26}\b`)
)

// printed adds what a command printed, word for word.
func (p *page) printed(output string) {
	p.eachLine(output, func(line string) {
		switch {
		case strings.HasPrefix(line, "=== "):
			p.add(dim(line))
		case strings.HasPrefix(line, "warning: "):
			p.add(warning(line))
		default:
			title, lead := printedHeading().FindString(line), printedLead().FindString(line)
			p.item(dim(lead), append([]span{heading(title)}, withIDs(line[len(title)+len(lead):])...)...)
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

var (
	markdownHeading = plain.Pattern(`^#{1,6} +`)
	markdownItem    = plain.Pattern(`^([ \t]*)([-*+]|\d{1,3}[.)]|>) +`)
	markdownInline  = plain.Pattern("`[^`]+`|\\*\\*[^*]+\\*\\*|\\[\\[[^\\[\\]]+\\]\\]")
)

// markdown adds an article or a way. It knows headings, lists, code, bold and
// [[links]], and leaves the rest as it is written.
func (p *page) markdown(source string) {
	fence, open := "", false // open means that the next line of prose continues the last
	p.eachLine(source, func(line string) {
		trimmed, continues := strings.TrimSpace(line), open
		open = false
		switch item := markdownItem().FindStringSubmatch(line); {
		case fence != "" && strings.HasPrefix(trimmed, fence):
			fence = ""
		case fence != "":
			p.item(dim("│ "), text(line))
		case strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~"):
			fence = trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, trimmed[:1]))]
		case trimmed == "":
			p.gap()
		case markdownHeading().MatchString(line):
			p.section(markdownHeading().ReplaceAllString(line, ""))
		case strings.HasPrefix(trimmed, "|"):
			p.add(inline(trimmed)...)
		case item != nil:
			mark := cmp.Or(map[string]string{"-": "•", "*": "•", "+": "•", ">": "│"}[item[2]], item[2])
			p.item(dim(item[1]+mark+" "), inline(line[len(item[0]):])...)
			open = true
		case continues:
			last := &p.lines[len(p.lines)-1]
			last.spans, open = append(last.spans, inline(" "+trimmed)...), true
		default:
			p.add(inline(trimmed)...)
			open = true
		}
	})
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
