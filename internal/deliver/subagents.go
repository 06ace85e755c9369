package deliver

import (
	"slices"
	"time"

	"github.com/git-know/git-know/internal/ways"
)

// A dispatch is the ways that a subagent's assignment matched. SubagentStart
// does not carry the assignment, so they are kept from the call that made it.
type dispatch struct {
	Call     string    `json:"call,omitempty"`
	Type     string    `json:"type,omitempty"`
	Teammate bool      `json:"teammate,omitempty"`
	Ways     []string  `json:"ways,omitempty"`
	Time     time.Time `json:"time"`
	Claimed  bool      `json:"claimed,omitempty"`
}

// A call that was refused starts no subagent, so its dispatch has to expire.
const (
	dispatchLife  = 10 * time.Minute
	maxDispatches = 64
)

// Dispatch keeps the matches of an assignment until its subagent starts. D is the main agent's.
func (d *Delivery) Dispatch(call, agentType string, teammate bool, matches []ways.Match) {
	next := dispatch{Call: call, Type: agentType, Teammate: teammate, Time: time.Now()}
	for _, m := range matches {
		if m.Missed == "" && m.State == "" {
			next.Ways = append(next.Ways, m.ID)
		}
	}
	waiting := d.ledger.Dispatches
	d.ledger.Dispatches, d.dirty = append(waiting[max(0, len(waiting)-maxDispatches):], next), true
}

// DropDispatches is for when every call so far has either started its subagent or been refused.
func (d *Delivery) DropDispatches() {
	d.ledger.Dispatches, d.dirty = nil, d.dirty || len(d.ledger.Dispatches) > 0
}

// Claim takes a starting subagent's dispatch from the main agent's delivery, and
// returns a function that hands it to the subagent's own. The client does not
// yet say which call started it, so this is the oldest of its type.
func (d *Delivery) Claim(agentType string) (assign func(*Delivery)) {
	recent := d.ledger.Dispatches
	oldest := func(fits func(dispatch) bool) int {
		return slices.IndexFunc(recent, func(w dispatch) bool { return !w.Claimed && time.Since(w.Time) < dispatchLife && fits(w) })
	}
	at := oldest(func(w dispatch) bool { return w.Type == agentType })
	if at < 0 {
		at = oldest(func(w dispatch) bool { return w.Type == "" || w.Teammate || agentType == "" })
	}
	var claimed dispatch
	if at >= 0 {
		recent[at].Claimed, d.dirty = true, true
		claimed = recent[at]
	}
	return func(sub *Delivery) { sub.ledger.Assignment, sub.ledger.Candidates, sub.dirty = claimed, recent, true }
}

// confirm corrects the guess that Claim made, once the client has said.
func (d *Delivery) confirm() {
	if len(d.ledger.Candidates) == 0 {
		return
	}
	if call := d.journal.StartedBy(); call != "" {
		if at := slices.IndexFunc(d.ledger.Candidates, func(w dispatch) bool { return w.Call == call }); at >= 0 {
			d.ledger.Assignment = d.ledger.Candidates[at]
		}
		d.ledger.Candidates, d.dirty = nil, true
	}
}

// Assigned returns the ways that a subagent starts each window with.
func (d *Delivery) Assigned() (matches []ways.Match) {
	for _, id := range d.ledger.Assignment.Ways {
		if w := d.catalog.Way(id); w != nil && w.Off == "" && d.catalog.Subagents && !d.Has(wayKey+id) {
			matches = append(matches, ways.Match{Way: w, Lane: ways.ByDispatch})
		}
	}
	return matches
}
