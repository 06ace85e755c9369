package redact

import "strings"

// isRandom reports whether a value is made of something other than words and a number or two.
func isRandom(v string) bool {
	if isUUID(v) {
		return true
	}
	v = v[:min(len(v), maxName)] // its start tells as much as the whole
	for part := range strings.FieldsFuncSeq(v, func(r rune) bool { return r > '~' || !isAlnum(byte(r)) }) {
		isHash := len(part) >= 12 && every(part, isHex) && some(part, isDigit) && some(part, isLetter)
		if isHash || len(part) >= 8 && oddity(part) >= max(4, len(part)/5) {
			return true
		}
	}
	return len(v) >= 12 && some(v, isUpper) && some(v, isLower) && oddity(v) >= max(6, len(v)/3)
}

// oddity counts what words seldom have: numbers, stray letters, and pairs of letters that cannot be said.
func oddity(v string) (score int) {
	for _, piece := range pieces(v) {
		switch {
		case isDigit(piece[0]):
			score += min(2, (len(piece)+1)/2)
		case isCommonWord(piece), isTechnicalWord(piece) && len(piece) > 2:
		case len(piece) <= 2:
			score++
		default:
			score += oddPairs(piece)
		}
	}
	return score
}

// followers has, for each letter, those that often come after it in an English word.
var followers = [26]string{
	"bcdfgiklmnprstuvwxyz", "abeijlorsuy", "acehiklorstuy", "adegilorsuy", "abcdefgilmnopqrstvwxy", "aefilortuy", "aeghilnorsu",
	"aeimortuy", "abcdefgklmnoprstvxz", "aeosu", "aeinsuy", "adefilopstuvy", "abeimopsuy", "acdefgiklnopstuvy",
	"abcdfgiklmnoprstuvwxy", "aehiloprstuy", "lu", "abcdefgiklmnoprstuvy", "acehiklmopqstuwy", "acehiloprstuwy",
	"abcdefgilmnprst", "aeio", "aehinors", "aceipt", "aeimnopst", "aeio",
}

func oddPairs(letters string) (count int) {
	for i := 1; i < len(letters); i++ {
		if strings.IndexByte(followers[(letters[i-1]|0x20)-'a'], letters[i]|0x20) < 0 {
			count++
		}
	}
	return count
}

func isUUID(v string) bool {
	return len(v) == 36 && strings.Count(v, "-") == 4 && every(strings.ReplaceAll(v, "-", ""), isHex)
}

// isDigest is true of what may be a commit, a checksum or an id.
func isDigest(v string) bool { return (len(v) == 40 || len(v) == 64) && every(v, isHex) || isUUID(v) }
