package session

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/git-know/git-know/internal/plain"
)

// A Judgement is what summarisers have said of an agent's work, and of the user's messages.
type Judgement struct {
	Time time.Time `json:"time"` // of the last compaction
	// Task is the last summariser's. It is "" if that one gave none, since an older one may be over.
	Task string `json:"task,omitempty"`
	// Through is when one last answered. It has seen the messages before that, and the cues judge only the later ones.
	Through time.Time `json:"through,omitzero"`
	// Kept and Dropped are digests of messages. A kept one stays until it is dropped.
	Kept    []string `json:"kept,omitempty"`
	Dropped []string `json:"dropped,omitempty"`
}

// A Verdict is what a judgement says of one message.
type Verdict int

// The verdicts.
const (
	Unjudged Verdict = iota
	Kept
	Spent // a summariser has seen it, and did not keep it
	Dropped
)

// Of returns the verdict on a message.
func (j Judgement) Of(said Said) Verdict {
	if j.Through.IsZero() {
		return Unjudged
	}
	id := digest(said.Text)
	switch {
	case slices.Contains(j.Kept, id):
		return Kept
	case said.Time.After(j.Through):
		return Unjudged
	case slices.Contains(j.Dropped, id):
		return Dropped
	case said.How == Answer: // a model sees that as a tool's result, and not as a message
		return Unjudged
	}
	return Spent
}

// After returns the judgement after one more compaction, whose block may be nil. A
// block only selects among the stored messages, so a model cannot invent an order.
func (j Judgement) After(b *Block, messages []Said, now time.Time) Judgement {
	next := Judgement{Time: now, Through: j.Through, Kept: slices.Clone(j.Kept), Dropped: slices.Clone(j.Dropped)}
	if b == nil {
		return next
	}
	next.Task = b.Task
	next.Through = now
	candidates := candidatesIn(messages)
	for _, words := range b.Keep {
		// Of several that start alike, the latest is the likeliest still to hold.
		if named := candidates.named(words); len(named) > 0 && !slices.Contains(next.Kept, named[len(named)-1]) {
			next.Kept = append(next.Kept, named[len(named)-1])
		}
	}
	for _, words := range b.Drop {
		if id, found := oldestKept(candidates.named(words), next.Kept); found {
			next.Kept = slices.DeleteFunc(next.Kept, func(kept string) bool { return kept == id })
			next.Dropped = append(next.Dropped, id)
		}
	}
	next.Kept = newest(next.Kept, 2*maxSelected)
	next.Dropped = newest(next.Dropped, maxSelected)
	return next
}

// oldestKept returns the first of some messages that is kept, or else the first.
func oldestKept(named, kept []string) (id string, found bool) {
	if len(named) == 0 {
		return "", false
	}
	return named[max(0, slices.IndexFunc(named, func(id string) bool { return slices.Contains(kept, id) }))], true
}

// IsPasted reports whether a block is the copy of one in a message, and so no answer.
func (b *Block) IsPasted(messages []Said) bool {
	return b.Body != "" && slices.ContainsFunc(messages, func(said Said) bool {
		return strings.Contains(said.Text, "<know>") && strings.Contains(letters(said.Text), letters(b.Body))
	})
}

type candidate struct{ id, letters string }

type candidates []candidate

func candidatesIn(messages []Said) (all candidates) {
	for _, said := range messages {
		if !said.Forgotten && said.How != Approval {
			all = append(all, candidate{digest(said.Text), letters(said.Text)})
		}
	}
	return all
}

// letters leaves out what a model does not copy exactly: case, spaces and punctuation.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// named returns the messages that some words stand for, oldest first: those that
// are just these words, or else start with them, or else hold them further on.
func (all candidates) named(words string) (ids []string) {
	const shortestStart, shortestPart = 4, 16 // bytes; fewer could be anybody's
	for _, gap := range []string{"…", "..."} {
		if start, _, _ := strings.Cut(words, gap); plain.Len(start) >= shortestPart {
			words = start
		}
	}
	wanted := letters(words)
	for _, matches := range []func(string) bool{
		func(message string) bool { return wanted != "" && message == wanted },
		func(message string) bool { return len(wanted) >= shortestStart && strings.HasPrefix(message, wanted) },
		func(message string) bool { return len(wanted) >= shortestPart && strings.Contains(message, wanted) },
	} {
		for _, c := range all {
			if matches(c.letters) {
				ids = append(ids, c.id)
			}
		}
		if len(ids) > 0 {
			break
		}
	}
	return ids
}
