package adr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text/markdown"
)

// A document is a record's file, cut at every heading.
type document struct {
	front    []markdown.Field
	sections []markdown.Section
	titleAt  int // among the sections; 0 if there is no title
}

var (
	link = plain.Pattern(`(!?)\[([^\]]*)\]\(<?([^)\s>]*)[^)]*\)`)
	// CommonMark reads "2. Use Postgres" above a line of === as a list, though it is meant as a heading.
	numberedHeading = plain.Pattern(`(?m)(\A|^[ \t]*\n)\d+[.)][ \t]+(.+\n(?:={3,}|-{3,})[ \t]*)$`)
	// These match a code span only so that what is inside it stays.
	comment  = plain.Pattern("(`[^`\n]*`)|(?s:<!--.*?(?:-->|$))")
	emphasis = plain.Pattern("(`[^`]*`)|\\*\\*|~~[^~]*~~")
)

var (
	unspacedHeading = plain.Pattern(`(?m)^(#{2,4})(\pL)`)
	htmlCellBreak   = plain.Pattern(`(?i)</t[dh]>\s*<t[dh][^>]*>`)
	htmlRowEdge     = plain.Pattern(`(?i)[ \t]*<tr[^>]*>\s*<t[dh][^>]*>|</t[dh]>\s*</tr>`)
	htmlMarkup      = plain.Pattern(`(?i)</?(?:table|thead|tbody|b|strong)(?: [^>]*)?>|<a (?:id|name)=[^>]*></a>`)
	// A label at the start of a line, in bold or with a colon.
	labelAsHeading = plain.Pattern(`(?m)^(?:[-*] )?(?:\*\*([\pL ]+)[:：]?\*\*[:：]?|([\pL ]+)[:：])[ \t]*`)
)

func parseDocument(name, text string) document {
	text = strings.ReplaceAll(plain.Text(text), "\u00a0", " ")
	front, body, _ := markdown.SplitFront(text) // a record needs none
	if convert := toMarkdown[extension(name)]; convert != nil {
		body = convert(body)
	}
	body = numberedHeading().ReplaceAllString(body, "$1$2")
	body = unspacedHeading().ReplaceAllString(body, "$1 $2")
	if strings.Contains(strings.ToLower(body), "<t") {
		body = htmlRowEdge().ReplaceAllString(htmlCellBreak().ReplaceAllString(body, " | "), "|")
	}
	d := cut(markdown.Fields(front), htmlMarkup().ReplaceAllString(body, ""))
	if d.find(decisionHeadings) == nil {
		return cut(d.front, markdown.ReplaceInProse(body, "", labelAsHeading(), headingForLabel))
	}
	return d
}

// headingForLabel makes a heading of "**Decision:**", for a record whose parts have no others.
func headingForLabel(label string) string {
	if contentHeadings.has(folded(label)) {
		return "\n###### " + folded(label) + "\n\n"
	}
	return label
}

func cut(front []markdown.Field, body string) document {
	sections := markdown.Sections(body, 1, 2, 3, 4, 5, 6)
	for i, s := range sections {
		sections[i].Heading = inline(s.Heading)
	}
	return document{front, sections, findTitle(sections)}
}

// proseLines returns a section's lines, without fenced code and comments.
func proseLines(s markdown.Section) (lines []string) {
	for _, b := range markdown.Blocks(s.Text) {
		if b.Kind != markdown.FencedCode && b.Kind != markdown.Rule {
			for line := range strings.Lines(comment().ReplaceAllString(b.Source, "$1")) {
				lines = append(lines, strings.TrimRight(line, " \t\n"))
			}
		}
	}
	return lines
}

// inline returns text on one line, without comments, images, bold marks, struck-out words and the targets of links.
func inline(text string) string {
	text = comment().ReplaceAllString(text, "$1")
	text = link().ReplaceAllStringFunc(text, func(found string) string {
		if found[0] == '!' {
			return ""
		}
		return link().FindStringSubmatch(found)[2]
	})
	return plain.Line(emphasis().ReplaceAllString(text, "$1"))
}

var headingPart = plain.Pattern(`[:：(（/|]| [-–—] `)

