package snapshot

import (
	"cmp"
	"slices"
	"strings"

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

// userSaid quotes the messages that still govern the work, and that the summary lost.
func (w *writer) userSaid() {
	type quote struct {
		index, weight int
		text          string
	}
	messages, summary := w.activity.Said, triples(w.summary)
	requests := requestsIn(messages)
	// If the agent took up another session, each has an opening request.
	own := slices.IndexFunc(requests, func(i int) bool { return i >= w.inherited })
	opens := func(i int) bool { return slices.Index(requests, i) == 0 || (own >= 0 && requests[own] == i) }
	var quotes []quote
	live := inForce(messages)
	for _, i := range slices.Backward(live) {
		said := messages[i]
		weight := lasting(said)
		if opens(i) && said.Verdict == session.Unjudged {
			weight = max(weight, standing)
		}
		if weight < worthQuoting {
			continue
		}
		words := excerpt(said.Text, maxItem)
		if slices.Contains(w.requests, i) || keptBy(summary, words) {
			continue
		}
		line := occasionOf(said) + `"` + words + `"`
		if !slices.ContainsFunc(quotes, func(later quote) bool { return later.text == line }) {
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
	var earlier []text.Terms
	lifted := map[int]bool{}
	for n, q := range quotes {
		rank := rankSaid + 10*q.weight - 12*n
		if q.weight >= standing {
			rank = rankOrder - 20*n
		}
		// Variations on one sentence must not crowd out a different one.
		terms := text.TermsOf(q.text)
		if slices.ContainsFunc(earlier, func(other text.Terms) bool { return terms.Likeness(other) >= 0.7 }) {
			rank = min(rank, rankRelated)
		} else if len(earlier) < 50 {
			earlier = append(earlier, terms)
		}
		w.page.addAt(saidList, rank, q.index, q.text)
		// An order must not come back without the words that lifted it, so those rank just above it.
		for _, i := range slices.Backward(live) {
			if i > q.index && q.weight >= standing && n < 30 && !slices.ContainsFunc(quotes, func(other quote) bool { return other.index == i }) &&
				!lifted[i] && messages[i].Verdict == session.Unjudged && lifts(messages[i].Text, terms) {
				lifted[i] = true
				w.page.addAt(saidList, rank+1, i, `"`+excerpt(messages[i].Text, maxItem)+`"`)
				break
			}
		}
	}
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
