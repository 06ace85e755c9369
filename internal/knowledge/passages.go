package knowledge

import (
	"context"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/recall"
)

const maxPassages = 6

// A Passage is a part of a record that bears on a question.
type Passage struct {
	Source string        `json:"source"` // a path, or a short id; `git know show` takes either
	ID     gitstore.ID   `json:"id"`
	Kind   gitstore.Kind `json:"kind"`
	By     string        `json:"by"` // "" for the user in person
	Text   string        `json:"text"`
	Caveat string        `json:"caveat,omitempty"` // why it may not be true here
}

// passages returns what search finds for a question, without what is not in force here.
func (b *Base) passages(ctx context.Context, question string) ([]Passage, error) {
	if err := history.CatchUp(ctx, b.m); err != nil {
		b.progress("The latest turns may be missing: %v", err)
	}
	kinds := append(memory.FindingKinds(), gitstore.Article, gitstore.LogEntry, gitstore.Message, gitstore.Turn)
	found, err := b.recall.Search(ctx, recall.Question{Text: question, Filter: recall.Filter{Kinds: kinds, Limit: 4 * maxPassages}})
	passages := []Passage{}
	for _, hit := range found.Hits {
		if hit.Standing.Holds() {
			passages = append(passages, Passage{sourceOf(hit.Entry), hit.ID, hit.Kind, b.m.Attribution(hit.Entry), hit.Excerpt, memory.Caveat(hit.Entry)})
		}
	}
	return first(passages, maxPassages), err
}

// sourceOf returns the name by which a record is shown.
func sourceOf(e index.Entry) string {
	isPage := (e.Kind == gitstore.Article && validPath(e.Key)) || (e.Kind == gitstore.LogEntry && validLog(e.Key))
	if isPage {
		return e.Key
	}
	return e.Short
}
