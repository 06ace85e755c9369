package text

import "strings"

// Terms is the set of the stems of a text's keywords.
type Terms map[string]bool

// TermsOf returns the terms of s.
func TermsOf(s string) Terms { return TermsOfWords(Keywords(s)) }

// TermsOfWords returns the stems of some keywords.
func TermsOfWords(keywords []string) Terms {
	terms := Terms{}
	for _, word := range keywords {
		terms[Stem(word)] = true
	}
	return terms
}

// Shared counts the terms that t and other have in common.
func (t Terms) Shared(other Terms) int {
	n := 0
	for term := range t {
		if other[term] {
			n++
		}
	}
	return n
}

// Within reports whether t has any terms, and other has them all.
func (t Terms) Within(other Terms) bool { return len(t) > 0 && t.Shared(other) == len(t) }

// FoundIn counts the terms that s has, also inside a run of a script that has no spaces.
func (t Terms) FoundIn(s string) int {
	n := 0
	has := TermsOf(s)
	for term := range t {
		if has[term] || (term[0] >= firstWideByte && strings.Contains(s, term)) {
			n++
		}
	}
	return n
}

// In UTF-8 this byte or a higher one starts the letters of Asia's scripts, which join words or their endings.
const firstWideByte = 0xe0

// IsTwinOf reports whether two records say nearly the same.
func (t Terms) IsTwinOf(other Terms) bool { return t.Likeness(other) >= 0.6 }

// Likeness is the share of their terms that two texts have in common, from 0 to 1.
func (t Terms) Likeness(other Terms) float64 {
	shared := t.Shared(other)
	if shared == 0 {
		return 0
	}
	return float64(shared) / float64(len(t)+len(other)-shared)
}
