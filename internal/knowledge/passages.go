package knowledge

import (
	"context"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/text"
)

const (
	maxPassages = 6
	maxPassage  = 500 // characters
)

// A Passage is a part of an article, an entry or a finding that bears on a question.
type Passage struct {
	Source string        `json:"source"` // a path, or a short id; `git know show` takes either
	ID     gitstore.ID   `json:"id"`
	Kind   gitstore.Kind `json:"kind"`
	By     string        `json:"by"` // "" for the user in person
	Text   string        `json:"text"`

	score int
}

// passages returns the best paragraph of each record that search finds for a question, the best first.
func (b *Base) passages(ctx context.Context, question string) ([]Passage, error) {
	kinds := append(memory.FindingKinds(), gitstore.Article, gitstore.LogEntry)
	found, err := b.recall.Search(ctx, recall.Question{Text: question, Kinds: kinds, Limit: 30})
	wanted := text.TermsOf(question)
	passages := []Passage{}
	for _, e := range found {
		source, title, parts := partsOf(e)
		best, score := recall.BestPart(wanted, title, parts)
		p := Passage{source, e.ID, e.Kind, b.m.Attribution(e.Record), recall.Excerpt(best, question, maxPassage), score}
		isRepeat := slices.ContainsFunc(passages, func(other Passage) bool { return other.Text == p.Text })
		if score > 0 && e.Standing.Holds() && !isRepeat {
			passages = append(passages, p)
		}
	}
	slices.SortStableFunc(passages, func(a, b Passage) int { return b.score - a.score })
	return first(passages, maxPassages), err
}

// partsOf returns the name by which a record is shown, its title if it has one, and its paragraphs.
func partsOf(e index.Entry) (source, title string, parts []string) {
	if a, ok := articleOf(e); ok {
		return a.Path, strings.Join(a.names(), " "), paragraphs(a.prose())
	}
	if e.Kind == gitstore.LogEntry && validLog(e.Key) {
		// A finding that an entry quotes is a passage of its own.
		return e.Key, "", slices.DeleteFunc(paragraphs(e.Text), quotesFinding().MatchString)
	}
	if slices.Contains(memory.FindingKinds(), e.Kind) {
		parts = []string{describe(e.Record)}
	}
	return e.Short, "", parts
}

var quotesFinding = plain.Pattern(`^\[[DXL]\w{5}\] `)
