package history

import (
	"context"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/turn"
)

// A Turn is one request of the user's, and all that followed until the next.
type Turn struct {
	Number int // from 1
	Time   time.Time
	// Request is "" if it was forgotten, or if the session was already under way when it was first heard.
	Request string
	Message gitstore.ID // the request's record
	Steps   []Step

	Branch, Tree, Client string // as they were at its end
}

// A Step is something that the agent did or, if User is not nil, something that the user said in mid-turn.
type Step struct {
	turn.Step
	User   *session.Said
	Record gitstore.ID
}

// Conversation returns a session's stored turns, oldest first, without what has been forgotten.
func Conversation(ctx context.Context, m *memory.Memory, name string) (turns []Turn, err error) {
	records, err := m.Index.Find(ctx, index.Query{
		Session: name, Kinds: []gitstore.Kind{gitstore.Message, gitstore.Turn}, Private: true, Ended: true,
	})
	var steps []Step
	places := map[gitstore.ID]Turn{} // where each record was made
	for _, e := range records {
		detail := turn.Of(e.Record)
		places[e.ID] = Turn{Branch: e.Branch, Tree: detail.Tree, Client: detail.Client}
		if said, ok := SaidIn(e); ok && e.Kind == gitstore.Message {
			steps = append(steps, Step{Step: turn.Step{Time: e.Time}, User: &said, Record: e.ID})
		}
		for _, s := range detail.Steps {
			if e.Live() {
				steps = append(steps, Step{Step: s, Record: e.ID})
			}
		}
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return a.Time.Compare(b.Time) })

	for _, s := range steps {
		isRequest := s.User != nil && s.User.How == session.Prompt
		place := places[s.Record]
		if isRequest || len(turns) == 0 {
			turns = append(turns, Turn{Number: len(turns) + 1, Time: s.Time, Branch: place.Branch})
		}
		t := &turns[len(turns)-1]
		switch {
		case s.User == nil:
			t.Steps = append(t.Steps, s)
			t.Branch = place.Branch
			t.Tree = place.Tree
			t.Client = place.Client
		case s.User.Forgotten:
		case isRequest:
			t.Request = s.User.Text
			t.Message = s.Record
		default:
			t.Steps = append(t.Steps, s)
		}
	}
	return turns, err
}
