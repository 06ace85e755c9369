package recall

import (
	"iter"
	"math"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
)

// A record's score is BM25 for its best passage, and then what speaks for that
// passage: the question's other words in the same record, turn and session.
const (
	longerWeight  = 0.4  // of a word that only starts as the question's does
	recordWeight  = 0.15 // of a word that is elsewhere in the record
	turnWeight    = 0.2  // of the score of the other side of a turn: the request, or the reply
	sessionWeight = 0.5
)

// weightOf says how likely a passage is to be what someone is looking for, by who said it.
func weightOf(voice index.Voice) float32 {
	switch voice {
	case index.Stated: // these two are what was worth keeping, and need no session to speak for them
		return 3
	case index.Compiled:
		return 2
	case index.UserSaid, index.EchoOfMessage: // a person's words are few, and the reply repeats them
		return 1.4
	case index.Concluded:
		return 1.2
	case index.Pasted, index.Reported, index.Summary: // these mention everything
		return 0.8
	case index.Read:
		return 0.5
	}
	return 1
}

// A ranking scores the records that have some of a question's terms.
type ranking struct {
	terms    terms
	kinds    kindSet
	rows     map[index.Row]bool // the only ones that may match; nil for any
	authors  map[uint32]bool    // likewise
	allWords bool

	sessions  map[uint64]*sessionEvidence
	weighed   []weighed // the rarest first
	shortlist shortlist

	// These are for one block at a time.
	records [index.BlockRows]listedRecord
	matches []passageMatch
}

// A kindSet has a bit for each kind's code.
type kindSet uint64

func kindSetOf(kinds ...gitstore.Kind) (set kindSet) {
	for _, kind := range kinds {
		set |= 1 << index.KindCode(kind)
	}
	return set
}

func (s kindSet) has(code byte) bool { return s&(1<<code) != 0 }

type listedRecord struct {
	index.Listed // with no passages if it may not match
	// These are set by its first match.
	matched bool
	first   int // the place in matches of its first passage
	session *sessionEvidence
}

// A weighed term knows what a match of it is worth.
type weighed struct {
	place         int // among the question's terms
	postings      int
	exact, longer float32
	// In a large history, a very common word only adds to the records that a rarer one has found.
	onlyAdds bool
}

type passageMatch struct {
	terms termSet
	score float32
	voice index.Voice
}

// rank returns the candidates among some blocks, the best first.
func (k *ranking) rank(blocks []*index.Block) iter.Seq[candidate] {
	passages, ofAuthors := k.countPassages(blocks)
	k.weighTerms(blocks, passages, ofAuthors)
	for _, b := range blocks {
		k.list(b)
		for _, t := range k.weighed {
			k.addMatches(t, b.Exact[t.place], t.exact, 1)
			k.addMatches(t, b.Longer[t.place], t.longer, longerWeight)
		}
		k.addCandidates(b)
	}
	k.joinTurns()
	k.scoreSessions()
	for i, c := range k.shortlist.candidates {
		if c.session != nil {
			k.shortlist.candidates[i].score += sessionWeight * c.session.score
		}
	}
	return k.shortlist.candidates.bestFirst
}

// rarity is BM25's weight for a term that some of many texts have.
func rarity(some, many int) float32 {
	return float32(math.Log(1 + (float64(max(many-some, 0))+0.5)/(float64(some)+0.5)))
}

func (k *ranking) weighTerms(blocks []*index.Block, passages, ofAuthors int) {
	for i, t := range k.terms {
		var exact, longer int
		for _, b := range blocks {
			exact += b.Exact[i].Len()
			longer += b.Longer[i].Len()
		}
		k.weighed = append(k.weighed, weighed{
			place: i, postings: exact + longer,
			exact: t.weight * rarity(exact, passages), longer: t.weight * rarity(exact+longer, passages),
		})
	}
	slices.SortStableFunc(k.weighed, func(a, b weighed) int { return a.postings - b.postings })

	const veryCommon, enough = 5000, 2000 // postings
	searchesHistory := k.rows == nil && k.kinds.has(index.KindCode(gitstore.Turn))
	rarer := 0 // about as many of the rarer terms' postings may match
	for i, t := range k.weighed {
		k.weighed[i].onlyAdds = searchesHistory && t.postings > veryCommon && rarer > enough
		rarer += t.postings * ofAuthors / max(passages, 1)
	}
}

