package recall

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

// A Span is a part of a text, in bytes.
type Span struct{ Start, End int }

// A match is a word of a text that a question has too.
type match struct {
	Span
	term int
}

func (ts terms) matchesIn(s string) (matches []match) {
	for _, token := range text.Tokens(s) {
		if term := ts.termOf(token.Word); term >= 0 {
			matches = append(matches, match{Span{token.Start, token.End}, term})
		}
	}
	return matches
}

// termOf returns which term a word matches, or -1.
func (ts terms) termOf(word string) int {
	if !slices.ContainsFunc(ts, func(t term) bool { return text.MayStemTo(word, t.Stem) }) {
		return -1
	}
	stem := text.Stem(word)
	return slices.IndexFunc(ts, func(t term) bool { return stem == t.Stem || (t.Prefix && strings.HasPrefix(stem, t.Stem)) })
}

// marksIn returns the parts of a text that match, in order and joined where they touch, and the terms that they match.
func (ts terms) marksIn(s string) (marks []Span, found termSet) {
	for _, m := range ts.matchesIn(s) {
		found |= 1 << m.term
		if last := len(marks) - 1; last >= 0 && m.Start <= marks[last].End {
			marks[last].End = max(marks[last].End, m.End)
		} else {
			marks = append(marks, m.Span)
		}
	}
	return marks, found
}

// Excerpt returns a text as one line of a limited length. If it is longer, that
// is the part with the most words of a question.
func Excerpt(whole, question string, length int) string {
	return termsOf(question, false).excerpt(whole, length)
}

func (ts terms) excerpt(whole string, length int) string {
	const lead = 32 // characters before the first match
	line := plain.Line(whole)
	if plain.Len(line) <= length {
		return line
	}
	runes := []rune(line)
	start := plain.Len(line[:densest(ts.matchesIn(line), length-lead)]) - lead
	start = min(start, len(runes)-length+1) // so that no room is wasted at the end
	if start <= 0 {
		return plain.Clip(line, length)
	}
	if space := slices.Index(runes[start-1:min(start+lead, len(runes))], ' '); space >= 0 {
		start += space
	}
	return plain.Clip(text.Gap+string(runes[start:]), length)
}

// densest returns where the first stretch of a width starts that has the most different terms.
func densest(matches []match, width int) (start int) {
	most := 0
	for i, from := range matches {
		var found termSet
		for _, m := range matches[i:] {
			if m.End-from.Start > width {
				break
			}
			found |= 1 << m.term
		}
		if found.count() > most {
			most = found.count()
			start = from.Start
		}
	}
	return start
}

// excerptOfStatement gives a finding with its reason, and with its files if they are why it was found.
func (ts terms) excerptOfStatement(e index.Entry) string {
	const maxText, maxReason = 300, 200
	excerpt := memory.OneLine(ts.excerpt(e.Text, maxText), ts.excerpt(e.Reason, maxReason), 0)
	if ts.matchesIn(excerpt) != nil {
		return excerpt
	}
	files := slices.DeleteFunc(slices.Clone(e.Files), func(file string) bool { return ts.matchesIn(file) == nil })
	return memory.OneLine(excerpt, "", 0, plain.List(files, 3))
}

// A placed passage knows where it is in its record.
type placed struct {
	index.Passage
	place int
}

// excerptOfPassages fills some room with passages, the most wanted first, and sets them out in their own order.
func (ts terms) excerptOfPassages(wanted []placed, room int) string {
	const leastRoom = 80 // less than a sentence is of no use
	var shown []placed
	for i, p := range wanted {
		if i > 0 && room < leastRoom {
			break
		}
		share := room
		if i == 0 && len(wanted) > 1 && wanted[1].Voice.IsDeed() != p.Voice.IsDeed() {
			share -= min(room/3, plain.Len(wanted[1].Text)) // an error wants its explanation, and an account its command
		}
		p.Text = ts.excerpt(lineOf(p.Passage), share)
		room -= plain.Len(p.Text)
		shown = append(shown, p)
	}
	slices.SortFunc(shown, func(a, b placed) int { return cmp.Compare(a.place, b.place) })
	var parts []string
	for i, p := range shown {
		if i > 0 && needsGap(shown[i-1], p) {
			parts = append(parts, text.Gap)
		}
		parts = append(parts, p.Text)
	}
	return plain.Line(strings.Join(parts, " "))
}

func needsGap(before, after placed) bool {
	goesOn := after.Continues && after.place == before.place+1
	return !goesOn && !strings.HasSuffix(before.Text, text.Gap) && !strings.HasPrefix(after.Text, text.Gap)
}

// lineOf says what a passage is, if it is no prose.
func lineOf(p index.Passage) string {
	switch {
	case p.Voice == index.Command && !p.Continues:
		return "$ " + p.Text
	case p.Voice == index.Edited:
		return "edited " + p.Text
	case p.Voice == index.Read:
		return "read " + p.Text
	}
	return p.Text
}
