package recall

import (
	"container/heap"
	"iter"
	"math"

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
	crowding      = 0.85 // what is left of a score, for each hit that its session has had
	maxCrowding   = 6
)

// weightOf says how likely a passage is to be what someone is looking for, by who said it.
func weightOf(voice index.Voice) float32 {
	switch voice {
	case index.Stated: // these two are what was worth keeping, and need no session to speak for them
		return 3
	case index.Compiled:
		return 2
	case index.UserSaid, index.Concluded, index.EchoOfMessage:
		return 1.2
	case index.Pasted, index.Reported, index.Summary: // these mention everything
		return 0.8
	case index.Read:
		return 0.5
	}
	return 1
}

// A tier orders hits before their scores do.
type tier uint8

const (
	someWords tier = iota
	allWords
	statedWithAllWords
)

// A candidate is a record with a match.
type candidate struct {
	row     index.Row
	session *sessionEvidence
	time    uint32
	score   float32
	// These are places of passages. The last two are -1 unless they are nearly as good as the best.
	best        int32
	second      int32
	counterpart int32 // the best deed if the best passage is of words, and the reverse
	tier        tier
	crowded     uint8 // how many of its session's hits the score allows for
	kind        byte
	stated      bool
}

// sessionEvidence is what one session has of a question.
type sessionEvidence struct {
	passages    int
	hasMessages bool
	hasTurns    bool
	matches     []float32 // for each term, its summed strength
	score       float32
	hits        uint8 // so far
}

// A ranking scores the records that have some of a question's terms.
type ranking struct {
	terms    terms
	kinds    kindSet
	rows     map[index.Row]bool // the only ones that may match; nil for any
	allWords bool

	sessions   map[uint64]*sessionEvidence
	exact      []float32 // for each term, what a match is worth
	longer     []float32
	candidates candidates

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
	first    int // the place in matches of its first passage
	passages int // 0 if it may not match
	session  *sessionEvidence
	matched  bool
}

type passageMatch struct {
	terms termSet
	score float32
	voice index.Voice
}

// rank returns the candidates among some blocks, the best first.
func (k *ranking) rank(blocks []*index.Block) iter.Seq[candidate] {
	k.weighTerms(blocks, k.countPassages(blocks))
	for _, b := range blocks {
		k.list(b)
		for i := range k.terms {
			k.addMatches(i, b.Exact[i], k.exact[i], 1)
			k.addMatches(i, b.Longer[i], k.longer[i], longerWeight)
		}
		k.addCandidates(b)
	}
	k.joinTurns()
	k.scoreSessions()
	for i, c := range k.candidates {
		if c.session != nil {
			k.candidates[i].score += sessionWeight * c.session.score
		}
	}
	return k.candidates.bestFirst
}

// countPassages returns how many there are in all, and notes what each session has.
func (k *ranking) countPassages(blocks []*index.Block) (total int) {
	message := index.KindCode(gitstore.Message)
	turn := index.KindCode(gitstore.Turn)
	k.sessions = map[uint64]*sessionEvidence{}
	for _, b := range blocks {
		for r := range b.Records() {
			total += r.Passages
			if r.Session == 0 || !k.kinds.has(r.Kind) {
				continue
			}
			s := k.sessions[r.Session]
			if s == nil {
				s = &sessionEvidence{matches: make([]float32, len(k.terms))}
				k.sessions[r.Session] = s
			}
			s.passages += r.Passages
			s.hasMessages = s.hasMessages || r.Kind == message
			s.hasTurns = s.hasTurns || r.Kind == turn
		}
	}
	return total
}

// rarity is BM25's weight for a term that some of many texts have.
func rarity(some, many int) float32 {
	return float32(math.Log(1 + (float64(max(many-some, 0))+0.5)/(float64(some)+0.5)))
}

func (k *ranking) weighTerms(blocks []*index.Block, passages int) {
	for i, t := range k.terms {
		var exact, longer int
		for _, b := range blocks {
			exact += b.Exact[i].Len()
			longer += b.Longer[i].Len()
		}
		k.exact = append(k.exact, t.weight*rarity(exact, passages))
		k.longer = append(k.longer, t.weight*rarity(exact+longer, passages))
	}
}

// list makes room for the passages of a block's records that may match.
func (k *ranking) list(b *index.Block) {
	clear(k.records[:])
	passages := 0
	for r := range b.Records() {
		if k.kinds.has(r.Kind) && (k.rows == nil || k.rows[b.First+index.Row(r.Record)]) {
			k.records[r.Record] = listedRecord{first: passages, passages: r.Passages, session: k.sessions[r.Session]}
			passages += r.Passages
		}
	}
	k.matches = append(k.matches[:0], make([]passageMatch, passages)...)
}

func (k *ranking) addMatches(term int, postings index.Postings, worth, share float32) {
	findings := kindSetOf(gitstore.Decision, gitstore.Rejection, gitstore.Lesson)
	for i := range postings.Len() {
		p := postings.At(i)
		r := &k.records[p.Record%index.BlockRows]
		isSecondHit := r.session.holdsSourceOf(p.Voice) || (p.Voice == index.EchoOfFinding && k.kinds&findings != 0)
		if p.Place >= r.passages || isSecondHit {
			continue
		}
		m := &k.matches[r.first+p.Place]
		if m.terms&(1<<term) != 0 {
			continue
		}
		r.matched = true
		m.terms |= 1 << term
		m.score += worth * share * p.Strength
		m.voice = p.Voice
		if r.session != nil {
			r.session.matches[term] += share * p.Strength * weightOf(p.Voice)
		}
	}
}

