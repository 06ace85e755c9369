package knowledge

import (
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text/markdown"
)

// A section is a heading of level 2, and what is under it.
type section markdown.Section

// sectionsOf cuts an article's body. The first section is what comes before any heading.
func sectionsOf(body string) (sections []section) {
	for _, s := range markdown.Sections(body, 2) {
		sections = append(sections, section(s))
	}
	return sections
}

// joinSections is the inverse of sectionsOf, without the empty sections.
func joinSections(sections []section) string {
	var parts []string
	for _, s := range sections {
		if s.Text != "" && s.Heading != "" {
			parts = append(parts, "## "+s.Heading)
		}
		if s.Text != "" {
			parts = append(parts, markdown.Closed(s.Text))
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
	if !strings.Contains(text, "[[") {
		return text
	}
	return markdown.ReplaceInProse(text, "[[", linkOrCode(), func(match string) string {
		l := parseLink(strings.Trim(match, "[]"))
		if !strings.HasPrefix(match, "[[") || l.target == "" {
			return match
		}
		return rewrite(l, match)
	})
}

func linksIn(text string) (targets []string) {
	rewriteLinks(text, func(l link, _ string) string {
		targets = append(targets, l.target)
		return ""
	})
	return distinct(targets)
}

func linkTo(path string) string { return link{target: path}.String() }

// paragraphs returns the paragraphs and the bullets of a text, each as one line, without headings and comments.
// Code and numbered steps stay with the words just before them.
func paragraphs(text string) (found []string) {
	open := false
	for _, b := range markdown.Blocks(text) {
		line := plain.Line(b.Text)
		switch {
		case line == "" || b.Kind == markdown.Heading || b.Kind == markdown.Comment:
			open = false
			continue
		case b.IsBullet():
			found = append(found, line)
		case open:
			found[len(found)-1] += " " + plain.Line(b.Marker+" "+line)
		default:
			found = append(found, plain.Line(b.Marker+" "+line))
		}
		open = !b.HasGapAfter()
	}
	return found
}
