package recall

import (
	"container/heap"
	"math"
	"sort"

	"github.com/git-know/git-know/internal/index"
)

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
	const (
		crowding    = 0.85 // what is left of a score, for each hit that its session has had
		maxCrowding = 6
	)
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

// A shortlist keeps the candidates that are best by their own words. Their turns and sessions then reorder only those.
type shortlist struct {
	candidates candidates
	size       int
	bar        candidate // what is no better than this is off the list
}

// shortlistFor returns the size for a number of hits, or for 0 all of them.
func shortlistFor(hits int) int {
	const spare = 500
	if hits == 0 || hits > math.MaxInt32/4 {
		return math.MaxInt32 / 2
	}
	return spare + 2*hits
}

func (l *shortlist) add(c candidate) {
	if !c.isBetterThan(&l.bar) {
		return
	}
	l.candidates = append(l.candidates, c)
	if len(l.candidates) < 2*l.size {
		return
	}
	sort.Sort(l.candidates)
	l.bar = l.candidates[l.size]
	l.candidates = l.candidates[:l.size]
}
