package text

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Token is something in a text that a search can find.
type Token struct {
	Word       string // in lower case; "chose" is "choose"
	Start, End int    // where it is, in bytes
	Role       Role
}

// A Role says how a token lies among the others.
type Role uint8

// The roles.
const (
	Simple   Role = iota // a word, a part of a name, or two characters of a script without spaces
	Compound             // a name such as retryCount, retry_count or main.go; its parts follow it
	Inner                // one ideograph of a longer word, for a question that has it alone
)

// maxToken is a length in bytes that only data has. A SHA-256 fits.
const maxToken = 64

// Tokens divides a text more finely than [Words], and says where each piece is.
// A name is there whole and in parts; C, C++ and C# differ; and Chinese,
// Japanese, Korean and Thai come as overlapping pairs of characters.
func Tokens(s string) []Token {
	t := tokenizer{text: s, tokens: make([]Token, 0, len(s)/4)}
	for at := 0; at < len(s); {
		r, size := utf8.DecodeRuneInString(s[at:])
		switch {
		case isPaired(r):
			at = t.addPairs(at)
		case isInWord(r):
			at = t.addName(at)
		default:
			at += size
		}
	}
	return t.tokens
}

type tokenizer struct {
	text   string
	tokens []Token
}

func (t *tokenizer) add(start, end int, role Role) {
	if end-start > maxToken {
		return
	}
	word := strings.ToLower(t.text[start:end])
	if role == Compound { // so that retry_count meets retryCount
		word = strings.ReplaceAll(strings.ReplaceAll(word, "_", ""), "-", "")
	}
	if utf8.RuneCountInString(word) < len(word) { // an input method may have given full-width letters
		word = norm.NFKC.String(word)
	}
	t.tokens = append(t.tokens, Token{cmp.Or(baseForms()[word], word), start, end, role})
}

// joiners hold the parts of a name together, the loosest first.
const joiners = ".-_"

// addName adds the word or the name that starts at a place, and returns its end.
func (t *tokenizer) addName(start int) (end int) {
	for at, r := range t.text[start:] {
		if isInWord(r) && !isPaired(r) {
			end = start + at + utf8.RuneLen(r)
			continue
		}
		joins := strings.ContainsRune(joiners, r) && (start+at == end || r == '_')
		if !joins {
			break
		}
	}
	t.addParts(start, end, joiners)
	return t.addLanguageSign(end)
}

// addLanguageSign makes the "c" that was just added into "c++" or "c#", if that is what the text has.
func (t *tokenizer) addLanguageSign(end int) int {
	if len(t.tokens) == 0 {
		return end
	}
	last := &t.tokens[len(t.tokens)-1]
	if last.End != end || len(last.Word) != 1 || !unicode.IsLetter(rune(last.Word[0])) {
		return end
	}
	for _, sign := range []string{"++", "#"} {
		if strings.HasPrefix(t.text[end:], sign) {
			last.Word += sign
			last.End += len(sign)
		}
	}
	return last.End
}

// addParts splits a name at the first of some joiners that it has, and each part at the others.
func (t *tokenizer) addParts(start, end int, joiners string) {
	name := t.text[start:end]
	for joiners != "" && strings.IndexByte(name, joiners[0]) < 0 {
		joiners = joiners[1:]
	}
	if joiners == "" {
		t.addHumps(start, end)
		return
	}
	t.add(start, end, Compound)
	for part := range strings.SplitSeq(name, joiners[:1]) {
		if part != "" {
			t.addParts(start, start+len(part), joiners[1:])
		}
		start += len(part) + 1
	}
}

// addHumps adds a word, and its parts if it is in camel case.
func (t *tokenizer) addHumps(start, end int) {
	from := start
	var before rune
	for i, r := range t.text[start:end] {
		if unicode.IsUpper(r) && startsHump(before, t.text[start+i+utf8.RuneLen(r):end]) {
			if from == start {
				t.add(start, end, Compound)
			}
			t.add(from, start+i, Simple)
			from = start + i
		}
		before = r
	}
	t.add(from, end, Simple)
}

// startsHump judges a capital by what is around it: it starts a part in parseURL, HTTPServer and utf8Name, and none in URLs or E2E.
func startsHump(before rune, after string) bool {
	next, _ := utf8.DecodeRuneInString(after)
	startsWord := unicode.IsLower(next) && after != "s"
	return unicode.IsLower(before) || (before != 0 && startsWord)
}

// addPairs adds the run of a script without spaces that starts at a place, and returns its end.
func (t *tokenizer) addPairs(start int) (end int) {
	var before rune
	for end = start; ; {
		r, size := utf8.DecodeRuneInString(t.text[end:])
		if !isPaired(r) {
			return end
		}
		next, nextSize := utf8.DecodeRuneInString(t.text[end+size:])
		switch {
		case isIdeograph(r) && (isIdeograph(before) || isIdeograph(next)):
			t.add(end, end+size, Inner)
		case isIdeograph(r), end == start && !isPaired(next):
			t.add(end, end+size, Simple)
		}
		if isPaired(next) {
			t.add(end, end+size+nextSize, Simple)
		}
		before = r
		end += size
	}
}

func isIdeograph(r rune) bool { return unicode.Is(unicode.Han, r) }

// isPaired reports whether a character is of a script that has no spaces, or that joins its endings to its words.
func isPaired(r rune) bool {
	const longVowel = 'ー' // which belongs to neither kana
	return r > unicode.MaxLatin1 && (r == longVowel || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}
