package redact

import (
	"strings"
	"sync"
)

// No rule reads further than these from its anchor unless it has found a secret, so time grows only with the text's length.
const (
	maxName  = 80
	maxValue = 2048
)

// A value is a piece of the text that may be a secret. It knows its place by what follows it.
type value struct {
	text  string
	rest  string // all the text after it
	quote byte   // the quotation mark around it, or 0
}

func (v value) start(text string) int { return v.end(text) - len(v.text) }
func (v value) end(text string) int   { return len(text) - len(v.rest) }

func (v value) quoted() bool { return v.quote != 0 }

// after returns the text that follows the value and its closing quotation mark.
func (v value) after() string {
	if !v.quoted() {
		return v.rest
	}
	return strings.TrimPrefix(strings.TrimPrefix(v.rest, `\`), string(v.quote))
}

// from returns the part of the value that starts at an offset.
func (v value) from(offset int) value { return value{v.text[offset:], v.rest, v.quote} }

// afterFirst returns what follows the first of some separators, as in user:password. It is empty if there is none.
func (v value) afterFirst(separators string) value {
	if at := strings.IndexAny(v.text, separators); at >= 0 {
		return v.from(at + 1)
	}
	return value{}
}

// first returns the first n bytes of s.
func first(s string, n int) value { return value{text: s[:n], rest: s[n:]} }

// run returns the characters of a class with which s starts.
func run(s string, class func(byte) bool, limit int) value {
	n := 0
	for n < len(s) && n < limit && class(s[n]) {
		n++
	}
	return first(s, n)
}

// runBack returns the characters of a class with which s ends.
func runBack(s string, class func(byte) bool) string {
	n := len(s)
	for n > 0 && len(s)-n < maxName && class(s[n-1]) {
		n--
	}
	return s[n:]
}

// readQuoted reads a quotation on one line. Its marks may be escaped, as in JSON inside JSON.
func readQuoted(s string) (v value, ok bool) {
	body, escaped := strings.CutPrefix(s, `\`)
	if body == "" || !isQuote(body[0]) {
		return value{}, false
	}
	quote := body[0]
	body = body[1:]
	for i := 0; i < min(len(body), maxValue) && body[i] != '\n'; i++ {
		switch {
		case body[i] == quote, escaped && body[i] == '\\' && i+1 < len(body) && body[i+1] == quote:
			return value{body[:i], body[i:], quote}, true
		case body[i] == '\\':
			i++
		}
	}
	return value{}, false
}

// readWord reads a quotation, or else all up to a space or a quotation mark.
func readWord(s string) value {
	if v, ok := readQuoted(s); ok {
		return v
	}
	if unquoted := skip(s, `"'`); unquoted != "" && isAlnum(unquoted[0]) {
		s = unquoted // the quotation was cut off
	}
	word := run(s, isInWord, maxValue).text
	word, _, _ = strings.Cut(word, `\n`) // a line's end, in text that is escaped
	return first(s, len(strings.TrimRight(word, `\`)))
}

// readSetting is readWord for the value of a setting, which may hold a separator unless another setting or nothing follows that.
func readSetting(s string) value {
	v := readWord(s)
	if v.quoted() {
		return v
	}
	s = s[v.start(s):]
	for i := 1; i < len(v.text); i++ {
		if strings.IndexByte(",;&", s[i]) >= 0 && startsSetting(s[i+1:]) {
			return first(s, i)
		}
	}
	return withoutClosers(s, v.text, ",;&:")
}

func startsSetting(s string) bool {
	name := run(s, isInName, maxName)
	if strings.HasPrefix(name.rest, " ") && name.text != "" && isUpper(name.text[0]) { // as in ";User Id=sa"
		name = run(name.rest[1:], isLetter, maxName)
	}
	return name.text != "" && strings.HasPrefix(name.rest, "=")
}

// withoutClosers returns the word that starts s, less the punctuation and the brackets of the text around it.
func withoutClosers(s, word, punctuation string) value {
	for word != "" {
		last := word[len(word)-1]
		bracket := strings.IndexByte(")]}>", last)
		isCloser := bracket >= 0 && strings.IndexByte(word, "([{<"[bracket]) < 0
		if !isCloser && strings.IndexByte(punctuation, last) < 0 {
			break
		}
		word = word[:len(word)-1]
	}
	return first(s, len(word))
}

// skip drops the given characters from the start of s.
func skip(s, characters string) string {
	head := s[:min(len(s), maxName)]
	return s[len(head)-len(strings.TrimLeft(head, characters)):]
}

func skipSpace(s string) string { return skip(s, " \t") }

// cutAny drops the first of the prefixes that s has, in any case, and returns that.
func cutAny(s string, prefixes ...string) (prefix, rest string) {
	for _, prefix := range prefixes {
		if hasPrefixFold(s, prefix) {
			return prefix, s[len(prefix):]
		}
	}
	return "", s
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	prefix, _ := cutAny(s, prefixes...)
	return prefix != ""
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && s[0]|0x20 == prefix[0]|0x20 && strings.EqualFold(s[:len(prefix)], prefix)
}

func hasAnySuffix(s string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}

// endsLine reports whether only a comment follows on the line.
func endsLine(s string) bool {
	s = skip(s, " \t\r")
	return s == "" || s[0] == '\n' || s[0] == '#' || strings.HasPrefix(s, `\n`)
}

// startsWord reports whether no letter or digit comes just before an offset. An escaped line end is neither.
func startsWord(text string, at int) bool {
	return at == 0 || !isAlnum(text[at-1]) || hasAnySuffix(text[:at], `\n`, `\t`)
}

func every(s string, class func(byte) bool) bool { return s != "" && run(s, class, len(s)).rest == "" }

func some(s string, class func(byte) bool) bool {
	for i := range len(s) {
		if class(s[i]) {
			return true
		}
	}
	return false
}

func isLower(c byte) bool    { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool    { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isLetter(c byte) bool   { return isLower(c | 0x20) }
func isAlnum(c byte) bool    { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool      { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
func isQuote(c byte) bool    { return c == '"' || c == '\'' || c == '`' }
func isInWord(c byte) bool   { return c > ' ' && !isQuote(c) }
func isInToken(c byte) bool  { return isAlnum(c) || c == '_' || c == '-' }
func isInName(c byte) bool   { return isInToken(c) || c == '.' }
func isInBase64(c byte) bool { return isInToken(c) || c == '+' || c == '/' || c == '=' }
func isInKey(c byte) bool    { return isInBase64(c) || c == '.' || c == '~' || c == '%' }

// oneOf returns a test for a list of lower-case words. It costs nothing until it is used.
func oneOf(words string) func(string) bool {
	set := sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			set[word] = true
		}
		return set
	})
	return func(word string) bool { return set()[strings.ToLower(word)] }
}

// pieces splits a name or a value into its words and numbers: dbURLKey_2 gives db, URL, Key and 2.
func pieces(s string) []string {
	found := make([]string, 0, 8)
	for s != "" {
		piece := run(s, isDigit, len(s))
		if isLetter(s[0]) {
			capitals := run(s, isUpper, len(s))
			lower := run(capitals.rest, isLower, len(s))
			piece = first(s, len(capitals.text)+len(lower.text))
			if len(capitals.text) > 1 && lower.text != "" { // the last capital starts the next word
				piece = first(s, len(capitals.text)-1)
			}
		}
		if piece.text == "" {
			s = s[1:]
			continue
		}
		found, s = append(found, piece.text), piece.rest
	}
	return found
}
