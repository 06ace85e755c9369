package ways

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

const (
	maxByMeaning = 3
	// A way that scores less than this share of the sentence's best is riding on a word or two.
	rivalry = 0.72
	// What a keyword adds towards its own floor, if it is a phrase or the prompt has any other tie to the way.
	keywordCredit = 0.4
)

// A Reading is a text, weighed against every way's meaning.
type Reading struct {
	raw, masked subject
	sentences   []string
	terms       [][]string  // of each sentence
	scores      [][]float64 // for each sentence and way
	vectors     []float64   // the probability of each way, if there is a model
}

// Read weighs a prompt. With know.embeddings set it asks that endpoint too; if
// that fails, it returns the reason, and a reading that rests on words alone.
func (c *Catalog) Read(ctx context.Context, prompt string) (*Reading, error) {
	r := c.read(prompt)
	return r, c.weighVectors(ctx, r, false)
}

func (c *Catalog) read(prompt string) *Reading {
	prompt = plain.Text(ends(prompt))
	r := &Reading{raw: newSubject(prompt), masked: newSubject(mask(prompt))}
	if c.index == "" {
		return r
	}
	stems := text.Stemmer{}
	for _, sentence := range sentences(r.masked.text) {
		terms := stems.Terms(sentence)
		// "ok, go on" is about nothing, whatever a model finds in it.
		if slices.ContainsFunc(terms, func(term string) bool { worth, _ := c.index.find(term); return worth > fillerWorth }) {
			r.sentences, r.terms, r.scores = append(r.sentences, sentence), append(r.terms, terms), append(r.scores, c.index.score(terms, c.All))
		}
	}
	return r
}

// score returns a way's best score, and the sentence that has it.
func (r *Reading) score(way int) (best float64, sentence int) {
	for s, scores := range r.scores {
		if scores[way] > best {
			best, sentence = scores[way], s
		}
	}
	return best, sentence
}

func (r *Reading) probability(way int) float64 {
	score, _ := r.score(way)
	return probability(score)
}

// meaning is the probability that the text is about a way. A model has the last
// word on what is unrelated, and either it or the words can find a relation.
func (c *Catalog) meaning(way int, r *Reading) (p, rank float64) {
	byWords := r.probability(way)
	if r.vectors == nil {
		return byWords, byWords
	}
	byModel := r.vectors[way]
	if rank = (byModel + byWords) / 2; byModel < c.Floor {
		return byModel, rank
	}
	return max(byModel, byWords), rank
}

// keyword tests a way's pattern, and then whether the text is about the way at all.
func (c *Catalog) keyword(way int, r *Reading) (Match, bool) {
	w, seen := &c.All[way], r.masked
	if w.Strict {
		seen = r.raw
	}
	if w.Off != "" {
		return Match{}, false
	}
	text, places := w.Pattern.find(8, seen)
	if places == nil {
		return Match{}, false
	}
	m := Match{Way: w, Lane: ByKeyword, Probability: 1, Reason: "pattern matches " + quote(text[places[0][0]:places[0][1]]), rank: 1}
	if w.Strict || !w.hasAlias() {
		return m, true
	}
	if m.Probability, m.rank = c.meaning(way, r); r.vectors == nil {
		score, _ := r.score(way)
		if worth := c.worthOfHits(w.Pattern, r, text, places); score > 0 || worth > 1 {
			m.Probability = probability(score + keywordCredit*min(worth, 1))
		}
		m.rank = m.Probability
	}
	if m.Probability < c.Floor {
		m.Missed, m.Reason = Vetoed, fmt.Sprintf("%s, but the prompt seems to be about something else (the floor is %.2f)", m.Reason, c.Floor)
	}
	return m, true
}

// worthOfHits returns the worth of the best keyword that the person wrote, and that is not the middle of a word.
func (c *Catalog) worthOfHits(p Pattern, r *Reading, prompt string, places [][]int) (best float64) {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for _, at := range places {
		before, _ := utf8.DecodeLastRuneInString(prompt[:at[0]])
		if first, _ := utf8.DecodeRuneInString(prompt[at[0]:]); inWord(before) && inWord(first) {
			continue
		}
		hit := strings.TrimSpace(prompt[at[0]:at[1]])
		if strings.HasSuffix(prompt[:at[1]], hit) { // a pattern often names just the start of a word
			hit += prompt[at[1] : len(prompt)-len(strings.TrimLeftFunc(prompt[at[1]:], inWord))]
		}
		named := slices.DeleteFunc(text.Keywords(hit), func(word string) bool { return !p.names(word) })
		total := 0.0
		for _, term := range (text.Stemmer{}).Terms(strings.Join(named, " ")) {
			if slices.ContainsFunc(r.terms, func(written []string) bool { return slices.Contains(written, term) }) {
				worth, _ := c.index.find(term)
				total += worth
			}
		}
		best = max(best, total)
	}
	return best
}

// ForPrompt returns the ways that a prompt matches, best first, and then the near misses.
func (c *Catalog) ForPrompt(reader Reader, r *Reading) []Match {
	var matches []Match
	var rivals []int // the ways that the prompt may be about, parents first
	fired := map[string]bool{}
	keywords := map[int]Match{}
	for i := range c.All {
		w := &c.All[i]
		if w.IsCheck || w.Off != "" || w.Scope&reader.Scope == 0 {
			continue
		}
		m, hit := c.keyword(i, r)
		p, _ := c.meaning(i, r)
		if near := w.hasAlias() && p > 0 && p >= c.boosted()-c.NearMiss; (hit || near) && c.holds(w, reader.Scope) {
			if rivals = append(rivals, i); hit {
				keywords[i] = m
			}
		}
	}
	strongest := slices.SortedStableFunc(slices.Values(rivals), func(a, b int) int { return cmp.Compare(r.probability(b), r.probability(a)) })
	for _, i := range rivals {
		m, hit := keywords[i]
		if !hit || m.Missed != "" {
			if byMeaning := c.byMeaning(i, r, reader, strongest, fired); !hit || byMeaning.Missed == "" {
				m = byMeaning
			}
		}
		if m.Missed != BelowBar || m.Probability >= c.Fire-c.NearMiss || m.Needs != "" {
			matches, fired[m.ID] = append(matches, m), m.Missed == ""
		}
	}
	return ordered(c.crowdOut(r.withoutOverruled(matches)))
}

