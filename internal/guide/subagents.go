package guide

import (
	"slices"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/deliver"
	"github.com/git-know/git-know/internal/ways"
)

// A call that was refused starts no subagent, so its dispatch has to expire.
const (
	dispatchLife  = 10 * time.Minute
	maxDispatches = 64
)

// Dispatch keeps the matches of a call's assignment in the main agent's ledger, until its subagent starts.
func Dispatch(main *deliver.Ledger, call agent.Call, matches []ways.Match) {
	next := deliver.Dispatch{Call: call.ID, Type: call.Assignment.Type, Teammate: call.Assignment.Teammate, Time: time.Now()}
	for _, m := range matches {
		if m.Missed == "" && m.State == "" {
			next.Ways = append(next.Ways, m.ID)
		}
	}
	newest := main.Dispatches[max(0, len(main.Dispatches)-maxDispatches):]
	main.Dispatches = append(newest, next)
}

// Claim takes a starting subagent's dispatch from the main agent's ledger. The
// client does not yet say which call started it, so this is the oldest of its type.
func Claim(main *deliver.Ledger, subType string) deliver.Dispatch {
	oldest := func(fits func(deliver.Dispatch) bool) int {
		return slices.IndexFunc(main.Dispatches, func(d deliver.Dispatch) bool {
			return !d.Claimed && time.Since(d.Time) < dispatchLife && fits(d)
		})
	}
	at := oldest(func(d deliver.Dispatch) bool { return d.Type == subType })
	if at < 0 {
		at = oldest(func(d deliver.Dispatch) bool { return d.Type == "" || d.Teammate || subType == "" })
	}
	if at < 0 {
		return deliver.Dispatch{}
	}
	main.Dispatches[at].Claimed = true
	return main.Dispatches[at]
}

// confirmAssignment corrects the guess that Claim made, once the client has said.
func (g *Guide) confirmAssignment() {
	d := g.delivery
	if len(d.Candidates) == 0 {
		return
	}
	call := g.journal.StartedBy()
	if call == "" {
		return
	}
	if at := slices.IndexFunc(d.Candidates, func(c deliver.Dispatch) bool { return c.Call == call }); at >= 0 {
		d.Assignment = d.Candidates[at]
	}
	d.Candidates = nil
}

// assigned returns the ways that a subagent starts each window with.
func (g *Guide) assigned() (matches []ways.Match) {
	for _, id := range g.delivery.Assignment.Ways {
		if w := g.catalog.Way(id); w != nil && w.Off == "" && g.catalog.Subagents && !g.seen(id) {
			matches = append(matches, ways.Match{Way: w, Lane: ways.ByDispatch})
		}
	}
	return matches
}
