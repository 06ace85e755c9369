package recall

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

const (
	maxTerms       = 64 // so that a set of them fits in a termSet
	maxCorrections = 4
	shortestPrefix = 4 // letters; a shorter word starts too many others
)

// A termSet has a bit for each of a question's terms.
type termSet uint64

// A term is something that a question asks for.
type term struct {
	index.Term
	word   string // as it was typed, in lower case
	weight float32
	// For a word, metBy is itself and the names that it is a part of. For such a name, which nothing needs whole, it is empty.
	metBy termSet
}

// terms are what a question asks for.
type terms []term

// asking words frame a question, and are seldom in its answer.
const asking text.List = "am being ever he her him his many much she who whom whose"

// termsOf returns the terms of a question, without the common words unless it has no others.
func termsOf(question string, typing bool) terms {
	all := slices.DeleteFunc(text.Tokens(question), func(t text.Token) bool { return t.Role == text.Inner })
	tokens := slices.DeleteFunc(slices.Clone(all), func(t text.Token) bool {
		return t.Role == text.Simple && (text.Common.Has(t.Word) || asking.Has(t.Word))
	})
	if len(tokens) == 0 {
		tokens = all
	}
	var ts terms
	sets := make([]termSet, len(tokens))
	for i, token := range tokens {
		var names termSet
		for j, name := range tokens[:i] {
			if name.Role == text.Compound && token.End <= name.End {
				names |= sets[j]
			}
		}
		sets[i] = ts.add(token, names, typing && token.End == len(question))
	}
	return ts
}

// add adds a token that is a part of some names, and returns its term as a set.
func (ts *terms) add(token text.Token, names termSet, unfinished bool) termSet {
	const partWeight = 0.6 // or a name of four parts would outweigh the rest of the question
	stem := text.Stem(token.Word)
	at := slices.IndexFunc(*ts, func(t term) bool { return t.Stem == stem })
	if at < 0 && len(*ts) == maxTerms {
		return 0
	}
	if at < 0 {
		at = len(*ts)
		isPrefix := unfinished || (plain.Len(stem) >= shortestPrefix && names == 0)
		*ts = append(*ts, term{Term: index.Term{Stem: stem, Prefix: isPrefix}, word: token.Word, weight: partWeight})
	}
	t := &(*ts)[at]
	if names == 0 {
		t.weight = 1
	}
	if token.Role == text.Simple {
		t.metBy |= 1<<at | names
	}
	return 1 << at
}

// allIn reports whether some terms give every word of the question.
func (ts terms) allIn(found termSet) bool {
	for i := range ts {
		if ts[i].metBy != 0 && ts[i].metBy&found == 0 {
			return false
		}
	}
	return true
}

func (ts terms) toLookUp() []index.Term {
	all := make([]index.Term, len(ts))
	for i, t := range ts {
		all[i] = t.Term
	}
	return all
}

// A Correction is a known word that stood in for one that matches nothing.
type Correction struct{ Typed, Tried string }

// correct puts the nearest known word in the place of each that no passage has.
func (r *Recall) correct(ctx context.Context, ts terms) (corrections []Correction, err error) {
	const guessWeight = 0.5 // the word may be right, and merely absent
	known, err := r.m.Index.Known(ctx, ts.toLookUp())
	if err != nil {
		return nil, fmt.Errorf("looking up the words: %w", err)
	}
	tries := 0
	for i, t := range ts {
		if known[i] || t.metBy == 0 || !text.MayBeMistyped(t.word) || tries == maxCorrections {
			continue
		}
		tries++
		like, err := r.m.Index.WordsLike(ctx, t.word)
		if err != nil {
			return nil, fmt.Errorf("looking for a word like %q: %w", t.word, err)
		}
		if nearest := text.Nearest(t.word, like); nearest != "" {
			corrections = append(corrections, Correction{t.word, nearest})
			ts[i].Term = index.Term{Stem: text.Stem(nearest)}
			ts[i].weight *= guessWeight
		}
	}
	return corrections, nil
}

// A Span is a part of a text, in bytes.
type Span struct{ Start, End int }

// matchesIn returns the parts of a text that match, in order. Those that touch are joined.
func (ts terms) matchesIn(s string) (spans []Span) {
	for _, token := range text.Tokens(s) {
		if ts.match(token) {
			spans = append(spans, Span{token.Start, token.End})
		}
	}
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var joined []Span
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && span.Start <= joined[last].End {
			joined[last].End = max(joined[last].End, span.End)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

func (ts terms) match(token text.Token) bool {
	stem := ""
	for _, t := range ts {
		// Stemming is slow, and changes no first letter but for its accent.
		if token.Word == "" || (token.Word[0] < utf8.RuneSelf && !strings.HasPrefix(t.Stem, token.Word[:1])) {
			continue
		}
		if stem == "" {
			stem = text.Stem(token.Word)
		}
		if stem == t.Stem || (t.Prefix && strings.HasPrefix(stem, t.Stem)) {
			return true
		}
	}
	return false
}

// Excerpt returns a text as one line of a limited length. If it is longer, that
// is the part around the first word of a question that it has.
func Excerpt(whole, question string, length int) string {
	return termsOf(question, false).excerpt(whole, length)
}

func (ts terms) excerpt(whole string, length int) string {
	const lead = 32 // characters
	line := plain.Line(whole)
	if plain.Len(line) <= length {
		return line
	}
	if matches := ts.matchesIn(line); len(matches) > 0 {
		if before := []rune(line[:matches[0].Start]); len(before) > lead {
			line = text.Gap + fromWordStart(string(before[len(before)-lead-1:])) + line[matches[0].Start:]
		}
	}
	return plain.Clip(line, length)
}

func fromWordStart(s string) string { return s[strings.IndexByte(s, ' ')+1:] }
