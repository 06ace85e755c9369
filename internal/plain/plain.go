// Package plain keeps stored text as text. It decodes files as people save
// them, and makes any string safe for a terminal, a briefing or a rule file.
package plain

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"
)

var (
	escapeCode = Pattern("\x1b(?:\\[[0-?]*[ -/]*[@-~]|\\][^\x07\x1b]*(?:\x07|\x1b\\\\))")
	frameLine  = Pattern(`(?i)={3,}(\s*(?:END\s+)?KNOW\b)`)
	clientTag  = Pattern(`(?i)<(\s*/?\s*system-reminder)`)
	importPath = Pattern(`(^|[\s(*_~\[>])(@\S+)`)
)

// Pattern returns a regular expression that compiles on first use, because
// every hook call pays for every package's initialisation.
func Pattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Text drops escape codes, control characters and invisible ones, such as
// direction overrides. It keeps newlines, tabs, and the joiners that a script needs.
func Text(s string) string {
	if isPrintableASCII(s) {
		return s
	}
	if strings.Contains(s, "\x1b") {
		s = escapeCode().ReplaceAllString(s, "")
	}
	joiners := 0 // how many more may follow
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
		case r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029':
			r = '\n'
		case r == '\u2800': // the blank of Braille, which looks like a space
			r = ' '
		case joiners > 0 && isJoiner(r):
			joiners--
			return r
		case unicode.IsControl(r) || isInvisible(r):
			return -1
		}
		if joiners = 0; takesJoiners(r) {
			joiners = maxJoiners
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

func isPrintableASCII(s string) bool {
	for i := range len(s) {
		if c := s[i]; c > '~' || (c < ' ' && c != '\n' && c != '\t') {
			return false
		}
	}
	return true
}

// Line is Text on a single line, in which nothing can pass for the frame of a
// briefing or for the tag that the client wraps it in.
func Line(s string) string {
	s = strings.Join(strings.Fields(Text(s)), " ")
	if strings.Contains(s, "===") {
		s = frameLine().ReplaceAllString(s, "==$1")
	}
	if strings.Contains(s, "<") {
		s = clientTag().ReplaceAllString(s, "‹$1")
	}
	return s
}

// Markdown is Line for a file that Claude Code loads, where a bare @path would
// pull in another file and an HTML comment would hide the lines after it.
func Markdown(s string) string {
	s = strings.ReplaceAll(Line(s), "<!--", "‹!--")
	if !strings.Contains(s, "@") {
		return s
	}
	// A stray backtick would turn the code spans inside out.
	return importPath().ReplaceAllString(strings.ReplaceAll(s, "`", "'"), "$1`$2`")
}

// Len is the length of s in characters, the unit of every limit and budget.
func Len(s string) int { return utf8.RuneCountInString(s) }

// Clip shortens s to at most limit characters, between words if it can, and
// marks the cut with an ellipsis.
func Clip(s string, limit int) string {
	if len(s) <= limit || Len(s) <= limit {
		return s
	}
	end := 0
	for range limit - 1 {
		_, size := utf8.DecodeRuneInString(s[end:])
		end += size
	}
	if space := strings.LastIndexAny(s[:end], " \n"); space > end*3/4 {
		end = space
	}
	return strings.TrimRight(s[:end], " \n") + "…"
}

// Count spells a number with its noun: "1 file", "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, found := strings.CutSuffix(noun, "ry"); found {
		noun = stem + "rie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List joins up to limit items with commas, and counts the rest.
func List(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
}

// Ago says roughly how long before now then was.
func Ago(then, now time.Time) string {
	switch age := now.Sub(then); {
	case age < time.Minute:
		return "just now"
	case age < 2*time.Hour:
		return fmt.Sprintf("%d min ago", int(age.Minutes()))
	case age < 48*time.Hour:
		return fmt.Sprintf("%d hours ago", int(age.Hours()))
	default:
		return fmt.Sprintf("%d days ago", int(age.Hours()/24))
	}
}
