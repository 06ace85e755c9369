package recall

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
)

// A Hit is a record that a search has found.
type Hit struct {
	index.Entry
	Voice   index.Voice // of its best passage
	Excerpt string      // that passage on one line, with what follows it and the next best if there is room
	Matches []Span      // the words of the excerpt that match
	Words   []string    // those of the question that they match
}

// A hitList turns candidates into hits.
type hitList struct {
	*Recall
	terms terms
	hits  []Hit

	shown     map[repeat]bool
	forgotten forgottenTexts
}

// A repeat is what makes a second hit of no use: the same words in the same session, or on the same page.
type repeat struct{ source, passage string }

// add adds those of some candidates that are live, and say something new.
func (l *hitList) add(ctx context.Context, batch []candidate) error {
	if len(batch) == 0 {
		return nil
	}
	rows := make([]index.Row, len(batch))
	for i, c := range batch {
		rows[i] = c.row
	}
	stored, err := l.m.Index.Find(ctx, index.Query{Rows: rows, Anywhere: true})
	if err != nil {
		return fmt.Errorf("reading the best matches: %w", err)
	}
	shown, err := l.WithholdQuotes(ctx, stored)
	if err != nil {
		return err
	}
	if l.shown == nil {
		l.shown = map[repeat]bool{}
		if l.forgotten, err = l.forgottenTexts(ctx); err != nil {
			return err
		}
	}
	for _, c := range batch {
		if at := slices.IndexFunc(stored, func(e index.Entry) bool { return e.Row == c.row }); at >= 0 {
			l.addHit(shown[at], l.passagesToShow(c, stored[at], shown[at]))
		}
	}
	return nil
}

// passagesToShow returns a candidate's best passage, and those that may go with it. It leaves out what is withheld.
func (l *hitList) passagesToShow(c candidate, stored, shown index.Entry) (passages []placed) {
	all := index.PassagesOf(stored.Record)
	best := int(c.best)
	if best >= len(all) { // another process has renumbered the rows
		return nil
	}
	wanted := []int{best, int(c.counterpart), restOf(all, best), int(c.second)}
	if all[best].Voice == index.Command {
		wanted = slices.Insert(wanted, 1, remarkOn(all, best))
	}
	for _, place := range wanted {
		if place < 0 || place >= len(all) || slices.ContainsFunc(passages, func(p placed) bool { return p.place == place }) {
			continue
		}
		p := all[place]
		isWithheld := p.Quotes != "" && !strings.Contains(shown.Text, Quote(gitstore.ID(p.Quotes), ""))
		if isWithheld || l.forgotten.repeatedIn(stored.Record, p) {
			if place == best {
				return nil
			}
		} else if Speaker(p.Voice) == Speaker(all[best].Voice) {
			passages = append(passages, placed{p, place})
		}
	}
	return passages
}

// A question's words tend to match the statement of a problem, and the answer comes after that. These two return its place, or -1.

// restOf finds how a passage's text goes on.
func restOf(passages []index.Passage, place int) int {
	if next := place + 1; next < len(passages) && passages[next].Continues {
		return next
	}
	return -1
}

// remarkOn finds what the agent said straight after a command.
func remarkOn(passages []index.Passage, place int) int {
	for restOf(passages, place) >= 0 {
		place++
	}
	if next := place + 1; next < len(passages) && passages[next].Voice.IsReply() {
		return next
	}
	return -1
}

// roomFor returns how many characters a hit may show. The first is the likeliest to be read, and five fit on a screen.
func roomFor(hitsBefore int) int {
	rooms := [...]int{760, 480, 320, 260}
	return rooms[min(hitsBefore, len(rooms)-1)]
}

func (l *hitList) addHit(e index.Entry, passages []placed) {
	if len(passages) == 0 {
		return
	}
	hit := Hit{Entry: e, Voice: passages[0].Voice}
	key := repeat{index.SessionOf(e.Record), passages[0].Text}
	if e.Kind == gitstore.Article { // which may have two live revisions
		key.source = e.Key
	}
	switch {
	case hit.Voice == index.Stated:
		hit.Excerpt = l.terms.excerptOfStatement(e)
	case key.source != "" && l.shown[key]:
		return
	default:
		hit.Excerpt = l.terms.excerptOfPassages(passages, roomFor(len(l.hits)))
	}
	l.shown[key] = true
	marks, found := l.terms.marksIn(hit.Excerpt)
	hit.Matches = marks
	hit.Words = l.terms.wordsFor(found)
	l.hits = append(l.hits, hit)
}

// Speaker names who said a passage of a session. It is "" if that is the record's author.
func Speaker(voice index.Voice) string {
	switch voice {
	case index.Concluded, index.AgentSaid, index.Command, index.Edited, index.Read:
		return "the agent"
	case index.Reported:
		return "a subagent"
	case index.Summary:
		return "a compaction's summary"
	case index.EchoOfMessage, index.EchoOfTurn, index.EchoOfFinding:
		return "the daily log"
	}
	return ""
}
