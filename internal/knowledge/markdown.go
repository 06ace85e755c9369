package knowledge

import (
	"iter"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

// linesOf yields each line with its newline, and whether it is part of a fenced block of code.
func linesOf(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		fence := ""
		for line := range strings.Lines(text) {
			was := fence
			if fence = fenceAfter(line, fence); !yield(line, was != "" || fence != "") {
				return
			}
		}
	}
}

// fenceAfter returns the fence that is open after a line, given the one before it.
func fenceAfter(line, open string) string {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return open
	}
	rest := strings.TrimLeft(line, line[:1])
	switch marks := line[:len(line)-len(rest)]; {
	case open == "" && !strings.Contains(rest, "`"):
		return marks
	case open != "" && rest == "" && strings.HasPrefix(marks, open):
		return ""
	}
	return open
}

// closed ends a block of code that was left open, which would swallow whatever is put after it.
func closed(text string) string {
	fence := ""
	for line := range strings.Lines(text) {
		fence = fenceAfter(line, fence)
	}
	if fence == "" {
		return text
	}
	return strings.TrimRight(text, "\n") + "\n" + fence
}

// headingOf returns the level and the words of a heading, and 0 for any other line.
func headingOf(line string) (level int, words string) {
	rest := strings.TrimLeft(line, "#")
	if rest == line || !strings.HasPrefix(rest, " ") && !strings.HasPrefix(rest, "\t") || strings.TrimSpace(rest) == "" {
		return 0, ""
	}
	return len(line) - len(rest), strings.TrimSpace(rest)
}

// A section is a heading, and what is under it.
type section struct {
	Heading string `json:"heading"`
	Text    string `json:"text"`
}

// sectionsOf cuts a text at each heading of a level. The first section is what
// comes before any, and has no heading.
func sectionsOf(text string, level int) []section {
	sections, start, end := []section{{}}, 0, 0
	for line, code := range linesOf(text) {
		if at, words := headingOf(line); at == level && !code {
			sections[len(sections)-1].Text = trimLines(text[start:end])
			sections, start = append(sections, section{Heading: words}), end+len(line)
		}
		end += len(line)
	}
	sections[len(sections)-1].Text = trimLines(text[start:])
	return sections
}

// trimLines drops empty lines at both ends, and keeps the first line's indentation.
func trimLines(text string) string { return strings.TrimLeft(strings.TrimRight(text, " \t\n"), "\n") }

// joinSections is the inverse of sectionsOf at level 2, without the empty sections.
func joinSections(sections []section) string {
	var parts []string
	for _, s := range sections {
		if s.Text != "" && s.Heading != "" {
			parts = append(parts, "## "+s.Heading)
		}
		if s.Text != "" {
			parts = append(parts, closed(s.Text))
		}
	}
	return strings.Join(parts, "\n\n") + "\n"
}

func sectionAt(sections []section, heading string) int {
	return slices.IndexFunc(sections, func(s section) bool { return strings.EqualFold(s.Heading, heading) })
}

// A link is [[target]], [[target#heading]] or [[target|label]].
type link struct{ target, heading, label string }

var linkOrCode = plain.Pattern("``[^\n]*?``|`[^`\n]*`|!?\\[\\[[^\\[\\]\n]+\\]\\]")

func parseLink(inner string) (l link) {
	inner, l.label, _ = strings.Cut(inner, "|")
	inner, l.heading, _ = strings.Cut(strings.TrimSuffix(inner, `\`), "#") // a table escapes the bar
	l.target = strings.TrimSpace(inner)
	return l
}

func (l link) String() string {
	text := l.target
	if l.heading != "" {
		text += "#" + l.heading
	}
	if l.label != "" {
		text += "|" + l.label
	}
	return "[[" + text + "]]"
}

// rewriteLinks replaces each link to another page. What is in code, such as
// the shell's [[ -f x ]], is no link, and nor is an embedded picture.
func rewriteLinks(text string, rewrite func(l link, written string) string) string {
	var out strings.Builder
	for line, code := range linesOf(text) {
		if !code && strings.Contains(line, "[[") {
			line = linkOrCode().ReplaceAllStringFunc(line, func(match string) string {
				if !strings.HasPrefix(match, "[[") {
					return match
				}
				if l := parseLink(match[2 : len(match)-2]); l.target != "" {
					return rewrite(l, match)
				}
				return match
			})
		}
		out.WriteString(line)
	}
	return out.String()
}

func linksIn(text string) (targets []string) {
	rewriteLinks(text, func(l link, _ string) string {
		targets = append(targets, l.target)
		return ""
	})
	return distinct(targets)
}

func linkTo(path string) string { return link{target: path}.String() }

// paragraphs returns the paragraphs and the list items of a text, each as one line, without headings.
func paragraphs(text string) (found []string) {
	var current []string
	end := func() {
		if paragraph := plain.Line(strings.Join(current, " ")); paragraph != "" {
			found = append(found, paragraph)
		}
		current = nil
	}
	for line, code := range linesOf(text) {
		level, _ := headingOf(line)
		switch trimmed := strings.TrimSpace(line); {
		case code:
			if fenceAfter(line, "") == "" {
				current = append(current, line)
			}
		case level > 0, trimmed == "", trimmed == "---":
			end()
		case strings.HasPrefix(trimmed, "- "), strings.HasPrefix(trimmed, "* "):
			end()
			current = []string{trimmed[2:]}
		default:
			current = append(current, line)
		}
	}
	end()
	return found
}
