package text

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// Stem returns what the forms of a lower-case English word have in common, in
// British and American spelling alike. The index stores stems, so the name
// of its file must change whenever they do.
func Stem(word string) string {
	env := snowballstem.NewEnv(withIze(american().Replace(withoutAccents(word))))
	english.Stem(env)
	return env.Current()
}

// MayStemTo is a quick way to rule out that a word's stem starts with another.
// Stemming changes the first two letters only for an accent, or in a word such as "dying".
func MayStemTo(word, stem string) bool {
	for i := range min(2, len(word), len(stem)) {
		if word[i] >= utf8.RuneSelf || (i > 0 && word[i] == 'y') {
			return true
		}
		if word[i] != stem[i] {
			return false
		}
	}
	return true
}

// A Stemmer remembers its answers, for a caller who reads many texts.
type Stemmer map[string]string

// Stem is [Stem], remembered.
func (s Stemmer) Stem(word string) string {
	stem, known := s[word]
	if !known {
		stem = Stem(word)
		s[word] = stem
	}
	return stem
}

// Stems returns the stem of each word, in order.
func (s Stemmer) Stems(words []string) []string {
	stems := make([]string, len(words))
	for i, word := range words {
		stems[i] = s.Stem(word)
	}
	return stems
}

// Terms returns the stems of the words that say what a text is about, in order and with their repeats.
func (s Stemmer) Terms(text string) []string {
	const tooLong = 40 // bytes: a hash or a key
	return s.Stems(slices.DeleteFunc(Words(text), func(word string) bool {
		return IsSlight(word) || len(word) >= tooLong || Common.Has(word)
	}))
}

func withoutAccents(word string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Latin, r) {
			r, _ = utf8.DecodeRuneInString(norm.NFD.String(string(r)))
		}
		return r
	}, norm.NFC.String(word))
}

// american respells the parts of words that are listed. A rule for -our or -re
// would join "four" to "for", and "timbre" to "timber". The stemmer itself
// undoes most doubled l's.
var american = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(strings.Fields(`
		armour armor  behaviour behavior  colour color  endeavour endeavor  favour favor  flavour flavor  harbour harbor
		honour honor  humour humor  labour labor  neighbour neighbor  odour odor  rigour rigor  rumour rumor
		savour savor  tumour tumor  vapour vapor  vigour vigor
		centred centered  centring centering  centre center  calibre caliber  fibre fiber  litre liter  meagre meager
		metre meter  theatre theater
		alogued aloged  aloguing aloging  alogue alog
		alyse alyze  alysing alyzing
		dialle diale  dialling dialing  fuelled fueled  fuelling fueling  skilful skillful  wilful willful
		acknowledgement acknowledgment  artefact artifact  defence defense  grey gray  judgement judgment
		licence license  offence offense`)...)
})

const (
	izeEndings List = "e es ed ing er ers able ation ations ational"
	// In these the -ise is no suffix, and a z would part "precise" from "precision".
	ownIse = `aise oise uise vise wise prise promise premise demise surmise precise concise exercise excise incise
		advertise expertise franchise despise practise`
)

// withIze gives "optimise" the spelling of "optimize", and so for the words that are made from it.
func withIze(word string) string {
	const shortestRoot = 4 // as in "realise"; "arise" and "crises" have none
	at := strings.LastIndex(word, "is")
	if at < shortestRoot || !izeEndings.Has(word[at+2:]) {
		return word
	}
	root := word[:at]
	for ending := range strings.FieldsSeq(ownIse) {
		if strings.HasSuffix(root+"ise", ending) {
			return word
		}
	}
	return root + "iz" + word[at+2:]
}
