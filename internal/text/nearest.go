package text

import "unicode"

// MayBeMistyped reports whether a word is long enough for a slip in it to be
// told from another word. One with a digit is an id or a version, and means itself.
func MayBeMistyped(word string) bool {
	const shortest = 4
	letters := 0
	for _, r := range word {
		if !unicode.IsLetter(r) || isPaired(r) {
			return false
		}
		letters++
	}
	return letters >= shortest
}

// Nearest returns the first of some known words that the fewest slips of the
// finger turn into a word, or "" if none is near enough.
func Nearest(word string, known []string) (nearest string) {
	typed := []rune(word)
	allowed := slipsAllowed(len(typed))
	for _, candidate := range known {
		for allowed > 0 && isWithin(typed, []rune(candidate), allowed) {
			nearest = candidate
			allowed--
		}
	}
	return nearest
}

// slipsAllowed grows with a word's length: one change to a word of four letters mostly gives another word.
func slipsAllowed(letters int) int {
	switch {
	case letters >= 9:
		return 2
	case letters >= 5:
		return 1
	}
	return 0
}

// isWithin reports whether so many slips can turn a into b. A slip changes, adds or drops a letter, or swaps two.
func isWithin(a, b []rune, slips int) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a = a[1:]
		b = b[1:]
	}
	if len(a) == 0 || len(b) == 0 {
		return len(a)+len(b) <= slips
	}
	if slips == 0 {
		return false
	}
	isSwap := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	if isSwap && isWithin(a[2:], b[2:], slips-1) {
		return true
	}
	return isWithin(a[1:], b[1:], slips-1) || isWithin(a[1:], b, slips-1) || isWithin(a, b[1:], slips-1)
}
