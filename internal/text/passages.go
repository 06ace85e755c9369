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

// lastBreak finds the last mark that does not part a heading, or an item's number, from what follows it.
func lastBreak(s, mark string) int {
	for {
		at := strings.LastIndex(s, mark)
		if at < 0 {
			return at
		}
		s = s[:at]
		line := strings.TrimSpace(s)
		line = line[strings.LastIndexByte(line, '\n')+1:]
		isNumber := strings.Trim(line, "0123456789*# ") == ""
		if leadsOn := (mark[0] == '\n' && isHeading(line)) || (mark == ". " && isNumber); !leadsOn {
			return at
		}
	}
}

func isHeading(line string) bool {
	isBold := strings.HasPrefix(line, "**") && strings.HasSuffix(line, "**")
	return isBold || strings.HasPrefix(line, "#") || strings.HasSuffix(strings.TrimRight(line, "*"), ":")
}
