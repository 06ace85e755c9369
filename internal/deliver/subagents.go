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
// returns a function that hands it to the subagent's own. Without the id of the
// call, the oldest dispatch of the type is taken.
func (d *Delivery) Claim(call, agentType string) (assign func(*Delivery)) {
	waiting := d.ledger.Dispatches
	at := slices.IndexFunc(waiting, func(w dispatch) bool { return call != "" && w.Call == call })
	for _, fits := range []func(dispatch) bool{
		func(w dispatch) bool { return w.Type == agentType },
		func(w dispatch) bool { return w.Type == "" || w.Teammate || agentType == "" },
	} {
		if at < 0 && call == "" {
			at = slices.IndexFunc(waiting, func(w dispatch) bool { return time.Since(w.Time) < dispatchLife && fits(w) })
		}
	}
	if at < 0 {
		return func(*Delivery) {}
	}
	claimed := waiting[at]
	d.ledger.Dispatches, d.dirty = slices.Delete(waiting, at, at+1), true
	return func(sub *Delivery) { sub.ledger.Assignment, sub.dirty = claimed, true }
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
