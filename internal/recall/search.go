package recall

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

// A Question is what someone searches for.
type Question struct {
	Text   string
	Kinds  []gitstore.Kind // nil for any
	Limit  int             // 0 for all
	Typing bool            // the last word may be unfinished
}

// maxPartial is how many records are read to find those that have only a part of a question.
const maxPartial = 100

// Search returns the live records that match a question, in force here or not.
// Those with all of its keywords come first, and then those with more than half.
// If there are none, those with any must do.
func (r *Recall) Search(ctx context.Context, q Question) ([]index.Entry, error) {
	words := text.Keywords(q.Text)
	if len(words) == 0 {
		words = text.Words(q.Text)
	}
	if len(words) == 0 {
		return nil, nil
	}
	limit := cmp.Or(q.Limit, math.MaxInt)
	// The limit is doubled, since some matches will turn out to be in quotes alone.
	found, err := r.m.Index.Find(ctx, index.Query{AllWords: words, Kinds: q.Kinds, Anywhere: true, Limit: 2 * q.Limit})
	if err == nil && len(found) == 0 && q.Typing {
		found, err = r.withUnfinishedWord(ctx, q)
	}
	if err == nil && len(found) < limit && len(words) > 1 {
		found, err = r.addPartial(ctx, found, q)
	}
	if err != nil {
		return nil, fmt.Errorf("searching the index: %w", err)
	}
	shown, err := r.withhold(ctx, found)
	if err != nil {
		return nil, err
	}
	return first(withoutEchoes(found, shown, text.TermsOf(q.Text)), limit), nil
}

// withUnfinishedWord keeps a list from going blank while its last word is too short for the index to take as a prefix.
func (r *Recall) withUnfinishedWord(ctx context.Context, q Question) ([]index.Entry, error) {
	words := text.Words(q.Text)
	last := len(words) - 1
	found, err := r.m.Index.Find(ctx, index.Query{AllWords: words[:last], Kinds: q.Kinds, Anywhere: true, Limit: 2 * maxPartial})
	finishes := func(word string) bool { return strings.HasPrefix(word, words[last]) }
	return slices.DeleteFunc(found, func(e index.Entry) bool {
		return !slices.ContainsFunc(text.Words(e.Text+" "+e.Reason), finishes)
	}), err
}

// addPartial adds to the whole matches those that have enough of a question, the fullest first.
func (r *Recall) addPartial(ctx context.Context, whole []index.Entry, q Question) ([]index.Entry, error) {
	wanted := text.TermsOf(q.Text)
	if len(wanted) == 0 || (len(wanted) <= 2 && len(whole) > 0) {
		return whole, nil
	}
	found, err := r.m.Index.Find(ctx, index.Query{AnyWords: tellingWords(q.Text), Kinds: q.Kinds, Anywhere: true, Limit: maxPartial})
	found = slices.DeleteFunc(found, func(e index.Entry) bool { return has(whole, e.ID) })
	held := map[gitstore.ID]int{}
	for _, e := range found {
		held[e.ID] = wanted.FoundIn(e.Text + " " + e.Reason)
	}
	slices.SortStableFunc(found, func(a, b index.Entry) int { return held[b.ID] - held[a.ID] })
	hasHalfAtMost := func(e index.Entry) bool { return 2*held[e.ID] <= len(wanted) }
	if most := slices.DeleteFunc(slices.Clone(found), hasHalfAtMost); len(whole)+len(most) > 0 {
		return append(whole, most...), err
	}
	return found, err
}

// withoutEchoes leaves out the entries of daily logs that match only by what
// they quote: such a record is found as itself, or has been forgotten.
func withoutEchoes(stored, shown []index.Entry, wanted text.Terms) (kept []index.Entry) {
	for i, e := range shown {
		own := e.Text
		for _, id := range DetailOf(e).Quotes {
			if has(stored, id) {
				own = amendQuote(own, id, true)
			}
		}
		if own == stored[i].Text || wanted.FoundIn(own) >= max(1, wanted.FoundIn(stored[i].Text)) {
			kept = append(kept, e)
		}
	}
	return kept
}

// Nearest returns the records in force that best match a text of any length, by any of its most telling words.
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

// BestPart returns the part of a record that has most of a question's words, and
// its score. A word in the title counts for each part, but for less than one in the part.
func BestPart(question text.Terms, title string, parts []string) (best string, score int) {
	for _, part := range parts {
		if n := 2*question.FoundIn(title+" "+part) + question.FoundIn(part); n > score {
			best = part
			score = n
		}
	}
	return best, score
}

// Excerpt returns a text as one line of a limited length. If it is longer, that
// is the part around the first word of a question that it has.
func Excerpt(whole, question string, length int) string {
	const lead = 8 // words
	line := plain.Line(whole)
	if plain.Len(line) <= length {
		return line
	}
	wanted := text.TermsOf(question)
	words := strings.Fields(line)
	at := slices.IndexFunc(words, func(word string) bool { return wanted.FoundIn(word) > 0 })
	if at > lead {
		line = "…" + strings.Join(words[at-lead:], " ")
	}
	return plain.Clip(line, length)
}
