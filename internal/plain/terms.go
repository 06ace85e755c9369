package plain

import (
	"slices"
	"strings"
	"sync"
)

var commonWords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`a about after all also an and any are as at be because been before but by can
		could d did do does don for from had has have how i if in into is it its just let ll m me more my no not now of on
		or our please re s should so some t than that the their them then there these they this those to up us use used
		using ve was we were what when where which why will with would yes you your`) {
		set[word] = true
	}
	return set
})

// IsCommon reports whether a lower-case English word is too frequent to say
// what a text is about.
func IsCommon(word string) bool { return commonWords()[word] }

// Keywords returns the distinct words that say what s is about, in order.
func Keywords(s string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(Words(s), func(word string) bool {
		drop := seen[word] || IsCommon(word)
		seen[word] = true
		return drop
	})
}

// Terms is the set of the stems of a text's keywords.
type Terms map[string]bool

// TermsOf returns the terms of s.
func TermsOf(s string) Terms {
	terms := Terms{}
	for _, word := range Keywords(s) {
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

// Likeness is the share of their terms that two texts have in common, from 0 to 1.
func (t Terms) Likeness(other Terms) float64 {
	shared := t.Shared(other)
	if shared == 0 {
		return 0
	}
	return float64(shared) / float64(len(t)+len(other)-shared)
}
