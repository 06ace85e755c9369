package snapshot

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/text"
)

// inForce returns the indexes of the user's messages that were neither
// forgotten nor undone by a rewind, which gives a later prompt the same parent.
func inForce(messages []session.Said) (kept []int) {
	for i, said := range messages {
		if fork := slices.IndexFunc(kept, func(k int) bool { return said.Parent != "" && messages[k].Parent == said.Parent }); fork >= 0 {
			kept = kept[:fork]
		}
		if !said.Forgotten && said.How != session.Approval {
			kept = append(kept, i)
		}
	}
	return kept
}

// lastApproval returns the index of the plan that the user approved last, or -1.
func lastApproval(messages []session.Said) int {
	for i, said := range slices.Backward(messages) {
		if said.How == session.Approval && !said.Forgotten {
			return i
		}
	}
	return -1
}

// requestsIn returns the indexes of the prompts that ask for something.
func requestsIn(messages []session.Said) []int {
	return slices.DeleteFunc(inForce(messages), func(i int) bool {
		return messages[i].How != session.Prompt || !history.IsRequest(messages[i].Text)
	})
}

// openingRequest finds the first of them.
func openingRequest(messages []session.Said) (int, bool) {
	if requests := requestsIn(messages); len(requests) > 0 {
		return requests[0], true
	}
	return 0, false
}

// A quote is a message as the briefing gives it.
type quote struct {
	index, weight int
	text          string
}

// userSaid quotes the messages that still govern the work, and that the summary lost.
func (w *writer) userSaid(quotes []quote) {
	const mostChecked = 30 // more never fit
	if len(quotes) == 0 {
		return
	}
	ranks := ranksOf(quotes)
	lines := map[int]string{}
	for _, q := range quotes {
		lines[q.index] = q.text
	}
	// A message must not come back without the words that took it back, so those rank just above it.
	withdrawals := w.withdrawals()
	for _, q := range quotes[:min(len(quotes), mostChecked)] {
		for _, later := range withdrawals.of(q.index) {
			if later.said.Verdict == session.Unjudged {
				lines[later.index] = later.quote()
				ranks[later.index] = max(ranks[later.index], ranks[q.index]+1)
			}
		}
	}
	for _, i := range slices.Sorted(maps.Keys(lines)) {
		w.page.addAt(saidList, ranks[i], i, lines[i])
	}
}

// startWeighing begins to choose the quotes, which in a long session takes as long as finding the records. The requests must have been shown.
func (w *writer) startWeighing() {
	w.weighed = background.Meanwhile(w.quotes)
}

// quotes returns the messages that are worth quoting, the best first.
func (w *writer) quotes() (quotes []quote) {
	summary := triples(w.summary)
	openings := w.openings()
	for age, i := range newestFirst(w.activity.Said) {
		said := w.activity.Said[i]
		weight := lasting(said)
		if said.Verdict == session.Unjudged {
			weight = weightInSession(said, weight, age, slices.Contains(openings, i))
		}
		if weight < worthQuoting || slices.Contains(w.requests, i) {
			continue
		}
		words := excerpt(said.Text, maxItem)
		line := occasionOf(said) + `"` + words + `"`
		isRepeated := slices.ContainsFunc(quotes, func(later quote) bool { return later.text == line })
		if !isRepeated && !keptBy(summary, words) {
			quotes = append(quotes, quote{i, weight, line})
		}
	}
	// Among equals, the oldest order comes first, as no summary has it any more;
	// of the rest the newest does, as it is the likeliest still to matter.
	slices.SortStableFunc(quotes, func(a, b quote) int {
		if a.weight >= standing && a.weight == b.weight {
			return cmp.Compare(a.index, b.index)
		}
		return cmp.Compare(b.weight, a.weight)
	})
	return quotes
}

func newestFirst(messages []session.Said) []int {
	live := inForce(messages)
	slices.Reverse(live)
	return live
}

// openings returns the index of the opening request. If the agent took up another session, each has one.
func (w *writer) openings() []int {
	requests := requestsIn(w.activity.Said)
	own := slices.IndexFunc(requests, func(i int) bool { return i >= w.inherited })
	if own > 0 {
		return []int{requests[0], requests[own]}
	}
	return requests[:min(len(requests), 1)]
}

// weightInSession corrects the weight of a message for its place. Its age is how many the user has sent since.
// An opening request says what the session is for, unless it is an errand. A mild wish lapses with the work in hand.
func weightInSession(said session.Said, weight, age int, opens bool) int {
	const wishLasts, errandLasts = 30, 6 // messages
	switch {
	case opens && !isErrand(said.Text):
		return max(weight, standing)
	case opens && age < errandLasts:
		return max(weight, firm)
	case weight == worthQuoting && age >= wishLasts:
		return 0
	}
	return weight
}

// isErrand reports whether a request is a short question or chore.
func isErrand(request string) bool {
	const longest = 150 // characters
	if plain.Len(request) > longest {
		return false
	}
	own, _ := ownSentences(request)
	return asksToKnow(own) || anyHas(own, chores)
}

// ranksOf ranks quotes, which come the best first, by the index of their message.
func ranksOf(quotes []quote) map[int]int {
	const mostCompared, alike = 50, 0.7
	ranks := map[int]int{}
	var better []text.Terms
	for n, q := range quotes {
		rank := rankSaid + 10*q.weight - 12*n
		if q.weight >= standing {
			rank = rankOrder - 20*n
		}
		// Variations on one sentence must not crowd out a different one.
		terms := text.TermsOf(q.text)
		if slices.ContainsFunc(better, func(other text.Terms) bool { return terms.Likeness(other) >= alike }) {
			rank = min(rank, rankRelated)
		} else if len(better) < mostCompared {
			better = append(better, terms)
		}
		ranks[q.index] = rank
	}
	return ranks
}

// occasionOf says what a message was a reply to, if that is needed to understand it.
func occasionOf(said session.Said) string {
	switch {
	case said.How == session.Feedback:
		return "rejecting " + cmp.Or(said.About, "a tool call") + ": "
	case said.About != "":
		return `asked "` + plain.Clip(said.About, 120) + `"` + remarks(plain.Clip(said.Option, 90)) + ": "
	case said.Option != "":
		return "choosing" + remarks(said.Option) + ": "
	}
	return ""
}

// triples returns each run of three words in a text.
func triples(s string) map[string]bool {
	words, set := text.Words(s), map[string]bool{}
	for i := 0; i+3 <= len(words); i++ {
		set[strings.Join(words[i:i+3], " ")] = true
	}
	return set
}

// keptBy reports whether a summary quotes nearly all of a text. One that is too
// short to tell is taken as lost.
func keptBy(summary map[string]bool, quote string) bool {
	const qualifiers text.List = "never always not t no only unless"
	wanted, found := triples(quote), 0
	for triple := range wanted {
		if summary[triple] {
			found++
		} else if slices.ContainsFunc(strings.Fields(triple), qualifiers.Has) {
			return false // the same words without this one may say the opposite
		}
	}
	return len(wanted) > 0 && found*10 >= len(wanted)*8
}
