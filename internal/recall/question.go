package recall

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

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

func (s termSet) count() int { return bits.OnesCount64(uint64(s)) }

// A term is something that a question asks for.
type term struct {
	index.Term
	typed  string
	word   string // as its token has it
	weight float32
	// For a word, metBy is itself and the names that it is a part of. For such a name, which nothing needs whole, it is empty.
	metBy termSet
}

// terms are what a question asks for.
type terms []term

// A sentence is framed with words that are seldom in its answer. Some say nothing at all, and the others may now and then.
const (
	grammar text.List = `above across against along already although am among another around being below between both couldn didn doesn
		doing during each either else even ever few having he her here hers herself him himself his isn itself many may might most much
		must myself nor once only onto other ought ours own same shall she shouldn since still such though through too toward towards
		under until upon very wasn weren whether while who whom whose within wouldn yet yours`
	framing text.List = `again ago anything ask asked chat conversation decide decided discuss discussed discussion earlier happen happened
		mention mentioned prefer previous previously recall remember remind say something somewhere talk talked tell think wondering`
)

// termsOf returns the terms of a question, without the common words unless it has no others.
func termsOf(question string, typing bool) terms {
	all := slices.DeleteFunc(text.Tokens(question), func(t text.Token) bool { return t.Role == text.Inner })
	tokens := without(all, text.Common)
	isSentence := len(tokens) < len(all)
	if isSentence {
		tokens = without(tokens, grammar)
	}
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
		sets[i] = ts.add(question, token, names, typing && token.End == len(question))
	}
	if isSentence {
		ts.playDownFraming()
	}
	return ts
}

func without(tokens []text.Token, words text.List) []text.Token {
	return slices.DeleteFunc(slices.Clone(tokens), func(t text.Token) bool { return t.Role == text.Simple && words.Has(t.Word) })
}

// playDownFraming keeps a word such as "mentioned" from counting as telling, merely because few passages have it.
func (ts terms) playDownFraming() {
	const framingWeight = 0.3
	for i, t := range ts {
		if framing.Has(t.word) {
			ts[i].weight *= framingWeight
		}
	}
}

// add adds a token that is a part of some names, and returns its term as a set.
func (ts *terms) add(question string, token text.Token, names termSet, unfinished bool) termSet {
	const partWeight = 0.6 // or a name of four parts would outweigh the rest of the question
	stem := text.Stem(token.Word)
	at := slices.IndexFunc(*ts, func(t term) bool { return t.Stem == stem })
	if at < 0 && len(*ts) == maxTerms {
		return 0
	}
	if at < 0 {
		at = len(*ts)
		isPrefix := unfinished || (plain.Len(stem) >= shortestPrefix && names == 0)
		*ts = append(*ts, term{index.Term{Stem: stem, Prefix: isPrefix}, question[token.Start:token.End], token.Word, partWeight, 0})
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

// wordsFor returns the question's own words for some terms, without the parts of a name that is among them.
func (ts terms) wordsFor(found termSet) (words []string) {
	for i, t := range ts {
		self := termSet(1) << i
		if found&self != 0 && found&t.metBy&^self == 0 {
			words = append(words, t.typed)
		}
	}
	return words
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

// adapt fits terms to what the passages have. A word that none has gives way to
// the nearest known one, and a word that very many have needs no longer ones.
func (r *Recall) adapt(ctx context.Context, ts terms) (corrections []Correction, err error) {
	const guessWeight = 0.5 // the word may be right, and merely absent
	const plenty = 1000
	uses, err := r.m.Index.Uses(ctx, ts.toLookUp())
	if err != nil {
		return nil, fmt.Errorf("looking up the words: %w", err)
	}
	tries := 0
	for i, t := range ts {
		if uses[i].Passages > plenty {
			ts[i].Prefix = false
		}
		if uses[i].Known || t.metBy == 0 || !text.MayBeMistyped(t.word) || tries == maxCorrections {
			continue
		}
		tries++
		like, err := r.m.Index.WordsLike(ctx, t.word)
		if err != nil {
			return nil, fmt.Errorf("looking for a word like %q: %w", t.word, err)
		}
		if nearest := text.Nearest(t.word, like); nearest != "" {
			corrections = append(corrections, Correction{t.typed, nearest})
			ts[i].typed = nearest
			ts[i].Term = index.Term{Stem: text.Stem(nearest)}
			ts[i].weight *= guessWeight
		}
	}
	return corrections, nil
}
