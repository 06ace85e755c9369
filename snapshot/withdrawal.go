package snapshot

import (
	"slices"
	"strings"
	"sync"

	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/text"
)

// The cues cannot be sure that a message was taken back. So they never leave it out
// for that: they quote the later words with it, and the agent reads both.

const (
	// callingOff ends a piece of work, whether or not it says which.
	callingOff = "^scrap|lets scrap|^scratch|^forget|lets forget|never_mind|nevermind|^nvm|" +
		"^abandon|lets abandon|^ditch|lets ditch|^disregard|" +
		"^revert|lets revert|you revert|we revert|^undo|lets undo|you undo|^roll back|^roll it back|^roll that back|^back out|" +
		"^cancel that|^drop that|^drop it|^call off|dont_bother|changed my mind|take that back|change of plan|change of plans|ignore what"
	// declining does that only if it names the work.
	declining = "^cancel|lets cancel|^drop|lets drop|^skip|lets skip|^stop|^hold off|^shelve|lets not|no longer|dont need|do not need|" +
		"not needed|no need|not doing|not going to|is off|is cancelled|is canceled|after all"
	// allowing lifts an order that shares a subject with the message.
	allowing = "you can|you may|go ahead|feel free|lifted|no longer|any more|anymore|its ok|its okay|its fine|is ok|is allowed"
)

// A withdrawal is a message that may take back an earlier one.
type withdrawal struct {
	index    int
	said     session.Said
	sentence sentence // that does it
	subject  text.Terms
	callsOff bool
	allows   bool  // and so can take back only an order
	pointsAt []int // the messages that it may mean if it names none, as in "scrap that"
}

// withdrawalsBy returns the ways in which one message may take something back.
func withdrawalsBy(said session.Said) (all []withdrawal) {
	const longest = 2000 // characters; further down in a plan, "revert" is one of its steps
	own, _ := ownSentences(plain.Clip(said.Text, longest))
	for _, s := range own {
		switch {
		case s.asksToKnow():
		case s.has(callingOff):
			all = append(all, withdrawal{said: said, sentence: s, subject: text.TermsOf(s.text), callsOff: true})
		case s.has(declining):
			all = append(all, withdrawal{said: said, sentence: s, subject: text.TermsOf(s.text)})
		case s.has(allowing) && !s.question && len(said.Text) <= maxItem:
			all = append(all, withdrawal{said: said, sentence: s, subject: text.TermsOf(said.Text), allows: true})
		}
	}
	return all
}

// lifts reports whether a message may take back an order, by naming its subject.
func lifts(message string, order text.Terms) bool {
	return slices.ContainsFunc(withdrawalsBy(session.Said{Text: message}), func(w withdrawal) bool { return order.Shared(w.subject) > 0 })
}

// isIn reports whether an excerpt has the words that take something back.
func (w withdrawal) isIn(excerpt string) bool {
	return strings.Contains(excerpt, plain.Line(w.sentence.text))
}

func (w withdrawal) quote() string {
	words := excerpt(w.said.Text, maxItem)
	if !w.isIn(words) && strings.Contains(plain.Line(w.said.Text), plain.Line(w.sentence.text)) {
		words += " " + plain.Clip(plain.Line(w.sentence.text), maxItem)
	}
	return occasionOf(w.said) + `"` + words + `"`
}

// withdrawals are those of one conversation.
type withdrawals struct {
	messages []session.Said
	subjects map[int]text.Terms // of the messages, as they are needed
	all      []withdrawal       // oldest first
}

// withdrawals returns those of the agent's conversation, which it reads once.
func (w *writer) withdrawals() withdrawals {
	if w.withdrawn == nil {
		w.withdrawn = new(withdrawalsIn(w.activity.Said))
	}
	return *w.withdrawn
}

func withdrawalsIn(messages []session.Said) withdrawals {
	ws := withdrawals{messages: messages, subjects: map[int]text.Terms{}}
	live := inForce(messages)
	for n, i := range live {
		for _, w := range withdrawalsBy(messages[i]) {
			w.index = i
			isNamed := func(earlier int) bool { return ws.names(w, earlier) }
			if w.callsOff && !slices.ContainsFunc(live[:n], isNamed) {
				w.pointsAt = ws.sinceLastRequest(live[:n])
			}
			ws.all = append(ws.all, w)
		}
	}
	return ws
}

// names reports whether a withdrawal shares a subject with a message.
func (ws withdrawals) names(w withdrawal, index int) bool {
	if ws.subjects[index] == nil {
		said := ws.messages[index]
		ws.subjects[index] = text.TermsOf(occasionOf(said) + excerpt(said.Text, maxItem))
	}
	return ws.subjects[index].Shared(w.subject) > 0
}

// sinceLastRequest returns the last of some messages that is neither a chore nor small talk, and those after it.
func (ws withdrawals) sinceLastRequest(indexes []int) []int {
	for n, i := range slices.Backward(indexes) {
		own, _ := ownSentences(ws.messages[i].Text)
		if history.IsRequest(ws.messages[i].Text) && !anyHas(own, chores) {
			return indexes[n:]
		}
	}
	return indexes
}

// of returns the withdrawals of a message, oldest first: the last that calls it off, and the last that declines or allows its subject.
func (ws withdrawals) of(index int) (found []withdrawal) {
	isOrder := sync.OnceValue(func() bool { return lasting(ws.messages[index]) >= standing })
	for _, w := range slices.Backward(ws.all) {
		if w.index <= index {
			break
		}
		isRedundant := slices.ContainsFunc(found, func(later withdrawal) bool {
			return later.index == w.index || later.callsOff == w.callsOff
		})
		if isRedundant || (w.allows && !isOrder()) {
			continue
		}
		if ws.names(w, index) || slices.Contains(w.pointsAt, index) {
			found = slices.Insert(found, 0, w)
		}
	}
	return found
}
