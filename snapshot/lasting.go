package snapshot

import (
	"slices"
	"strings"
	"unicode"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/text"
)

// Most of what a user says is spent as soon as it is answered or done, and
// would mislead if it were repeated an hour later. This file weighs how likely
// a message is to last, from the way that it is put. The cues are English;
// in other languages only the kind of message and its shape count.

// Weights.
const (
	worthQuoting     = 2 // a preference, a correction or a choice
	standing         = 4 // an order with no end
	keptBySummariser = 8
)

// A cue is a set of phrases, of which a sentence scores for one. A phrase that
// starts with ^ must open a clause, as an imperative does.
type cue struct {
	weight  int
	phrases string
}

var cues = []cue{
	{5, "^always|^never|you always|we always|we never|should always|should never|must always|must never|from now on|going forward|" +
		"in future|in the future|under no circumstances|at all times|must not|mustnt|as a rule|house rule|for the rest of|dont ever|do not ever|" +
		"i never want|before every|after every|before each commit|on every commit"},
	{4, "^dont|^do not|^stop|^avoid|^remember|^no ^more|^only|^important|^rule|lets not|lets avoid|must|not allowed|off limits|" +
		"dont want|do not want|i prefer|id prefer|we prefer|^prefer|^ask me|^ask before|^ask first|^check with me|" +
		"^no ^new|you cant|you cannot|you may not|youre not to|you stop|please stop|read only for you|is read only"},
	{3, "make sure|ensure|be sure|^keep|^leave|^stick|lets keep|lets stick|lets leave|unless|whenever|every time you|each time you|" +
		"we dont use|we do not use|we use|not until|^every|^all new|convention|style guide|commit messages"},
	{2, "^use|lets use|lets just|lets do|lets go with|lets make|lets try|^go with|^skip|^ignore|^drop|^call it|^name it|^treat|^assume|" +
		"can we just|can we not|can we add|can we make|can we use|can we keep|can we change|can we remove|can we move|can we have|how about"},
	{2, "should|shouldnt|need to|needs to|has to|have to|id like|i would like|i want|we want|id rather|would be good|would be better|" +
		"would be nice|supposed to|no need|dont need|do not need|the goal|the idea is|requirement|out of scope|is fine|is acceptable"},
	{2, "instead|rather than|but not|^not the|^not a|^not in|^not just|theres already|there is already|we already have|already exists|" +
		"thats wrong|is wrong|thats not|not what i|i meant|i said|i told you|intentional|on purpose|by design"},
	{1, "^no|^nope|^actually|^but|only|without|for now|also|keep|always|never"},
}

// idioms hold a cue's word and none of its meaning.
const idioms = "never mind|dont worry|dont know|dont think|dont see|dont understand|dont remember|dont forget to commit|keep going|" +
	"should be fine|should be better|should be good|should be fixed|should be working|should work|should have|must be a|it must be the|that must be the|must have been|dont bother|only 1|only 2|only 3|only 4|only 5|every time i|" +
	"stop the server|keep working"

// chores are done once and then over.
const chores = "^commit|^push|^run|^rerun|^look at|^have a look|^take a look|^check|^review|^read|^continue|^proceed|^show|^explain|^tell me|" +
	"^reply|^respond|^hang on|^wait|^hold on|we check|you check|also check|double check|you look|you take a look|you tell|you explain|" +
	"pr|pull request|comments|rebase|merge conflict|merge conflicts|try again|is failing|still failing|are failing"

// musings mark thinking aloud, which the conversation then settles.
const musings = "i guess|i wonder|wondering|thinking aloud|thinking out loud|perhaps|not sure|i understand|what if|questioning"

// A long quotation is someone else's words, and its cues are not the user's.
var quotation = plain.Pattern(`"[^"]{40,}"`)

