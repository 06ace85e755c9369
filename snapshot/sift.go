package snapshot

import (
	"context"
	"slices"

	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/session"
)

// Weighing a message takes up to a millisecond, and a long session has thousands, of which a briefing quotes a dozen.
const (
	mostOrders  = 30 // more never fit
	mostLasting = 10 // of the older messages that are no orders
)

// Shorten spares the hooks of a long session the reading of all that it has done. It takes
// a snapshot if the spool is long, and chooses which older messages a briefing goes on reading.
func (s Present) Shorten(ctx context.Context) error {
	if s.Journal.IsLong() {
		if _, err := s.take(ctx, longWork, noted{}); err != nil {
			return err
		}
	}
	return sift(ctx, s.Memory, s.Journal)
}

func sift(ctx context.Context, m *memory.Memory, j *session.Journal) error {
	stored, err := history.SiftedActivity(ctx, m, j.Agent)
	if err != nil {
		return err
	}
	events, err := j.Events()
	if err != nil {
		return err
	}
	messages := stored.Fold(events).Said
	older := len(stored.Said) - session.Unsifted
	if older <= 0 {
		return nil
	}
	sifting := session.Sifting{Through: messages[older-1].Time}
	for _, i := range lastingAmong(messages, older) {
		sifting.Lasting = append(sifting.Lasting, messages[i].ID)
	}
	return j.KeepSifting(sifting)
}

// lastingAmong returns the indexes of those of the first messages that a briefing may still need.
func lastingAmong(messages []session.Said, first int) (needed []int) {
	w := writer{observation: observation{activity: session.Activity{Said: messages}}}
	needed = w.openings()
	orders, others := 0, 0
	for _, q := range w.quotes() {
		switch {
		case q.index >= first:
			continue
		case q.weight == keptBySummariser:
		case q.weight >= standing && orders < mostOrders:
			orders++
		case q.weight < standing && others < mostLasting:
			others++
		default:
			continue
		}
		needed = append(needed, q.index)
	}
	for _, i := range slices.Clone(needed) {
		for _, later := range w.withdrawals().of(i) {
			needed = append(needed, later.index)
		}
	}
	if plan := lastApproval(messages); plan >= 0 {
		needed = append(needed, plan)
	}
	if requests := requestsIn(messages); len(requests) > 0 {
		needed = append(needed, requests[len(requests)-1])
	}
	slices.Sort(needed)
	return slices.DeleteFunc(slices.Compact(needed), func(i int) bool { return i >= first })
}
