package snapshot

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/session"
)

func quoted(message string, limit int) string { return `"` + excerpt(message, limit) + `"` }

// asMessage returns the message that a handover's instruction quotes.
func asMessage(instruction string) session.Said {
	return session.Said{Text: strings.Trim(instruction, `"`), How: session.Prompt}
}

// quotes returns the requests that began the branch's sessions, and the messages that a briefing would quote as lasting.
// Those include a message that lifts one of the instructions that were handed over before.
func (b *branchWork) quotes(before []string, portable func(string) string) (requests, instructions []string) {
	var all []session.Said
	for _, instruction := range before {
		all = append(all, asMessage(instruction))
	}
	var requested []time.Time
	for _, s := range b.sessions {
		messages, orders := b.messagesOf(s)
		i, found := openingRequest(messages)
		if found && !s.Trivial && (len(requested) == 0 || s.askedForWork(messages[i])) {
			requested = append(requested, messages[i].Time)
			if messages[i].Time.After(b.since) {
				requests = append(requests, quoted(portable(messages[i].Text), maxRequest))
			}
		}
		all = slices.Concat(all, messages, orders)
	}
	slices.SortStableFunc(all, func(x, y session.Said) int { return x.Time.Compare(y.Time) })
	for i := range all {
		all[i].Text = portable(all[i].Text) // before an excerpt can cut a path in two
	}
	opening, hasOpening := openingRequest(all)
	isNews := func(i int) bool {
		// The briefing quotes its opening request whatever it says.
		onlyOpens := hasOpening && i == opening && lasting(all[i]) < worthQuoting
		return all[i].Time.After(b.since) && !slices.Contains(requested, all[i].Time) && !onlyOpens
	}
	return requests, lastingQuotes(all, isNews)
}

// askedForWork tells a session's opening request from a question, or from an order that is quoted as an instruction.
func (s branchSession) askedForWork(opening session.Said) bool {
	if len(s.Files) > 0 || len(s.activity.Todos) > 0 {
		return true
	}
	return !strings.ContainsAny(opening.Text, "?？") && lasting(opening) < standing
}

// lastingQuotes returns the best of the wanted messages that a briefing would quote, oldest first.
func lastingQuotes(messages []session.Said, wanted func(index int) bool) (lines []string) {
	w := &writer{hasTask: true}
	w.activity.Said = messages
	w.userSaid(w.quotes())
	items := slices.DeleteFunc(w.page.items, func(it item) bool { return !wanted(it.place) })
	slices.SortStableFunc(items, func(x, y item) int { return cmp.Compare(y.rank, x.rank) })
	items = items[:min(len(items), maxInstructions)]
	slices.SortStableFunc(items, func(x, y item) int { return cmp.Compare(x.place, y.place) })
	for _, it := range items {
		lines = append(lines, it.text)
	}
	return lines
}

// messagesOf returns a session's messages about the branch, and the standing orders from its other work on the default branch.
func (b *branchWork) messagesOf(s branchSession) (messages, orders []session.Said) {
	for _, i := range inForce(s.activity.Said) {
		said := s.activity.Said[i]
		said.Parent = "" // rewinds are settled, and a fork must not pass for one
		switch {
		case said.How == session.Answer: // "Yes, force push" was for that once
		case said.Branch == b.branch, b.leadsHere(s, said.Time):
			messages = append(messages, said)
		case s.branchAt(said.Time) == b.defaultBranch && lasting(said) >= standing:
			orders = append(orders, said)
		}
	}
	return messages, orders
}

// leadsHere reports whether the turn at some time ended on the branch, or prepared for that on the default branch.
func (b *branchWork) leadsHere(s branchSession, when time.Time) bool {
	commits := func(step history.Step) bool { return step.Ran != nil && step.Ran.Commit != "" }
	for i, t := range s.turns {
		wasOver := i+1 < len(s.turns) && !s.turns[i+1].Time.After(when)
		switch {
		case wasOver:
		case t.Branch == b.branch:
			return true
		case t.Branch != b.defaultBranch, slices.ContainsFunc(t.Steps, commits):
			return false
		}
	}
	return false
}