// splitHeading returns which of some names a heading has, and what follows that, as in "Status: Rejected".
// A heading in two languages, such as "决策 (Decision)", has nothing that follows.
func splitHeading(heading string, names phrases) (name, rest string) {
	parts := headingPart().Split(heading, 2)
	name = strings.Trim(folded(parts[0]), "0123456789 ")
	if !names.has(name) {
		if len(parts) == 2 && names.has(folded(parts[1])) && !strings.ContainsAny(heading, ":：") {
			return folded(parts[1]), ""
		}
		return "", ""
	}
	if len(parts) == 2 && !names.has(folded(parts[1])) {
		rest = strings.TrimSpace(parts[1])
	}
	if mark := headingPart().FindString(heading); mark == "(" || mark == "（" {
		rest = strings.TrimRight(rest, ")）")
	}
	return name, rest
}

// rank says how early a section's name is among some names, and is -1 if it has none of them.
func rank(s markdown.Section, names phrases) int {
	name, _ := splitHeading(s.Heading, names)
	return slices.Index(names.list(), name)
}

// isTitle reports whether a section is the one that the title starts.
func (d document) isTitle(s markdown.Section) bool {
	return d.titleAt > 0 && s == d.sections[d.titleAt]
}

// findTitle returns the first heading of level 1, or else the first of all, unless that names a part of a record.
func findTitle(sections []markdown.Section) int {
	at := slices.IndexFunc(sections, func(s markdown.Section) bool { return s.Level == 1 })
	if at < 0 {
		at = 1
	}
	if at >= len(sections) {
		return 0
	}
	name, rest := splitHeading(sections[at].Heading, contentHeadings+","+fieldLabels)
	if name != "" && (rest == "" || statusLabels.has(name)) {
		return 0
	}
	return at
}

// find returns the section with the best of these names that there is, followed by those inside it.
func (d document) find(names phrases) []markdown.Section {
	best, bestRank := 0, len(names)
	for i, s := range d.sections {
		if r := rank(s, names); r >= 0 && r < bestRank && !d.isTitle(s) {
			best, bestRank = i, r
		}
	}
	if best == 0 {
		return nil
	}
	return firstWithChildren(d.sections[best:])
}

func firstWithChildren(sections []markdown.Section) []markdown.Section {
	end := 1
	for end < len(sections) && sections[end].Level > sections[0].Level {
		end++
	}
	return sections[:end]
}

var tableMarks = plain.Pattern(` ?\| \|(?:[-:| ]{3,}\|)? ?`) // between two rows that are on one line

// A block is a paragraph, or an item of a list with all that is nested in it.
type block struct {
	text   string
	isItem bool
	lead   string // an item without what is nested in it
	isCode bool   // or a table
}

// blocks leaves out the fenced code in an item. Indented lines stay, since people indent plain words too.
func blocks(sections ...markdown.Section) (found []block) {
	for _, s := range sections {
		inLead := false
		for _, b := range markdown.Blocks(s.Text) {
			text := inline(b.Text)
			if b.Depth == 0 && (b.Kind == markdown.FencedCode || strings.HasPrefix(text, "|")) {
				found = append(found, block{text: strings.Trim(tableMarks().ReplaceAllString(text, "; "), "|; "), isCode: true})
				continue
			}
			if b.Kind == markdown.FencedCode {
				text = ""
			}
			if b.Depth == 0 || (b.Depth == 1 && b.Marker != "") || found == nil {
				found = append(found, block{text: text, isItem: b.Depth > 0, lead: text})
				inLead = true
				continue
			}
			item := &found[len(found)-1]
			item.text = strings.TrimSpace(item.text + " " + text)
			inLead = inLead && b.Marker == ""
			if inLead {
				item.lead = item.text
			}
		}
	}
	return slices.DeleteFunc(found, func(b block) bool { return b.text == "" })
}

func series(items []string) string {
	for i, item := range items {
		items[i] = strings.TrimRight(item, ".,;")
	}
	return strings.Join(items, "; ")
}

// The other formats are turned into Markdown with these.

func heading(level int, text string) []string {
	return []string{"", strings.Repeat("#", min(level, 6)) + " " + strings.TrimSpace(text), ""}
}

func fenced(code []string) []string {
	const fence = "~~~~~~~~"
	return slices.Concat([]string{"", fence}, code, []string{fence, ""})
}

func markdownLink(text, target string) string {
	return "[" + cmp.Or(text, target) + "](" + strings.ReplaceAll(target, " ", "%20") + ")"
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
