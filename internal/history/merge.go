package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/turn"
)

// This many steps may wait for the other account of them. Hooks and transcripts are never far apart.
const maxUnmatched = 60

// A merger joins the two accounts of a session's steps. The transcript has the
// order and all that the agent said, but it is written late, and may be missing.
type merger struct {
	heard    map[string][]int // the places in spooled of the steps that are still unmatched, by digest
	spooled  []session.Step
	progress turn.Progress
	last     time.Time // of the step before
}

func newMerger(spooled []session.Step, progress turn.Progress, last time.Time) *merger {
	m := &merger{heard: map[string][]int{}, progress: progress, last: last}
	for _, s := range spooled {
		digest := s.Digest()
		toldTwice := s.Report != "" && len(m.heard[digest]) > 0 // by the subagent's stop, and by the call's result
		if !toldTwice && !remove(&m.progress.OnlyRead, digest) {
			m.heard[digest] = append(m.heard[digest], len(m.spooled))
			m.spooled = append(m.spooled, s)
		}
	}
	return m
}

func remove(digests *[]string, digest string) bool {
	i := slices.Index(*digests, digest)
	if i >= 0 {
		*digests = slices.Delete(*digests, i, i+1)
	}
	return i >= 0
}

func push(digests *[]string, digest string) {
	*digests = append(*digests, digest)
	*digests = (*digests)[max(0, len(*digests)-maxUnmatched):]
}

// merge returns the steps to store, in order. Until the transcript's end it holds back those that only hooks have told of.
func (m *merger) merge(read []session.Step, atEnd bool) (merged []session.Step) {
	for _, s := range read {
		digest := s.Digest()
		switch places := m.heard[digest]; {
		case remove(&m.progress.OnlyHeard, digest):
		case len(places) > 0:
			merged = append(merged, combine(m.spooled[places[0]], s))
			m.spooled[places[0]] = session.Step{}
			m.heard[digest] = places[1:]
		default:
			merged = append(merged, s)
			if s.Said == "" || atEnd {
				push(&m.progress.OnlyRead, digest)
			}
		}
	}
	inOrder(merged, m.last)
	if atEnd {
		merged = append(merged, m.rest()...)
		slices.SortStableFunc(merged, func(a, b session.Step) int { return a.Time.Compare(b.Time) })
	}
	m.last = inOrder(merged, m.last)
	return merged
}

// rest returns the steps that only hooks have told of.
func (m *merger) rest() (steps []session.Step) {
	for _, s := range m.spooled {
		if !s.IsEmpty() {
			steps = append(steps, s)
			push(&m.progress.OnlyHeard, s.Digest())
		}
	}
	m.spooled = nil
	return steps
}

// combine takes the hook's time, which is also that of the user's message, and whatever either knows besides.
func combine(heard, read session.Step) session.Step {
	heard.Line = read.Line
	heard.Branch = cmp.Or(heard.Branch, read.Branch)
	if heard.Ran != nil && read.Ran != nil {
		heard.Ran.Commit = cmp.Or(heard.Ran.Commit, read.Ran.Commit)
		if heard.Ran.Outcome == "" && read.Ran.Outcome != "" { // the hook came before the exit status was written
			heard.Ran.Outcome, heard.Ran.Errors = read.Ran.Outcome, read.Ran.Errors
		}
	}
	return heard
}

// inOrder makes the times agree with the order, since records are ordered by time. It returns the last.
func inOrder(steps []session.Step, last time.Time) time.Time {
	for i := range steps {
		steps[i].Time = steps[i].Time.Truncate(time.Microsecond).UTC()
		if !steps[i].Time.After(last) {
			steps[i].Time = last.Add(time.Microsecond)
		}
		last = steps[i].Time
	}
	return last
}