func (k *ranking) wantsAuthor(r index.Listed) bool { return k.authors == nil || k.authors[r.Author] }

// list notes which of a block's records may match.
func (k *ranking) list(b *index.Block) {
	clear(k.records[:])
	k.matches = k.matches[:0]
	for r := range b.Records() {
		if k.kinds.has(r.Kind) && k.wantsAuthor(r) && (k.rows == nil || k.rows[b.First+index.Row(r.Record)]) {
			k.records[r.Record%index.BlockRows].Listed = r
		}
	}
}

func (k *ranking) addMatches(t weighed, postings index.Postings, worth, share float32) {
	findings := kindSetOf(gitstore.Decision, gitstore.Rejection, gitstore.Lesson)
	for i := range postings.Len() {
		p := postings.At(i)
		r := &k.records[p.Record%index.BlockRows]
		if p.Place >= r.Passages || (t.onlyAdds && !r.matched && p.Voice != index.Stated) {
			continue
		}
		if !r.matched {
			k.makeRoomFor(r)
		}
		m := &k.matches[r.first+p.Place]
		isSecondHit := r.session.holdsSourceOf(p.Voice) || (p.Voice == index.EchoOfFinding && k.kinds&findings != 0)
		if isSecondHit || m.terms&(1<<t.place) != 0 {
			continue
		}
		m.terms |= 1 << t.place
		m.score += worth * share * p.Strength
		m.voice = p.Voice
		if r.session != nil && !t.onlyAdds {
			r.session.add(t.place, share*p.Strength*weightOf(p.Voice))
		}
	}
}

func (k *ranking) makeRoomFor(r *listedRecord) {
	r.matched = true
	r.session = k.sessions[r.Session]
	r.first = len(k.matches)
	k.matches = append(k.matches, make([]passageMatch, r.Passages)...)
}

func (k *ranking) addCandidates(b *index.Block) {
	history := kindSetOf(gitstore.Message, gitstore.Turn, gitstore.LogEntry)
	for i := range k.records {
		r := &k.records[i]
		if !r.matched {
			continue
		}
		c, found := k.candidateOf(k.matches[r.first:][:r.Passages])
		hasAll := k.terms.allIn(found)
		if found == 0 || (k.allWords && !hasAll) {
			continue
		}
		rambles := history.has(r.Kind) && r.Passages > index.ShortRecord // an hour's work has any few words somewhere
		if hasAll && !rambles {
			c.tier = max(c.tier, allWords)
		}
		c.row = b.First + index.Row(r.Record)
		c.time = r.Time
		c.session = r.session
		c.kind = r.Kind
		k.shortlist.add(c)
	}
}

// candidateOf scores a record by its passages, and returns the terms that any of them has.
func (k *ranking) candidateOf(passages []passageMatch) (c candidate, found termSet) {
	var words, deeds leaders
	for place, m := range passages {
		if m.terms == 0 {
			continue
		}
		found |= m.terms
		if p := (scored{int32(place), m.score * weightOf(m.voice), k.tierOf(m)}); m.voice.IsDeed() {
			deeds.add(p)
		} else {
			words.add(p)
		}
	}
	leading := words
	counterpart := deeds.first
	if deeds.first.isBetterThan(words.first) {
		leading = deeds
		counterpart = words.first
	}
	best := leading.first
	return candidate{
		score: best.score + k.worthElsewhere(found&^passages[best.place].terms, len(passages)),
		tier:  best.tier, stated: passages[best.place].voice == index.Stated,
		best: best.place, second: leading.second.placeIfNear(best), counterpart: counterpart.placeIfNear(best),
	}, found
}

// worthElsewhere is what some terms add that are not in a record's best passage. The longer the record, the likelier that is chance.
func (k *ranking) worthElsewhere(terms termSet, passages int) (sum float32) {
	if terms == 0 {
		return 0
	}
	for _, t := range k.weighed {
		if terms&(1<<t.place) != 0 {
			sum += t.longer
		}
	}
	return sum * recordWeight * min(1, float32(math.Sqrt(index.ShortRecord/float64(passages))))
}

func (k *ranking) tierOf(m passageMatch) tier {
	switch {
	case !k.terms.allIn(m.terms):
		return someWords
	case m.voice == index.Stated:
		return statedWithAllWords
	}
	return allWords
}
