// Package text is the one analyser. It says what the words of a text are, which
// of them tell what it is about, and which part of a message a person wrote.
// The index, the ways and the hints all use it, so they agree on what matches.
package text

import (
	"slices"
	"strings"
	"unicode"
)

// Words returns the lower-case runs of letters and digits in s.
func Words(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !isInWord(r) })
}

func isInWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || (r > unicode.MaxLatin1 && unicode.IsMark(r))
}

// A List is some words with white space between them. It is searched as it is
// written, so that a list costs a hook nothing at start-up.
type List string

// Has reports whether a word is on the list.
func (l List) Has(word string) bool {
	for from := 0; word != ""; {
		at := strings.Index(string(l[from:]), word)
		if at < 0 {
			break
		}
		if l.hasGapAt(from+at-1) && l.hasGapAt(from+at+len(word)) {
			return true
		}
		from += at + 1
	}
	return false
}

func (l List) hasGapAt(i int) bool { return i < 0 || i == len(l) || l[i] <= ' ' }

// Common words are too frequent to say what any text is about.
const Common List = `a about after all also an and any are as at be because been before but by can could d did do does don
	for from had has have how i if in into is it its just let ll m me more my no not now of on or our please re s should so some t
	than that the their them then there these they this those to up us use used using ve was we were what when where which why
	will with would yes you your`

// Keywords returns the distinct words that say what s is about, in order: those
// that are not common, and are on none of the caller's own lists.
func Keywords(s string, ignored ...List) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(Words(s), func(word string) bool {
		if seen[word] {
			return true
		}
		seen[word] = true
		return Common.Has(word) || slices.ContainsFunc(ignored, func(l List) bool { return l.Has(word) })
	})
}

// IsSlight reports whether a word is a lone letter or a number, which names no subject.
func IsSlight(word string) bool { return len(word) < 2 || strings.Trim(word, "0123456789") == "" }

// IsUnspaced reports whether s has a script that puts no spaces between its
// words. Words cannot split such a run, so it is matched by what it contains.
func IsUnspaced(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool {
		return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	})
}