func (c *Catalog) byMeaning(way int, r *Reading, reader Reader, rivals []int, fired map[string]bool) Match {
	w := &c.All[way]
	m := Match{Way: w, Lane: ByMeaning, Reason: c.explain(way, r)}
	m.Probability, m.rank = c.meaning(way, r)
	if m.Probability < c.Fire {
		ancestors := w.Ancestors()
		if at := slices.IndexFunc(ancestors, func(id string) bool {
			parent := c.Way(id)
			return parent != nil && parent.Off == "" && reader.Seen != nil && reader.Seen(id)
		}); at >= 0 {
			m.Reason += "; " + ancestors[at] + " has fired"
		} else if at = slices.IndexFunc(ancestors, func(id string) bool { return fired[id] }); at >= 0 {
			m.Reason, m.Needs = m.Reason+"; "+ancestors[at]+" fires", ancestors[at]
		} else {
			m.Missed, m.Reason = BelowBar, fmt.Sprintf("%s (the bar is %.2f)", m.Reason, c.Fire)
			return m
		}
		if m.Probability < c.boosted() {
			m.Missed, m.Reason = BelowBar, fmt.Sprintf("%s (the bar is %.2f)", m.Reason, c.boosted())
			return m
		}
		m.Reason += fmt.Sprintf(", which lowers the bar to %.2f", c.boosted())
	}
	for _, other := range rivals {
		if rival := &c.All[other]; !w.descendsFrom(rival) && !rival.descendsFrom(w) && c.outscores(other, way, r) {
			m.Missed, m.Reason = Outscored, m.Reason+"; "+rival.ID+" fits far better"
			break
		}
	}
	return m
}

func (c *Catalog) outscores(rival, way int, r *Reading) bool {
	if r.vectors != nil {
		_, ours := c.meaning(way, r)
		_, theirs := c.meaning(rival, r)
		return ours < rivalry*theirs
	}
	score, sentence := r.score(way)
	return score > 0 && score < rivalry*r.scores[sentence][rival]
}

// crowdOut keeps the best few of the ways that fire by meaning, and no child whose parent it drops.
func (c *Catalog) crowdOut(matches []Match) []Match {
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.rank, a.rank) })
	kept, dropped := 0, map[string]bool{}
	for i := range matches {
		if m := &matches[i]; m.Missed == "" && m.Lane == ByMeaning {
			if kept++; kept > maxByMeaning || dropped[m.Needs] {
				m.Missed, m.Reason, dropped[m.ID] = Outscored, fmt.Sprintf("%s; only the best %d fire by meaning", m.Reason, maxByMeaning), true
			}
		}
	}
	return matches
}

// explain names the words that tie a text to a way.
func (c *Catalog) explain(way int, r *Reading) string {
	var reasons, words []string
	if score, sentence := r.score(way); score > 0 {
		stems := text.Stemmer{}
		for _, word := range text.Keywords(r.sentences[sentence]) {
			if terms := stems.Terms(word); len(terms) > 0 && c.index.weight(terms[0], way) >= score/8 {
				words = append(words, word)
			}
		}
	}
	if len(words) > 0 {
		reasons = append(reasons, "by the words "+plain.List(words, 6))
	}
	if r.vectors != nil {
		reasons = append(reasons, fmt.Sprintf("%.2f by the model", r.vectors[way]))
	}
	return cmp.Or(strings.Join(reasons, "; "), "by several weak words")
}

var stopRequest = plain.Pattern(`(?i)^\W*(?:(?:ok|okay|no|please|just)\W+)*(?:stop|cancel|abort|enough|never ?mind|(?:forget|drop|skip) (?:it|that|this))(?:\W+(?:it|that|this|now|please))*\s*(?:[.,;!—-]|$)` +
	`|\b(?:stop|drop|skip|cancel|end|quit|exit|abandon|forget|enough|no more|no|without|do(?:n['’]?t| not) (?:use|need|want))\b[\w ]{0,16}\b(?:strateg(?:y|ies)(?:\s*[.,;!]|$| and| now| please)|stages\b|tree.of.thoughts?|trilemma|self.consistency|step.back|react loop)` +
	`|\bjust (?:answer|tell me|do it|give me|pick|decide)\b`)

// negatedStop is a word of stopRequest's that the user says not to act on.
var negatedStop = plain.Pattern(`(?i)\b(?:(?:do|should|must)(?:n['’]?t| not)|(?:let['’]?s|try|rather|better|please|and|but) not|never|not to|no need to|rather than|instead of)` +
	`(?:\s+(?:want|need|you|us|to|ever|simply))*(?:\s+(?:just|stop|drop|skip|cancel|end|quit|exit|abandon|forget|or))+\b`)

// AsksToStop reports whether the user wants no more of a strategy.
func (r *Reading) AsksToStop() bool {
	return stopRequest().MatchString(negatedStop().ReplaceAllString(r.masked.text, "keep:"))
}
