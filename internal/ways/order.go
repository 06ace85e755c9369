package ways

import (
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

// A strategy has the agent hold back and think. Once the user has said what to do, any stage would contradict them.

// Overrules reports whether a prompt leaves no place for a strategy: it declines one, or gives an order.
// The words that ask for the strategy, as in "use tree of thoughts", are no such order.
func (r *Reading) Overrules(strategy *Way) bool {
	if r.AsksToStop() {
		return true
	}
	written, _ := text.Prose(r.masked.text)
	return slices.ContainsFunc(clauses(written), func(clause string) bool { return isOrder(clause) && !strategy.isAskedFor(clause) })
}

// withoutOverruled turns the strategies that a prompt overrules into misses.
func (r *Reading) withoutOverruled(matches []Match) []Match {
	for i := range matches {
		if m := &matches[i]; m.Missed == "" && m.Stages > 0 && r.Overrules(m.Way) {
			m.Missed = Miss(Busy)
			m.Reason += "; the prompt gives an order, or declines a strategy"
		}
	}
	return matches
}

func (w *Way) isAskedFor(clause string) bool {
	_, named := w.Pattern.first(newSubject(clause))
	return named || text.TermsOf(w.Vocabulary).FoundIn(clause) > 0
}

var (
	clauseEnd = plain.Pattern(`(?i)[.,;:!?]+(?:\s|$)|[\n()—–]|\s-+\s|\b(?:and|but|so|then|because|since)\s`)
	// People leave out the comma, as in "revert it we're going in circles" and "we're going in circles just revert it".
	clauseStart = plain.Pattern(`(?i)\b(?:we['’]re|we are|we keep|let['’]?s|please)\b|\bjust (?:\w+ (?:it|that|this)\b)`)
)

func clauses(prose string) []string {
	return clauseEnd().Split(clauseStart().ReplaceAllString(prose, "\n$0"), -1)
}

var (
	// leadIn comes before an order's verb, and changes nothing.
	leadIn = plain.Pattern(`^(?:(?:ok|okay|yes|yeah|yep|yup|sure|no|fine|good|great|right|alright` +
		`|now|just|please|simply|actually|also|first|finally|instead` +
		`|let ?s|go ahead|(?:can|could|would|will) (?:you|we)|i (?:want|need|d like) you to|you (?:can|should|must)|we (?:should|must)) )*`)
	// verdict tells the agent to act on what has been proposed.
	verdict = plain.Pattern(`^(?:do (?:it|that|this|so)|go (?:with|for)|stick (?:with|to)|roll (?:\w+ )?back|put \w+ back|get rid of` +
		`|(?:do|pick|choose|take|try|keep) (?:the )?(?:first|second|third|last|former|latter|option|approach|number|\d|[abc]$))\b`)
)

// actions change the code or settle a choice. Verbs of inquiry, such as compare, check and explain, are what a strategy does.
const actions text.List = `abandon add amend apply build bump change commit convert create delete deploy disable discard drop edit
	enable finish fix implement install make merge migrate move patch publish push rebase redo refactor release remove rename
	replace reset restart restore revert rewrite rollback run scrap set ship squash stash switch undo update upgrade use write`

// isOrder reports whether a clause tells the agent to do something.
func isOrder(clause string) bool {
	rest := leadIn().ReplaceAllString(strings.Join(text.Words(clause), " "), "")
	if verdict().MatchString(rest) {
		return true
	}
	words := strings.Fields(rest)
	return len(words) > 0 && actions.Has(words[0]) && !isStatement(words) && !strings.HasPrefix(rest, "make sure")
}

// isStatement recognises a clause whose first word is a noun after all: "build fails", "merge conflicts keep coming".
func isStatement(words []string) bool {
	const (
		objects    text.List = "it that this them these those the a an all everything what whatever my your our"
		predicates text.List = `is isn are aren was wasn were has hasn have does doesn did didn won keeps keep still
			fails failed breaks broke hangs crashes takes works worked`
	)
	next := words[1:min(len(words), 3)]
	return len(next) > 0 && !objects.Has(next[0]) && slices.ContainsFunc(next, predicates.Has)
}
