package recall

import (
	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
)

// This file is the part of a ranking that looks beyond one record.

// sessionEvidence is what one session has of a question.
type sessionEvidence struct {
	passages    int
	hasMessages bool
	hasTurns    bool
	matches     []float32 // for each term, its summed strength
	score       float32
	hits        uint8 // so far
}

func (s *sessionEvidence) add(term int, strength float32) {
	if term >= len(s.matches) {
		s.matches = append(s.matches, make([]float32, term+1-len(s.matches))...)
	}
	s.matches[term] += strength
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

// countPassages returns how many there are in all and by the wanted authors, and notes what each session has.
func (k *ranking) countPassages(blocks []*index.Block) (total, ofAuthors int) {
	message := index.KindCode(gitstore.Message)
	turn := index.KindCode(gitstore.Turn)
	k.sessions = map[uint64]*sessionEvidence{}
	for _, b := range blocks {
		for r := range b.Records() {
			total += r.Passages
			if k.wantsAuthor(r) {
				ofAuthors += r.Passages
			}
			if r.Session == 0 || !k.kinds.has(r.Kind) {
				continue
			}
			s := k.sessions[r.Session]
			if s == nil {
				s = new(sessionEvidence)
				k.sessions[r.Session] = s
			}
			s.passages += r.Passages
			s.hasMessages = s.hasMessages || r.Kind == message
			s.hasTurns = s.hasTurns || r.Kind == turn
		}
	}
	return total, ofAuthors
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
	for i, c := range k.shortlist.candidates {
		if c.kind == message && c.session != nil {
			requests[start{c.session, c.time}] = &k.shortlist.candidates[i]
		}
	}
	for i, reply := range k.shortlist.candidates {
		if reply.kind != turn {
			continue
		}
		if request := requests[start{reply.session, reply.time}]; request != nil {
			k.shortlist.candidates[i].score += turnWeight * request.score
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
