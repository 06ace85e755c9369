package recall

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

// A Reference is what a prompt says of the earlier session that it is about.
type Reference struct {
	Topic  []string // none for "what was I doing?"
	Latest bool     // without a topic, it means the last session, or the last of its days
	// From and To are the days that it names, and zero if it names none.
	From, To time.Time
	// MayBePresent says that its words would fit this session too, once that has a past of its own.
	MayBePresent bool
}

// Most prompts have none of these, and are spared the compiling of the patterns.
var referenceSigns = []string{
	"last time", "last night", "last week", "yesterday", "other day", "s ago", "day ago", "week ago", "what was i ",
	"where was i", "were we", "left off", "leave off", "left it off", "left things off", "monday", "tuesday", "wednesday",
	"thursday", "friday", "saturday", "sunday", "last session", "previous session", "earlier session", "other session",
	"last conversation", "previous conversation", "earlier conversation", "other conversation", "last chat", "previous chat",
	"earlier chat", "other chat", "did before", "did earlier",
}

const (
	pastSession = `(?:last|previous|earlier|other) (?:session|conversation|chat)`
	pastDay     = `yesterday|last (?:night|week)|the other day|(?:\w+|a few|a couple of) (?:days?|weeks?) ago|` +
		`(?:on|last) (?:mon|tues|wednes|thurs|fri|satur|sun)day`
	pastTime = `(?:last time|` + pastSession + `|` + pastDay + `)`
	pastDeed = `\w{2,}[^e\W]ed|agreed|did|were|was|had|made|wrote|found|ran|saw|said|told|built|set|chose|got|hit|left|took|began|spoke`
	ourWork  = `bug|fix|error|issue|problem|failure|crash|work|task|change|changes|refactor|refactoring|plan|discussion|conversation|` +
		`session|approach|workaround|investigation|migration|feature`
)

// The ways of asking what was being done.
const (
	whatWasIDoing = `what (?:was i|were we) (?:working on|up to|in the middle of|` +
		`doing(?:\W*$| (?:last|yesterday|on|in the last|before|here|with|again)))`
	whatDidWeDo = `what did (?:i|we|you) (?:do|work on) (?:in (?:the|our) )?` + pastTime
	whereWereWe = `where (?:was i|were we)\W*$`
	whereWeLeft = `where (?:did )?(?:i|we|you) (?:leave|left|left it|left things) off`
)

// The past may also be the program's subject, as in "list the orders from yesterday". These make it ours.
const (
	weDid      = `(?:we|i|you) (?:\w+ly |also |already |just )?(?:` + pastDeed + `)\b|did (?:we|i|you)\b`
	likeThen   = `(?:as|like|same \w+) (?:as |in |from )?(?:the |our )?(?:last time|yesterday|` + pastSession + `)|our ` + pastSession
	workOfThen = `(?:` + ourWork + `) (?:from|of) (?:last time|` + pastDay + `)`
	thensWork  = `(?:yesterday|last week)['’]s (?:\w+ ){0,2}(?:` + ourWork + `)\b`
	whatFixed  = `^(?:what|how|why) (?:fixed|was|happened|went)\b`
)

var (
	asksWhatWasDone = plain.Pattern(`\b(?:` + whatWasIDoing + `|` + whatDidWeDo + `|` + whereWereWe + `|` + whereWeLeft + `)`)
	namesThePast    = plain.Pattern(`\b(?:did before|did earlier|` + pastTime + `)\b`)
	namesADay       = plain.Pattern(`\b(?:` + pastDay + `)\b`)
	isOurPast       = plain.Pattern(`\b(?:` + weDid + `|` + likeThen + `|` + workOfThen + `|` + thensWork + `|` + whatFixed + `)`)
	// A program has sessions of its own, so only these words make one ours.
	isOurSession = plain.Pattern(`\b(?:our|in|from|during|as|like) (?:the |an? |our |my )?` + pastSession + `|^` + pastSession)
)

// referringWords are how people speak of the past, whatever happened in it.
const referringWords text.List = `again ago chat continue conversation couple day days did discussed doing done earlier few finish finished
	fixed friday last leave left let lets middle monday night off pick please previous recall remember remind resume said same saturday
	session started sunday talked thursday told tuesday used wednesday week weeks worked working yesterday two three four five
	decided made ran got hit saw found solve solved issue problem task stuff happened`

// ReferenceIn returns how a prompt refers to an earlier session, and whether it clearly does. It reads no record.
func ReferenceIn(prompt string, now time.Time) (Reference, bool) {
	prompt = strings.ToLower(plain.Clip(prompt, maxPrompt))
	if !slices.ContainsFunc(referenceSigns, func(sign string) bool { return strings.Contains(prompt, sign) }) {
		return Reference{}, false
	}
	for _, sentence := range text.Sentences(text.Typed(text.WithoutCode(prompt))) {
		asks := asksWhatWasDone().FindString(sentence)
		past := namesThePast().FindString(sentence)
		if asks == "" && !isOurs(past, sentence) {
			continue
		}
		ref := Reference{
			Topic:        topicNear(sentence, cmp.Or(past, asks)),
			Latest:       asks != "" || past == "last session" || past == "previous session",
			MayBePresent: past == "" || past == "last time" || strings.HasPrefix(past, "did "),
		}
		ref.From, ref.To = daysOf(namesADay().FindString(sentence), now)
		return ref, true
	}
	return Reference{}, false
}

// isOurs reports whether some words for the past are about the work that the user and an agent did then.
func isOurs(past, sentence string) bool {
	if past == "" || (strings.HasSuffix(past, " session") && !isOurSession().MatchString(sentence)) {
		return false
	}
	return isOurPast().MatchString(sentence)
}

// topicNear returns the words that say what was done then. The rest of the sentence is about what is wanted now.
func topicNear(sentence, cue string) []string {
	const clauseEnds = ",;:—"
	before, after, _ := strings.Cut(sentence, cue)
	clauseStart := before[strings.LastIndexAny(before, clauseEnds)+1:]
	clauseEnd := after
	if end := strings.IndexAny(after, clauseEnds); end >= 0 {
		clauseEnd = after[:end]
	}
	parts := []string{clauseStart, clauseEnd, sentence}
	if next := text.Words(clauseEnd); len(next) > 0 && introducesTopic.Has(next[0]) {
		parts = []string{clauseEnd, clauseStart, sentence}
	}
	for _, part := range parts {
		if topic := slices.DeleteFunc(topicWords(part), referringWords.Has); len(topic) > 0 {
			return topic
		}
	}
	return nil
}

const introducesTopic text.List = "for with about on in when where we i you"

// daysOf returns the span that some words of pastDay name. A night belongs to the day before it.
func daysOf(words string, now time.Time) (from, to time.Time) {
	const dawn = 5 // o'clock
	year, month, day := now.Add(-dawn * time.Hour).Date()
	start := func(daysAgo int) time.Time { return time.Date(year, month, day-daysAgo, dawn, 0, 0, 0, now.Location()) }
	if words == "" {
		return from, to
	}
	if words == "yesterday" || words == "last night" {
		return start(1), start(0)
	}
	for ago := 1; ago <= 7; ago++ {
		if strings.HasSuffix(words, strings.ToLower(start(ago).Weekday().String())) {
			return start(ago), start(ago - 1)
		}
	}
	const roughly = 28 // days, for "the other day" and "last week" alike
	return start(roughly), start(0)
}