// lasting weighs a message, by the cues if no summariser has judged it. Below worthQuoting it is taken as spent.
func lasting(said session.Said) int {
	switch {
	case said.Verdict == session.Kept:
		return keptBySummariser
	case said.Verdict != session.Unjudged:
		return 0
	case said.How == session.Answer:
		return standing - 1
	}
	written, pasted := text.Prose(plain.Text(said.Text))
	best, total, statements, isChore, isMusing := 0, 0, 0, false, false
	for _, s := range sentences(quotation().ReplaceAllString(written, "it")) {
		weight := s.weight()
		best, total = max(best, weight), total+weight
		if isChore, isMusing = isChore || s.has(chores), isMusing || s.has(musings); !s.question {
			statements += s.words
		}
	}
	if best >= standing {
		return min(best, 7)
	}
	// Several mild cues make a message likelier to last, but never an order.
	weight := min(best+min(total-best, 2)/2, standing-1)
	switch picks := session.Picks(said.Text) != ""; {
	case picks && said.Option != "", picks && saysSomething(written) && !strings.HasPrefix(written, "1. "):
		weight = max(weight+1, worthQuoting)
	case !saysSomething(written) && said.About == "":
		return 0
	case said.How == session.Feedback && statements >= 3 && !isChore:
		weight = max(weight+1, worthQuoting)
	case statements >= 5 && !looksEnglish(written):
		weight = worthQuoting
	}
	if pasted {
		weight -= 2
	} else if isChore && best < standing-1 || isMusing {
		weight = min(weight, standing-1) - 1
	}
	return min(weight, standing-1)
}

// saysSomething tells "B, and log the count" from "ok, let's do this" and
// "skip 5 and 7", which mean nothing once the list that they refer to is gone.
func saysSomething(written string) bool {
	const filler text.List = "ok okay yeah yep sure go going first next rest one ones all skip try fine good option"
	return slices.ContainsFunc(text.Keywords(written, filler), func(word string) bool {
		return plain.Len(word) > 1 && strings.ContainsFunc(word, unicode.IsLetter)
	})
}

// lifts reports whether a message may take back an order: it allows something, and shares a subject with it.
func lifts(message string, order text.Terms) bool {
	const allowing = "you can|you may|go ahead|feel free|lifted|no longer|any more|anymore|its ok|its okay|its fine|is ok|is allowed|" +
		"scratch that|forget what|forget that|ignore what|changed my mind|take that back|never mind"
	return len(message) <= maxItem && order.Shared(text.TermsOf(message)) > 0 &&
		slices.ContainsFunc(sentences(message), func(s sentence) bool { return !s.question && s.has(allowing) })
}

func looksEnglish(written string) bool {
	words, common := text.Words(written), 0
	for _, word := range words {
		if len(word) > 1 && text.Common.Has(word) {
			common++
		}
	}
	return common > 0 && common*12 >= len(words) || !strings.ContainsFunc(written, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }) && len(words) < 9
}

// A sentence is held as its lower-case words between spaces, with ^ before each clause.
type sentence struct {
	text, key string
	words     int
	question  bool
}

// openers come before an imperative and change nothing.
const openers text.List = "please pls and but also just so ok okay oh yes yeah yep no now then btw hmm actually"

func newSentence(said string) sentence {
	s := sentence{text: said, question: strings.Contains(said[max(0, len(said)-3):], "?") || strings.HasSuffix(said, "？")}
	lower := strings.NewReplacer("'", "", "’", "", " - ", ",", " — ", ",").Replace(strings.ToLower(said))
	var key strings.Builder
	for clause := range strings.FieldsFuncSeq(lower, func(r rune) bool { return strings.ContainsRune(",;:(]", r) }) {
		opening := true
		for _, word := range text.Words(clause) {
			if opening {
				key.WriteString(" ^")
			} else {
				key.WriteString(" ")
			}
			key.WriteString(word)
			opening = openers.Has(word) && (opening || word == "please" || word == "but" || word == "and")
			s.words += 1 + plain.Len(word)/12 // a script without spaces has long runs
		}
	}
	s.key = key.String() + " "
	s.key += "\n" + strings.ReplaceAll(s.key, "^", "")
	for idiom := range strings.SplitSeq(idioms, "|") {
		s.key = strings.ReplaceAll(s.key, idiom+" ", "_ ")
	}
	return s
}

func (s sentence) has(phrases string) bool {
	for phrase := range strings.SplitSeq(phrases, "|") {
		for rest := s.key; ; {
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

func (s sentence) weight() int {
	// A question asks for an answer and is spent once it has one, unless it is a polite order.
	polite := s.has("can we|could we|can you|could you|would you|please|how about") && !s.has("or do|or is|or should|or would|or does|or are")
	if s.words < 2 || s.question && !polite {
		return 0
	}
	best, count := 0, 0
	for _, c := range cues {
		if s.has(c.phrases) {
			best, count = max(best, c.weight), count+1
		}
	}
	if s.question || s.has(musings) {
		best = min(best, standing-1)
	}
	if count > 1 && best != standing-1 {
		best++
	}
	return best
}

func sentences(written string) (all []sentence) {
	const most = 200
	split := text.Sentences(written)
	for _, said := range split[:min(len(split), most)] {
		all = append(all, newSentence(said))
	}
	return all
}
