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
// a message is to last, from the way that it is put. The cues are English; in other
// languages only the kind of message, its shape and the words for "always" and "don't" count.

// Weights.
const (
	worthQuoting     = 2 // a preference, a correction or a choice
	firm             = 3 // the most that a message weighs without being an order
	standing         = 4 // an order with no end
	heaviestOrder    = 7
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
		"in future|in the future|under no circumstances|at all times|must not|mustnt|as a rule|house rule|for the rest of|" +
		"dont ever|do not ever|i never want"},
	{4, "^dont|^do not|^stop|^avoid|^remember|^no ^more|^only|^important|^rule|lets not|lets avoid|must|not allowed|off limits|" +
		"dont want|do not want|i prefer|id prefer|we prefer|^prefer|^ask me|^ask before|^ask first|^check with me|" +
		"^no ^new|you cant|you cannot|you may not|youre not to|you stop|please stop|read only for you|is read only"},
	{3, "make sure|ensure|be sure|^keep|^leave|^stick|lets keep|lets stick|lets leave|unless|" +
		"we dont use|we do not use|we use|not until|^every|^all new|convention|style guide|commit messages"},
	{2, "^use|lets use|lets just|lets do|lets go with|lets make|lets try|^go with|^skip|^ignore|^drop|^call it|^name it|^treat|^assume|" +
		"can we just|can we not|can we add|can we make|can we use|can we keep|can we change|can we remove|can we move|can we have|how about"},
	{2, "should|shouldnt|need to|needs to|has to|have to|id like|i would like|i want|we want|id rather|would be good|would be better|" +
		"would be nice|supposed to|no need|dont need|do not need|the goal|the idea is|requirement|out of scope|is fine|is acceptable"},
	{2, "instead|rather than|but not|^not the|^not a|^not in|^not just|theres already|there is already|we already have|already exists|" +
		"thats wrong|is wrong|thats not|not what i|i meant|i said|i told you|intentional|on purpose|by design"},
	{1, "^no|^nope|^actually|^but|only|without|for now|also|keep|always|never"},
}

// idioms hold a cue's word and none of its meaning. Each counts as one word, with _ for its spaces.
const idioms = "never mind|dont worry|dont know|dont think|dont see|dont understand|dont remember|dont forget to commit|keep going|" +
	"should be fine|should be better|should be good|should be fixed|should be working|should work|should have|" +
	"must be a|it must be the|that must be the|must have been|dont bother|only 1|only 2|only 3|only 4|only 5|every time i|" +
	"stop the server|keep working|immer noch|toujours pas"

// chores are done once and then over.
const chores = "^commit|^push|^run|^rerun|^look at|^have a look|^take a look|^check|^review|^read|^continue|^proceed|^show|" +
	"^explain|^tell me|^reply|^respond|^hang on|^wait|^hold on|" +
	"we check|you check|also check|double check|you look|you take a look|you tell|you explain|" +
	"pr|pull request|comments|rebase|merge conflict|merge conflicts|try again|is failing|still failing|are failing"

// musings mark thinking aloud, which the conversation then settles.
const musings = "i guess|i wonder|wondering|thinking aloud|thinking out loud|perhaps|not sure|i understand|what if|questioning"

// A long quotation is someone else's words, and its cues are not the user's.
var quotation = plain.Pattern(`"[^"]{40,}"`)

// ownSentences returns the sentences that the user wrote in a message, and whether much of it was pasted.
func ownSentences(message string) (own []sentence, mostlyPasted bool) {
	written, mostlyPasted := text.Prose(plain.Text(message))
	return sentences(quotation().ReplaceAllString(written, "it")), mostlyPasted
}