// holdsSourceOf reports whether a line of a daily log repeats what is found as itself. A session expires as a whole.
func (s *sessionEvidence) holdsSourceOf(voice index.Voice) bool {
	switch voice {
	case index.EchoOfMessage:
		return s != nil && s.hasMessages
	case index.EchoOfTurn:
		return s != nil && s.hasTurns
	}
	return false
}

func (k *ranking) addCandidates(b *index.Block) {
	history := kindSetOf(gitstore.Message, gitstore.Turn, gitstore.LogEntry)
	for listed := range b.Records() {
		r := k.records[listed.Record]
		if !r.matched {
			continue
		}
		c, found := k.candidateOf(k.matches[r.first:][:r.passages])
		hasAll := k.terms.allIn(found)
		if k.allWords && !hasAll {
			continue
		}
		rambles := history.has(listed.Kind) && listed.Passages > index.ShortRecord // an hour's work has any few words somewhere
		if hasAll && !rambles {
			c.tier = max(c.tier, allWords)
		}
		c.row = b.First + index.Row(listed.Record)
		c.time = listed.Time
		c.session = r.session
		c.kind = listed.Kind
		k.candidates = append(k.candidates, c)
	}
}

// A scored passage is one of a record's.
type scored struct {
	place int32
	score float32
	tier  tier
}

func (p scored) isBetterThan(other scored) bool {
	return p.tier > other.tier || (p.tier == other.tier && p.score > other.score)
}

// leaders are the two best of some passages.
type leaders struct{ first, second scored }

func (l *leaders) add(p scored) {
	if p.isBetterThan(l.first) {
		l.second = l.first
		l.first = p
	} else if p.isBetterThan(l.second) {
		l.second = p
	}
}

// placeIfNear returns the place of a passage that is nearly as good as the best, and otherwise -1.
func (p scored) placeIfNear(best scored) int32 {
	if p.score == 0 || p.score < best.score/2 {
		return -1
	}
	return p.place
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
	for i, worth := range k.longer {
		if terms&(1<<i) != 0 {
			sum += worth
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

// joinTurns lets a request and its reply speak for each other. They bear the same time.
func (k *ranking) joinTurns() {
	type start struct {
		session *sessionEvidence
		time    uint32
	}
	message := index.KindCode(gitstore.Message)
	turn := index.KindCode(gitstore.Turn)
	requests := map[start]*candidate{}
	for i, c := range k.candidates {
		if c.kind == message && c.session != nil {
			requests[start{c.session, c.time}] = &k.candidates[i]
		}
	}
	for i, reply := range k.candidates {
		if reply.kind != turn {
			continue
		}
		if request := requests[start{reply.session, reply.time}]; request != nil {
			k.candidates[i].score += turnWeight * request.score
			request.score += turnWeight * reply.score
			delete(requests, start{reply.session, reply.time})
		}
	}
}

// scoreSessions is BM25 again, with each session as one text.
func (k *ranking) scoreSessions() {
	const lengthEffect = 0.75
	passages := 0
	sessionsWith := make([]int, len(k.terms))
	for _, s := range k.sessions {
		passages += s.passages
		for i, strength := range s.matches {
			if strength > 0 {
				sessionsWith[i]++
			}
		}
	}
	worth := make([]float32, len(k.terms))
	for i, t := range k.terms {
		worth[i] = t.weight * rarity(sessionsWith[i], len(k.sessions))
	}
	for _, s := range k.sessions {
		relative := float32(s.passages*len(k.sessions)) / float32(max(passages, 1))
		halfway := 0.6 * (1 - lengthEffect + lengthEffect*relative) // what one or two matches give
		for i, strength := range s.matches {
			s.score += worth[i] * strength / (strength + halfway)
		}
	}
}

func (c *candidate) isBetterThan(other *candidate) bool {
	switch {
	case c.tier != other.tier:
		return c.tier > other.tier
	case c.score != other.score:
		return c.score > other.score
	case c.time != other.time:
		return c.time > other.time
	}
	return c.row > other.row
}

// candidates are a heap, since few of them are ever wanted.
type candidates []candidate

func (cs candidates) Len() int           { return len(cs) }
func (cs candidates) Less(i, j int) bool { return cs[i].isBetterThan(&cs[j]) }
func (cs candidates) Swap(i, j int)      { cs[i], cs[j] = cs[j], cs[i] }
func (cs *candidates) Push(c any)        { *cs = append(*cs, c.(candidate)) }

func (cs *candidates) Pop() any {
	last := (*cs)[len(*cs)-1]
	*cs = (*cs)[:len(*cs)-1]
	return last
}

// bestFirst takes the candidates in order. Each hit lowers the rest of its session, so that one session cannot fill the list.
func (cs *candidates) bestFirst(yield func(candidate) bool) {
	heap.Init(cs)
	for cs.Len() > 0 {
		top := &(*cs)[0]
		crowds := top.session != nil && !top.stated
		if crowds && top.crowded < top.session.hits {
			top.score *= crowding
			top.crowded++
			heap.Fix(cs, 0)
			continue
		}
		if crowds {
			top.session.hits = min(top.session.hits+1, maxCrowding)
		}
		if !yield(heap.Pop(cs).(candidate)) {
			return
		}
	}
}
