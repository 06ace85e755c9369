package adr

import (
	"regexp"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

// A document is Markdown without its code blocks and comments.
type document struct {
	front    []string // the lines of its front matter
	sections []section
}

// A section is a heading and the lines up to the next. The first has no heading, and level 0.
type section struct {
	level   int
	heading string
	lines   []string
}

var (
	headingLine = plain.Pattern(`^ {0,3}(#{1,6})[ \t]+(.*?)(?:[ \t]+#+)?$`)
	underline   = plain.Pattern(`^(?:={3,}|-{3,})$`)
	fenceLine   = plain.Pattern("^[ \t>]*(`{3,}|~{3,})([^`]*)$")
	listItem    = plain.Pattern(`^([ \t]*)(?:[-*+]|\d+[.)])[ \t]+`)
	link        = plain.Pattern(`(!?)\[([^\]]*)\]\(<?([^)\s>]*)[^)]*\)`)
	comment     = plain.Pattern("`[^`]*`|<!--.*?-->|<!--.*")
	emphasis    = plain.Pattern("`[^`]*`|\\*\\*|~~[^~]*~~")
)

func parseMarkdown(text string) document {
	lines := strings.Split(strings.TrimLeft(plain.Text(text), "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(strings.ReplaceAll(line, "\u00a0", " "), " \t")
	}
	d := document{sections: []section{{}}}
	for end := 1; lines[0] == "---" && end < len(lines); end++ {
		if lines[end] == "---" {
			d.front, lines = lines[1:end], lines[end+1:]
			break
		}
	}
	for _, line := range prose(lines) {
		current := &d.sections[len(d.sections)-1]
		last := len(current.lines) - 1
		if m := headingLine().FindStringSubmatch(line); m != nil {
			d.sections = append(d.sections, section{level: len(m[1]), heading: inline(m[2])})
		} else if !underline().MatchString(line) {
			current.lines = append(current.lines, line)
		} else if last >= 0 && current.lines[last] != "" && (last == 0 || current.lines[last-1] == "") {
			heading := section{level: 1 + strings.Count(line[:1], "-"), heading: inline(current.lines[last])}
			current.lines = current.lines[:last]
			d.sections = append(d.sections, heading)
		}
	}
	return d
}

// prose returns the lines that are outside code fences, without comments.
func prose(lines []string) (kept []string) {
	fence, inComment := "", false
	for _, line := range lines {
		if inComment {
			line = "<!--" + line
		}
		switch m := fenceLine().FindStringSubmatch(line); {
		case fence == "" && m != nil:
			fence, kept = m[1], append(kept, "")
		case fence == "":
			inComment = false
			kept = append(kept, strings.TrimRight(outsideCode(comment(), line, func(found string) { inComment = !strings.HasSuffix(found, "-->") }), " "))
		case m != nil && strings.HasPrefix(m[1], fence) && m[2] == "":
			fence = ""
		}
	}
	return kept
}

// outsideCode removes what a pattern matches, except for code spans, which it must match too.
func outsideCode(pattern *regexp.Regexp, text string, removed func(string)) string {
	return pattern.ReplaceAllStringFunc(text, func(found string) string {
		if found[0] == '`' {
			return found
		}
		removed(found)
		return ""
	})
}

// inline returns text on one line, without images, bold marks, struck-out words and the targets of links.
func inline(text string) string {
	text = link().ReplaceAllStringFunc(text, func(found string) string {
		if found[0] == '!' {
			return ""
		}
		return link().FindStringSubmatch(found)[2]
	})
	return plain.Line(outsideCode(emphasis(), text, func(string) {}))
}

// words returns the words of a text in lower case, so that two spellings of a heading or an option compare equal.
func words(text string) []string {
	return wordPattern().FindAllString(strings.ToLower(text), -1)
}

var wordPattern = plain.Pattern(`[\pL\pN]+[+#]*`)

func folded(text string) string { return strings.Join(words(text), " ") }

// find returns the section with the first of these headings that there is, followed by those inside it.
func (d document) find(headings ...string) []section {
	for _, heading := range headings {
		for i, s := range d.sections {
			if strings.TrimLeft(folded(s.heading), "0123456789 ") == heading {
				return firstWithChildren(d.sections[i:])
			}
		}
	}
	return nil
}

func firstWithChildren(sections []section) []section {
	end := 1
	for end < len(sections) && sections[end].level > sections[0].level {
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

func blocks(sections ...section) (found []block) {
	for _, s := range sections {
		var groups [][]string
		listIndent, open := -1, false
		for _, line := range s.lines {
			indent := len(line) - len(strings.TrimLeft(line, " \t"))
			isItem, nested := listItem().MatchString(line), listIndent >= 0 && indent > listIndent
			switch {
			case line == "":
			case nested || open && !isItem:
				groups[len(groups)-1] = append(groups[len(groups)-1], line)
			case isItem:
				groups, listIndent = append(groups, []string{line}), indent
			default:
				groups, listIndent = append(groups, []string{line}), -1
			}
			open = line != ""
		}
		for _, lines := range groups {
			if b := blockOf(lines); b.text != "" {
				found = append(found, b)
			}
		}
	}
	return found
}

func blockOf(lines []string) block {
	leadLines := len(lines)
	parts := make([]string, len(lines))
	for i, line := range lines {
		if parts[i] = listItem().ReplaceAllString(line, ""); i > 0 && parts[i] != line {
			leadLines = min(leadLines, i)
		}
	}
	return block{inline(strings.Join(parts, " ")), parts[0] != lines[0], inline(strings.Join(parts[:leadLines], " "))}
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
