package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Passages cuts a text into pieces of at most size bytes, each where the text
// itself has the strongest break. Together they hold all of it.
func Passages(s string, size int) (passages []string) {
	for s = strings.TrimSpace(s); len(s) > size; {
		end := bestBreak(s, size)
		passages = append(passages, strings.TrimRightFunc(s[:end], unicode.IsSpace))
		s = strings.TrimLeftFunc(s[end:], unicode.IsSpace)
	}
	if s == "" {
		return passages
	}
	return append(passages, s)
}

// breaks are the ends of a paragraph, a line, a sentence, a clause and a word.
var breaks = [...][]string{{"\n\n"}, {"\n"}, {". ", "? ", "! ", "。", "？", "！"}, {"; ", ", ", "，", "、"}, {" "}}

// bestBreak returns where to end the first passage of a text that is longer than size.
func bestBreak(s string, size int) int {
	shortest := size / 3
	for _, marks := range breaks {
		end := 0
		for _, mark := range marks {
			if at := lastBreak(s[:size], mark); at >= shortest {
				end = max(end, at+len(mark))
			}
		}
		if end > 0 {
			return end
		}
	}
	for size > shortest && !utf8.RuneStart(s[size]) {
		size--
	}
	return size
}

// lastBreak finds the last mark that does not part a heading from what it heads.
func lastBreak(s, mark string) int {
	for {
		at := strings.LastIndex(s, mark)
		if at < 0 || mark[0] != '\n' || !endsWithHeading(s[:at]) {
			return at
		}
		s = s[:at]
	}
}

func endsWithHeading(s string) bool {
	s = strings.TrimRight(s, "* \r\n")
	line := s[strings.LastIndexByte(s, '\n')+1:]
	return strings.HasPrefix(line, "#") || strings.HasSuffix(line, ":")
}
