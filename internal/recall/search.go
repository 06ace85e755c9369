package recall

import (
	"context"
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

// Search returns the live records that hold all of a question's keywords, best
// first, whether or not they are in force here. If none does, it returns those that hold most of them.
func (r *Recall) Search(ctx context.Context, q Question) ([]index.Entry, error) {
	words := text.Keywords(q.Text)
	if len(words) == 0 {
		words = text.Words(q.Text)
	}
	if len(words) == 0 {
		return nil, nil
	}
	wanted := text.TermsOf(q.Text)
	// Some matches will turn out to be in quotes alone.
	all := index.Query{AllWords: words, Kinds: q.Kinds, Anywhere: true, Limit: 2 * q.Limit}
	found, err := r.m.Index.Find(ctx, all)
	if len(found) == 0 && len(words) >= 3 && err == nil {
		found, err = r.m.Index.Find(ctx, index.Query{AnyWords: words, Kinds: q.Kinds, Anywhere: true, Limit: 2 * q.Limit})
		found = slices.DeleteFunc(found, func(e index.Entry) bool { return 2*wanted.FoundIn(e.Text+" "+e.Reason) <= len(wanted) })
	}
	if len(found) == 0 && q.Typing && err == nil {
		all.Unfinished = true
		all.AllWords = text.Words(q.Text)
		found, err = r.m.Index.Find(ctx, all)
	}
	if err != nil {
		return nil, err
	}
	shown, err := r.withhold(ctx, slices.Clone(found))
	var kept []index.Entry
	for i, e := range shown {
		own := e.Text
		for _, id := range DetailOf(e).Quotes {
			if has(found, id) {
				own = amendQuote(own, id, true)
			}
		}
		if own == found[i].Text || wanted.FoundIn(own) >= max(1, wanted.FoundIn(found[i].Text)) {
			kept = append(kept, e)
		}
	}
	if q.Limit > 0 {
		kept = first(kept, q.Limit)
	}
	return kept, err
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
