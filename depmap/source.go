package depmap

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A syntax says where a language's comments and strings are.
type syntax struct {
	lineComments []string
	blockComment [2]string
	nested       bool     // block comments nest
	quotes       []string // longest first; a one-character quote ends at the end of its line
	// special handles anything else that starts at text[i]. It returns where the
	// literal's content starts and ends, and where code resumes, or zeros.
	special func(text []byte, i int) (start, end, next int)
	// compound masks what starts at i and may hold code, such as a template, and returns where it ends, or 0.
	compound func(m *masker, i int) (next int)
	// keep blanks what is not code at all, such as the markup around a script.
	keep func(text []byte) []byte
}

func cLike(quotes ...string) syntax {
	return syntax{lineComments: []string{"//"}, blockComment: [2]string{"/*", "*/"}, quotes: quotes}
}

// A source is a file's text, and a copy of the same length with comments
// blanked and the insides of strings filled. Patterns run on the copy, so that
// an import in a comment or a string cannot match, and read from the text.
type source struct {
	path       string
	text, code []byte
}

// filler stands for a string's content. It is no part of any name.
const filler = '~'

func newSource(path string, text []byte, s syntax) source {
	if s.quotes == nil {
		return source{path, text, text}
	}
	if s.keep != nil {
		text = s.keep(text)
	}
	m := masker{syntax: s, text: text, code: slices.Clone(text)}
	m.run(0, "")
	return source{path, text, bytes.ReplaceAll(m.code, []byte("\u00a0"), []byte("  "))} // a no-break space is two bytes
}

func fill(part []byte, with byte) {
	for i, c := range part {
		if c != '\n' {
			part[i] = with
		}
	}
}

func hasAt(text []byte, i int, s string) bool {
	return s != "" && i >= 0 && len(text)-i >= len(s) && text[i] == s[0] && string(text[i:i+len(s)]) == s
}

// until returns where the next s at or after i starts and ends, or the end of the text.
func until(text []byte, i int, s string) (start, end int) {
	if at := bytes.Index(text[min(i, len(text)):], []byte(s)); at >= 0 {
		return i + at, i + at + len(s)
	}
	return len(text), len(text)
}

func (s syntax) literalAt(text []byte, i int) (start, end, next int, with byte) {
	if s.special != nil {
		if start, end, next := s.special(text, i); next > 0 {
			return start, end, next, filler
		}
	}
	for _, opener := range s.lineComments {
		if hasAt(text, i, opener) {
			end, _ := until(text, i, "\n")
			return i, end, end, ' '
		}
	}
	if opener, closer := s.blockComment[0], s.blockComment[1]; hasAt(text, i, opener) {
		end := i + len(opener)
		for depth := 1; depth > 0 && end < len(text); {
			if hasAt(text, end, closer) {
				depth, end = depth-1, end+len(closer)
			} else if s.nested && hasAt(text, end, opener) {
				depth, end = depth+1, end+len(opener)
			} else {
				end++
			}
		}
		return i, end, end, ' '
	}
	for _, quote := range s.quotes {
		if hasAt(text, i, quote) {
			start, end, next = quoted(text, i+len(quote), quote, len(quote) > 1)
			return start, end, next, filler
		}
	}
	return 0, 0, 0, 0
}

// quoted finds the end of a string with backslash escapes. One that is not
// closed on its line, and should be, is taken for a stray apostrophe.
func quoted(text []byte, start int, quote string, multiline bool) (_, end, next int) {
	for end = start; end < len(text); end++ {
		switch {
		case text[end] == '\\' && hasAt(text, end+1, "\r\n"):
			end += 2
		case text[end] == '\\':
			end++
		case hasAt(text, end, quote):
			return start, end, end + len(quote)
		case text[end] == '\n' && !multiline:
			return start, start, start
		}
	}
	return start, len(text), len(text)
}

