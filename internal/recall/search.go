package recall

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/text"
)

// A Question is what someone searches for.
type Question struct {
	Text string
	// Filter narrows it by kind, time, author, branch, session and file, and limits it.
	// A search finds only live records, and those whether or not they are in force here.
	Filter
	AllWords bool // only the records that have every word
	Typing   bool // the last word may be unfinished
}

// A Result is what a search has found, the best first.
type Result struct {
	Hits        []Hit
	Corrections []Correction // those that a hit shows
}

// Entries returns the records of the hits.
func (r Result) Entries() []index.Entry {
	entries := make([]index.Entry, len(r.Hits))
	for i, hit := range r.Hits {
		entries[i] = hit.Entry
	}
	return entries
}

// With no limit, only this many hits may lack a word, since most records have some word of a sentence.
const maxPartial = 100

// Search returns the records whose passages best match a question, each once.
// Any word may match, and the passages with all of them come first.
func (r *Recall) Search(ctx context.Context, q Question) (Result, error) {
	asked := termsOf(q.Text, q.Typing)
	if len(asked) == 0 {
		return Result{}, nil
	}
	if err := r.m.Index.CatchUpPassages(ctx); err != nil {
		return Result{}, err
	}
	corrections, err := r.adapt(ctx, asked)
	if err != nil {
		return Result{}, err
	}
	ranked, err := r.rank(ctx, q, asked)
	if err != nil {
		return Result{}, err
	}
	hits, err := r.hitsAmong(ctx, ranked, q, asked)
	if err != nil {
		return Result{}, err
	}
	// The nearest word may have come from a forgotten record.
	return Result{hits, slices.DeleteFunc(corrections, func(c Correction) bool { return !anyShows(hits, c.Tried) })}, nil
}

func anyShows(hits []Hit, word string) bool {
	tried := terms{{Term: index.Term{Stem: text.Stem(word)}}}
	return slices.ContainsFunc(hits, func(hit Hit) bool { return tried.matchesIn(hit.Excerpt) != nil })
}

func (r *Recall) rank(ctx context.Context, q Question, asked terms) (iter.Seq[candidate], error) {
	k := &ranking{terms: asked, kinds: kindSetOf(q.Kinds...), allWords: q.AllWords}
	k.shortlist.size = shortlistFor(q.Limit)
	if len(q.Kinds) == 0 {
		k.kinds = kindSetOf(gitstore.Kinds()...)
	}
	if q.Author != "" { // most records have one of a few authors, which is quicker to tell from the postings
		var err error
		if k.authors, err = r.m.Index.AuthorsLike(ctx, q.Author); err != nil {
			return nil, fmt.Errorf("looking up the author: %w", err)
		}
		q.Author = ""
	}
	if q.narrows() {
		scope := q.query()
		scope.Kinds = nil
		scope.Ended = true // these are quicker to ask, and each hit is checked anyway
		rows, err := r.m.Index.FindRows(ctx, scope)
		if err != nil {
			return nil, fmt.Errorf("applying the filters: %w", err)
		}
		k.rows = make(map[index.Row]bool, len(rows))
		for _, row := range rows {
			k.rows[row] = true
		}
	}
	blocks, err := r.m.Index.Blocks(ctx, asked.toLookUp())
	if err != nil {
		return nil, err
	}
	return k.rank(blocks), nil
}

// hitsAmong reads the best candidates, a few at a time, until enough of them may be shown.
func (r *Recall) hitsAmong(ctx context.Context, ranked iter.Seq[candidate], q Question, asked terms) ([]Hit, error) {
	const maxBatch = 200
	limit := cmp.Or(q.Limit, math.MaxInt)
	list := hitList{Recall: r, terms: asked}
	var batch []candidate
	read := 0
	for c := range ranked {
		if q.Limit == 0 && !q.AllWords && c.tier == someWords && read+len(batch) >= maxPartial {
			break
		}
		batch = append(batch, c)
		rejected := read - len(list.hits) // the more there have been, the more there will be
		if len(batch)-rejected < min(limit-len(list.hits), maxBatch) {
			continue
		}
		if err := list.add(ctx, batch); err != nil || len(list.hits) >= limit {
			return first(list.hits, limit), err
		}
		read += len(batch)
		batch = nil
	}
	err := list.add(ctx, batch)
	return first(list.hits, limit), err
}
