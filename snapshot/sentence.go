package snapshot

import (
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

// A sentence is one of the user's, with as much of its grammar as the cues need.
type sentence struct {
	text     string
	key      string // its lower-case words between spaces: once with ^ before each that opens a clause, and once without
	starts   starts
	words    int
	question bool
	isHabit  bool // "Before changing any file, save a copy"
	rulesOut bool // "Tabs, no spaces"
}

func sentences(written string) (all []sentence) {
	const most = 200
	split := text.Sentences(written)
	for _, said := range split[:min(len(split), most)] {
		all = append(all, newSentence(said))
	}
	return all
}

func newSentence(said string) sentence {
	clauses := clausesOf(said)
	s := sentence{
		text:     said,
		key:      keyOf(clauses),
		question: strings.Contains(said[max(0, len(said)-3):], "?") || strings.HasSuffix(said, "？"),
		rulesOut: rulesOut(clauses),
	}
	s.starts = startsIn(s.key)
	s.isHabit = s.setsHabit(clauses)
	for _, word := range slices.Concat(clauses...) {
		s.words += 1 + plain.Len(word)/12 // a script without spaces has long runs
	}
	return s
}

// A clause is the lower-case words between two marks of punctuation. It is never empty.
type clause []string

var punctuation = strings.NewReplacer("'", "", "’", "", " - ", ",", " — ", ",")

func clausesOf(said string) (all []clause) {
	lower := punctuation.Replace(strings.ToLower(said))
	for part := range strings.FieldsFuncSeq(lower, func(r rune) bool { return strings.ContainsRune(",;:(]", r) }) {
		if words := text.Words(part); len(words) > 0 {
			all = append(all, words)
		}
	}
	return all
}

// openers come before an imperative and change nothing.
const openers text.List = "please pls and but also just so ok okay oh yes yeah yep no now then btw hmm actually"

func keyOf(clauses []clause) string {
	const joiners text.List = "please but and" // which may open a clause without a comma
	var marked strings.Builder
	for _, c := range clauses {
		opens := true
		for i, word := range c {
			marked.WriteString(" ")
			if opens && !c.describesAt(i) {
				marked.WriteString("^")
			}
			marked.WriteString(word)
			opens = joiners.Has(word) || (opens && openers.Has(word))
		}
	}
	key := marked.String() + " "
	key += "\n" + strings.ReplaceAll(key, "^", "")
	for idiom := range strings.SplitSeq(idioms, "|") {
		if strings.Contains(key, idiom) {
			key = strings.ReplaceAll(key, idiom+" ", strings.ReplaceAll(idiom, " ", "_")+" ")
		}
	}
	return key
}

// describesAt tells the "never" of "assigned but never used" from that of "but never use".
func (c clause) describesAt(i int) bool {
	return (c[i] == "never" || c[i] == "always") && i+1 < len(c) && !mayBeImperative(c[i+1])
}

// mayBeImperative rules out the words that start a statement, and verbs that are inflected.
func mayBeImperative(word string) bool {
	const others text.List = "i im ive we you it he she they there the a an this that these those my our your some all nothing " +
		"everything something can could is are was what why how where if when whenever before after each every any for on in at with"
	isPlural := strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") && word != "always" && word != "focus"
	isPast := strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "eed") && word != "embed"
	return !others.Has(word) && !isPlural && !isPast && !isGerund(word)
}

func isGerund(word string) bool {
	return len(word) > len("ping") && strings.HasSuffix(word, "ing") && word != "bring"
}

func (c clause) withoutOpeners() clause {
	for len(c) > 1 && openers.Has(c[0]) {
		c = c[1:]
	}
	return c
}

// instructs tells "save a copy" from "it crashes" and "saving is slow".
func (c clause) instructs() bool {
	const reporting text.List = "is are was were has gets got fails fail crashes breaks hangs happens shows seems still keeps"
	c = c.withoutOpeners()
	return len(c) > 1 && mayBeImperative(c[0]) && !slices.ContainsFunc(c[1:min(len(c), 3)], reporting.Has)
}

// recurs reports whether a clause starts with an occasion that will come again, as "before you continue" will not.
func (c clause) recurs() bool {
	const times text.List = "before after when"
	const general text.List = "any anything each every"
	const once text.List = "continue continuing proceed proceeding start starting begin go going move moving do doing " +
		"are have get finish finishing that this it these them"
	c = c.withoutOpeners()
	if len(c) < 2 || !times.Has(c[0]) {
		return false
	}
	if slices.ContainsFunc(c, general.Has) {
		return !slices.Contains(c, "else") && !slices.Contains(c, "further")
	}
	return c[0] != "after" && (c[1] == "you" || isGerund(c[1])) && !slices.ContainsFunc(c, once.Has)
}

// setsHabit reports whether a sentence says what to do on every occasion of some kind.
func (s sentence) setsHabit(clauses []clause) bool {
	const addressed = "^whenever you|^every time you|^each time you|^any time you|^anytime you"
	const repeated = "whenever|every time|each time|before each|before every|before any|after each|after every|after any|" +
		"on every commit"
	if s.has(addressed) && len(clauses) == 1 { // the order follows without a comma
		return true
	}
	hasOccasion := s.has(repeated) || slices.ContainsFunc(clauses, clause.recurs)
	return hasOccasion && slices.ContainsFunc(clauses, clause.instructs)
}

// rulesOut reports whether a sentence is a few words and then "no" with a noun, and that is no report or courtesy.
func rulesOut(clauses []clause) bool {
	const harmless text.List = "problem problems worries rush hurry thanks luck idea clue change changes difference " +
		"error errors warnings failures issues output response results effect good"
	const longest = 4 // words
	if len(clauses) != 2 || len(clauses[0]) > longest {
		return false
	}
	last := clauses[1]
	return len(last) == 2 && last[0] == "no" && !harmless.Has(last[1])
}

// asksToKnow tells a question, which is spent once it has its answer, from a polite order.
func (s sentence) asksToKnow() bool {
	const polite = "can we|could we|can you|could you|would you|please|how about"
	const alternatives = "or do|or is|or should|or would|or does|or are"
	return s.question && (!s.has(polite) || s.has(alternatives))
}

// has reports whether a sentence has one of some phrases, which are separated by |.
func (s sentence) has(phrases string) bool {
	for phrase := range strings.SplitSeq(phrases, "|") {
		for rest := s.key; s.starts.mayHave(phrase); {
			at := strings.Index(rest, phrase)
			if at < 0 {
				break
			}
			if end := at + len(phrase); at > 0 && rest[at-1] == ' ' && rest[end] == ' ' {
				return true
			}
			rest = rest[at+1:]
		}
	}
	return false
}

// starts is a set of hashes of how a key's words start. A sentence is searched for hundreds of phrases, and this rules out most.
type starts [8]uint64

func startsIn(key string) (set starts) {
	for word := range strings.FieldsSeq(key) {
		hash := hashOfStart(word)
		set[hash/64] |= 1 << (hash % 64)
	}
	return set
}

func (set *starts) mayHave(phrase string) bool {
	hash := hashOfStart(phrase)
	return set[hash/64]&(1<<(hash%64)) != 0
}

// hashOfStart reads up to four bytes of a text's first word.
func hashOfStart(words string) (hash uint) {
	for i := 0; i < min(len(words), 4) && words[i] != ' '; i++ {
		hash = 31*hash + uint(words[i])
	}
	return hash % (64 * uint(len(starts{})))
}
