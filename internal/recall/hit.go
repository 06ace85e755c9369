package recall

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

// A Hit is a record that a search has found.
type Hit struct {
	index.Entry
	Voice   index.Voice // of its best passage
	Excerpt string      // that passage on one line, with the next best if both are short
	Matches []Span      // in the excerpt
}

// A hitList turns candidates into hits.
type hitList struct {
	*Recall
	terms terms
	hits  []Hit

	shown     map[repeat]bool
	forgotten forgottenTexts
}

// A repeat is what makes a second hit of no use: the same words in the same session.
type repeat struct{ session, excerpt string }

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

// passagesToShow returns a candidate's best passages in order, but for those that are withheld.
func (l *hitList) passagesToShow(c candidate, stored, shown index.Entry) (passages []placed) {
	all := index.PassagesOf(stored.Record)
	for _, place := range []int{int(c.best), int(c.second)} {
		if place < 0 || place >= len(all) {
			continue
		}
		p := all[place]
		isWithheld := p.Quotes != "" && !strings.Contains(shown.Text, Quote(gitstore.ID(p.Quotes), ""))
		if !isWithheld && !l.forgotten.repeatedIn(stored.Record, p) {
			passages = append(passages, placed{p, place})
		}
	}
	return passages
}

type placed struct {
	index.Passage
	place int
}

func (l *hitList) addHit(e index.Entry, passages []placed) {
	if len(passages) == 0 {
		return
	}
	hit := Hit{Entry: e, Voice: passages[0].Voice, Excerpt: l.excerptOf(e, passages)}
	key := repeat{index.SessionOf(e.Record), hit.Excerpt}
	if hit.Voice != index.Stated && key.session != "" && l.shown[key] {
		return
	}
	l.shown[key] = true
	hit.Matches = l.terms.matchesIn(hit.Excerpt)
	l.hits = append(l.hits, hit)
}

func (l *hitList) excerptOf(e index.Entry, passages []placed) string {
	const maxText, maxReason = 300, 200
	best := passages[0]
	if best.Voice == index.Stated {
		excerpt := memory.OneLine(l.terms.excerpt(e.Text, maxText), l.terms.excerpt(e.Reason, maxReason), 0)
		files := slices.DeleteFunc(slices.Clone(e.Files), func(file string) bool { return l.terms.matchesIn(file) == nil })
		if l.terms.matchesIn(excerpt) == nil { // then they are why it was found
			return memory.OneLine(excerpt, "", 0, plain.List(files, 3))
		}
		return excerpt
	}
	excerpt := l.terms.excerpt(lineOf(best.Passage), index.PassageSize+len("edited "))
	if len(passages) == 1 {
		return excerpt
	}
	second := passages[1]
	more := lineOf(second.Passage)
	switch {
	case Speaker(second.Voice) != Speaker(best.Voice) || len(excerpt)+len(more) > index.PassageSize:
		return excerpt
	case second.place < best.place:
		return plain.Line(more + " " + text.Gap + " " + excerpt)
	}
	return plain.Line(excerpt + " " + text.Gap + " " + more)
}

// lineOf returns a passage on one line, which says what it is if it is no prose.
func lineOf(p index.Passage) string {
	line := plain.Line(p.Text)
	switch p.Voice {
	case index.Command:
		return "$ " + line
	case index.Edited:
		return "edited " + line
	case index.Read:
		return "read " + line
	}
	return line
}

// Speaker names who said a passage of a session. It is "" if that is the record's author.
func Speaker(voice index.Voice) string {
	switch voice {
	case index.AgentSaid, index.Command, index.Edited, index.Read:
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