// lasting weighs a message, by the cues if no summariser has judged it. Below worthQuoting it is taken as spent.
func lasting(said session.Said) int {
	switch {
	case said.Verdict == session.Kept:
		return keptBySummariser
	case said.Verdict != session.Unjudged:
		return 0
	case said.How == session.Answer:
		return firm
	}
	own, mostlyPasted := ownSentences(said.Text)
	best, total := 0, 0
	for _, s := range own {
		weight := s.weight()
		best = max(best, weight)
		total += weight
	}
	if best >= standing {
		return min(best, heaviestOrder)
	}
	weight := best
	if total-best >= worthQuoting { // several mild cues make a message likelier to last, but never an order
		weight = min(weight+1, firm)
	}
	switch {
	case isChoice(said), isCorrection(said, own):
		weight = max(weight+1, worthQuoting)
	case !saysSomething(said.Text) && said.About == "":
		return 0
	}
	switch {
	case mostlyPasted:
		weight -= 2
	case anyHas(own, musings), best < firm && (anyHas(own, chores) || asksToKnow(own)):
		weight = min(weight, firm) - 1
	}
	return min(weight, firm)
}

// isChoice reports whether a message picks an option, in a way that can be understood later.
func isChoice(said session.Said) bool {
	if session.Picks(said.Text) == "" {
		return false
	}
	isList := strings.HasPrefix(said.Text, "1. ")
	return said.Option != "" || (saysSomething(said.Text) && !isList)
}

// isCorrection reports whether the user stopped a call to say how it should be done.
func isCorrection(said session.Said, own []sentence) bool {
	const fewestWords = 3
	stated := 0
	for _, s := range own {
		if !s.question {
			stated += s.words
		}
	}
	return said.How == session.Feedback && stated >= fewestWords && !anyHas(own, chores)
}

// asksToKnow reports whether a message opens with a question. What follows that is its background.
func asksToKnow(own []sentence) bool { return len(own) > 0 && own[0].asksToKnow() }

func anyHas(all []sentence, phrases string) bool {
	return slices.ContainsFunc(all, func(s sentence) bool { return s.has(phrases) })
}

// saysSomething tells "B, and log the count" from "ok, let's do this" and
// "skip 5 and 7", which mean nothing once the list that they refer to is gone.
func saysSomething(written string) bool {
	const filler text.List = "ok okay yeah yep sure go going first next rest one ones all skip try fine good option"
	return slices.ContainsFunc(text.Keywords(written, filler), func(word string) bool {
		return plain.Len(word) > 1 && strings.ContainsFunc(word, unicode.IsLetter)
	})
}

func (s sentence) weight() int {
	if s.words < 2 || s.asksToKnow() {
		return 0
	}
	best, count := s.weightOfShape(), 0
	for _, c := range cues {
		if s.has(c.phrases) {
			best = max(best, c.weight)
			count++
		}
	}
	if s.question || s.has(musings) {
		best = min(best, firm)
	}
	if count > 1 && best != firm {
		best++
	}
	return best
}

// outsidePath is one that leaves the repository. The agent would not find that place again by itself.
var outsidePath = plain.Pattern(`\s(?:\.\.|~)/\w`)

// weightOfShape weighs a sentence that may have none of the cues.
func (s sentence) weightOfShape() int {
	switch {
	case s.isHabit:
		return standing
	case s.question:
		return 0
	case s.rulesOut, s.isForeignOrder():
		return firm
	case s.has("is in|are in|lives in|live in|is at|are at") && outsidePath().MatchString(s.text):
		return firm
	}
	return 0
}

// isForeignOrder looks for "always", "never" and "don't" in other languages. It cannot tell an order from a complaint.
func (s sentence) isForeignOrder() bool {
	const spaced = "immer|niemals|keine|keinen|toujours|jamais|siempre|nunca|sempre|altijd|nooit|zawsze|nigdy|всегда|никогда|нельзя"
	const unspaced = "必ず|絶対|常に|ないで|禁止|不要|必须|必須|始终|永远|항상|절대|반드시|지 마"
	for word := range strings.SplitSeq(unspaced, "|") {
		if strings.Contains(s.text, word) {
			return true
		}
	}
	return s.has(spaced)
}
