package markdown

import (
	"regexp"
	"slices"
	"strings"
)

// A Section is a heading, and what is under it.
type Section struct {
	Level         int
	Heading, Text string
}

// Sections cuts a text at each heading of these levels. The first section is
// what comes before any, and has no heading.
func Sections(source string, levels ...int) []Section {
	var sections []Section
	var current Section
	start, end := 0, 0
	for _, b := range Blocks(source) {
		if slices.Contains(levels, b.Level) {
			current.Text = TrimLines(source[start:end])
			sections = append(sections, current)
			current = Section{Level: b.Level, Heading: b.Text}
			start = end + len(b.Source)
		}
		end += len(b.Source)
	}
	current.Text = TrimLines(source[start:])
	return append(sections, current)
}

// Title returns the words of the first heading of level 1, or "".
func Title(source string) string {
	if sections := Sections(source, 1); len(sections) > 1 {
		return sections[1].Heading
	}
	return ""
}

// TrimLines drops blank lines at both ends, and keeps the first line's indentation.
func TrimLines(text string) string {
	const blank = " \t\n"
	text = strings.TrimRight(text, blank)
	leading := text[:len(text)-len(strings.TrimLeft(text, blank))]
	return text[strings.LastIndexByte(leading, '\n')+1:]
}

// Closed ends a fence or a comment that was left open, which would swallow whatever is put after it.
func Closed(source string) string {
	blocks := Blocks(source + "\n\n# what comes next")
	last := blocks[len(blocks)-1]
	switch last.Kind {
	case FencedCode:
		opening := strings.TrimSpace(last.Source)
		fence := strings.TrimSuffix(opening, strings.TrimLeft(opening, opening[:1]))
		return strings.TrimRight(source, "\n") + "\n" + fence
	case Comment:
		return strings.TrimRight(source, "\n") + "\n-->"
	}
	return source
}

// ReplaceInProse replaces what a pattern matches, except in blocks of code.
// Only the blocks that hold sign are searched, since a pattern is slow.
func ReplaceInProse(source, sign string, pattern *regexp.Regexp, replace func(match string) string) string {
	var out strings.Builder
	done := 0
	for _, b := range Blocks(source) {
		if b.IsCode() || !strings.Contains(b.Source, sign) {
			out.WriteString(b.Source)
		} else {
			out.WriteString(pattern.ReplaceAllStringFunc(b.Source, replace))
		}
		done += len(b.Source)
	}
	return out.String() + source[done:]
}