// character finds a character such as 'a', in a language where an apostrophe may also stand alone.
func character(text []byte, i int) (start, end, next int) {
	if text[i] != '\'' {
		return 0, 0, 0
	}
	if _, size := utf8.DecodeRune(text[i+1:]); hasAt(text, i+1, `\`) || hasAt(text, i+1+size, "'") {
		return quoted(text, i+1, "'", false)
	}
	return 0, 0, 0
}

// heredoc finds the bodies of the here-documents that open on a line, if one opens at text[i].
// The pattern's last group is the word that ends each.
func heredoc(text []byte, i int, opener *regexp.Regexp) (start, end, next int) {
	if at := opener.FindIndex(text[i:min(len(text), i+8)]); at == nil || at[0] > 0 {
		return 0, 0, 0
	}
	const longestLine = 1000
	lineEnd, start := until(text[:min(len(text), i+longestLine)], i, "\n")
	if start == lineEnd {
		return 0, 0, 0
	}
	openers := opener.FindAllSubmatch(text[i:lineEnd], -1)
	end = start
	for line := range bytes.Lines(text[start:]) {
		if len(openers) == 0 {
			break
		}
		if rest, found := bytes.CutPrefix(bytes.TrimSpace(line), openers[0][len(openers[0])-1]); found && (len(rest) == 0 || !isWord(rest[0])) {
			openers, next = openers[1:], end
		}
		end += len(line)
	}
	return start, next, next
}

func isWord(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// A match is one occurrence of a pattern in a source's code.
type match struct {
	source
	at []int
}

// group returns a group without its comments, and literal returns it as it is in the file.
func (m match) group(n int) string   { return m.slice(m.code, n) }
func (m match) literal(n int) string { return m.slice(m.text, n) }

// within returns a group that took part in the match, to be searched in turn.
func (m match) within(n int) source {
	start, end := m.at[2*n], m.at[2*n+1]
	return source{m.path, m.text[start:end], m.code[start:end]}
}

func (m match) slice(of []byte, n int) string {
	if m.at[2*n] < 0 {
		return ""
	}
	return string(of[m.at[2*n]:m.at[2*n+1]])
}

func (s source) find(pattern *regexp.Regexp) []match {
	var matches []match
	for _, at := range pattern.FindAllSubmatchIndex(s.code, -1) {
		matches = append(matches, match{s, at})
	}
	return matches
}

// hasAny reports whether the code has one of these texts.
func (s source) hasAny(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(s.code, []byte(text)) })
}

// words calls visit with each name in the code and where it starts. Joiners
// are the characters that count as part of a name, such as the dots of a.b.C.
func (s source) words(joiners string, visit func(word string, at int)) {
	for i := 0; i < len(s.code); i++ {
		start := i
		for i < len(s.code) && (isWord(s.code[i]) || strings.IndexByte(joiners, s.code[i]) >= 0) {
			i++
		}
		if i > start {
			visit(string(s.code[start:i]), start)
		}
	}
}

// blank removes a match from the code, so that its names are not taken for uses.
func (m match) blank() { fill(m.code[m.at[0]:m.at[1]], ' ') }

// depths returns a function that gives the depth of braces at offsets that only increase.
func (s source) depths() func(offset int) int {
	depth, done := 0, 0
	return func(offset int) int {
		depth += bytes.Count(s.code[done:offset], []byte("{")) - bytes.Count(s.code[done:offset], []byte("}"))
		done = offset
		return depth
	}
}

// indents returns a function that gives the indentation of the line at offsets that only increase.
func (s source) indents() func(offset int) int {
	indent, done := -1, 0
	return func(offset int) int {
		newline := bytes.LastIndexByte(s.code[done:offset], '\n')
		if newline >= 0 || indent < 0 {
			line := s.text[done+newline+1:]
			indent = len(line) - len(bytes.TrimLeft(line, " \t"))
		}
		done = offset
		return indent
	}
}

// lastPart returns the c of a.b.c.
func lastPart(name, separator string) string {
	if cut := strings.LastIndex(name, separator); cut >= 0 {
		return name[cut+len(separator):]
	}
	return name
}

// clipName keeps a name that is made of others from growing with the square of a file's size.
func clipName(name string) string { return name[:min(len(name), 300)] }

// A listItem is one path of an import's list, and the name that it is given, if any.
type listItem struct{ path, alias string }

// boundAs returns the name that the item is known by.
func (item listItem) boundAs(separator string) string {
	return cmp.Or(item.alias, lastPart(item.path, separator))
}

// expandList turns a::{b, c::{d as e}} into a::b and a::c::d.
func expandList(list string) (items []listItem) {
	prefixes, start := []string{""}, 0
	for i, c := range list + "," {
		if c != '{' && c != '}' && c != ',' {
			continue
		}
		words, prefix := strings.Fields(list[start:i]), prefixes[len(prefixes)-1]
		if start = i + 1; c == '{' {
			prefixes = append(prefixes, clipName(prefix+strings.Join(words, "")))
		} else if len(words) == 3 && words[1] == "as" {
			items = append(items, listItem{prefix + words[0], words[2]})
		} else if len(words) > 0 {
			items = append(items, listItem{path: prefix + words[0]})
		}
		if c == '}' && len(prefixes) > 1 {
			prefixes = prefixes[:len(prefixes)-1]
		}
	}
	return items
}

// firstWords returns the first word of each item of a list such as "a as b, c".
func firstWords(list string) (names []string) {
	for item := range strings.SplitSeq(list, ",") {
		if words := strings.Fields(item); len(words) > 0 {
			names = append(names, words[0])
		}
	}
	return names
}

func isCapital(word string) bool { return word != "" && 'A' <= word[0] && word[0] <= 'Z' }
