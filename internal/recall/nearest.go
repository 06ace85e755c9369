package recall

import (
	"context"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/text"
)

// Nearest returns the records in force that best match a text of any length, by any of its most telling words.
// It reads no history, so a hook can afford it; [Recall.Search] finds messages, turns and log entries.
func (r *Recall) Nearest(ctx context.Context, subject string, limit int, kinds ...gitstore.Kind) ([]index.Entry, error) {
	words := tellingWords(subject)
	if len(words) == 0 {
		return nil, nil
	}
	found, err := r.Find(ctx, index.Query{AnyWords: words, Kinds: kinds, Limit: limit})
	if err == nil && len(found) == 0 && len(words) <= 3 { // this finds prefixes, and scripts that have no spaces
		return r.Find(ctx, index.Query{AllWords: words, Kinds: kinds, Limit: limit})
	}
	return found, err
}

// tellingWords returns the keywords that a text uses most.
func tellingWords(s string) []string {
	const most = 32
	uses := map[string]int{}
	for _, word := range text.Words(s) {
		uses[word]++
	}
	words := slices.DeleteFunc(text.Keywords(s), func(word string) bool { return len(word) < 2 || len(word) > 60 })
	slices.SortStableFunc(words, func(a, b string) int { return uses[b] - uses[a] })
	return first(words, most)
}
