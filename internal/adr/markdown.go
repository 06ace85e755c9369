package adr

import (
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
	"github.com/git-know/git-know/internal/text/markdown"
)

// A document is a record's file, cut at every heading.
type document struct {
	front    []markdown.Field
	sections []markdown.Section
}

var (
	link = plain.Pattern(`(!?)\[([^\]]*)\]\(<?([^)\s>]*)[^)]*\)`)
	// CommonMark reads "2. Use Postgres" above a line of === as a list, though it is meant as a heading.
	numberedHeading = plain.Pattern(`(?m)(\A|^[ \t]*\n)\d+[.)][ \t]+(.+\n(?:={3,}|-{3,})[ \t]*)$`)
	// These match a code span only so that what is inside it stays.
	comment  = plain.Pattern("(`[^`\n]*`)|(?s:<!--.*?(?:-->|$))")
	emphasis = plain.Pattern("(`[^`]*`)|\\*\\*|~~[^~]*~~")
)

func parseMarkdown(text string) document {
	front, body, _ := markdown.SplitFront(strings.ReplaceAll(plain.Text(text), "\u00a0", " ")) // a record needs none
	body = numberedHeading().ReplaceAllString(body, "$1$2")
	d := document{markdown.Fields(front), markdown.Sections(body, 1, 2, 3, 4, 5, 6)}
	for i, s := range d.sections {
		d.sections[i].Heading = inline(s.Heading)
	}
	return d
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

// folded is a text's words, so that two spellings of a heading or a status compare equal.
func folded(s string) string { return strings.Join(text.Words(s), " ") }

// nameWords is text.Words for the name of an option, in which C, C++ and C# differ. Stored keys are made of them.
func nameWords(name string) []string { return nameWord().FindAllString(strings.ToLower(name), -1) }

var nameWord = plain.Pattern(`[\pL\pN]+[+#]*`)

func foldedName(name string) string { return strings.Join(nameWords(name), " ") }

// find returns the section with the first of these headings that there is, followed by those inside it.
func (d document) find(headings ...string) []markdown.Section {
	for _, heading := range headings {
		for i, s := range d.sections {
			if strings.TrimLeft(folded(s.Heading), "0123456789 ") == heading {
				return firstWithChildren(d.sections[i:])
			}
		}
	}
	return nil
}

func firstWithChildren(sections []markdown.Section) []markdown.Section {
	end := 1
	for end < len(sections) && sections[end].Level > sections[0].Level {
		end++
	}
	return sections[:end]
}

// A block is a paragraph, or an item of a list with all that is nested in it.
type block struct {
	text   string
	isItem bool
	lead   string // an item without what is nested in it
}

// blocks leaves out fenced code. Indented lines stay, since people indent plain words too.
func blocks(sections ...markdown.Section) (found []block) {
	for _, s := range sections {
		inLead := false
		for _, b := range markdown.Blocks(s.Text) {
			text := inline(b.Text)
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

// opening returns the first block, with the list that follows it.
func opening(all []block) string {
	if len(all) == 0 {
		return ""
	}
	var items []string
	for _, b := range all[1:] {
		if !b.isItem {
			break
		}
		items = append(items, b.text)
	}
	if all[0].isItem {
		return series(append([]string{all[0].text}, items...))
	}
	return strings.TrimSpace(all[0].text + " " + series(items))
}

func series(items []string) string {
	for i, item := range items {
		items[i] = strings.TrimRight(item, ".,;")
	}
	return strings.Join(items, "; ")
}
