package deliver

import (
	"slices"

	"github.com/git-know/git-know/internal/ways"
)

// A strategy is the way with stages that an agent is going through.
type strategy struct {
	ID    string `json:"id"`
	Stage int    `json:"stage"` // the last that it was given
}

// Turn gives the next stage of the strategy under way, unless the user's prompt
// ends it. It comes before [Delivery.Ways] for that prompt's matches.
func (d *Delivery) Turn(prompt *ways.Reading, matches []ways.Match) error {
	current := d.ledger.Strategy
	w := d.catalog.Way(current.ID)
	if w == nil || w.Off != "" || current.Stage >= w.Stages {
		d.ledger.Strategy, d.dirty = strategy{}, d.dirty || current.ID != ""
		d.noStrategy = slices.ContainsFunc(matches, func(m ways.Match) bool { return m.Stages > 0 }) && prompt.AsksToStop()
		return nil
	}
	d.noStrategy = true
	if prompt.AsksToStop() {
		d.ledger.Strategy, d.dirty = strategy{}, true
		d.Add(label(w.ID) + "The user has ended this strategy. Leave its stages, and do as they ask.")
		return nil
	}
	return d.stage(ways.Match{Way: w, Lane: ways.ByKeyword}, ways.Staged, current.Stage+1)
}

func (d *Delivery) begin(m ways.Match) error {
	if d.noStrategy || d.ledger.Strategy.ID != "" {
		d.note(m, ways.Busy)
		return nil
	}
	return d.stage(m, ways.Fired, 1)
}

func (d *Delivery) stage(m ways.Match, outcome ways.Outcome, n int) error {
	text, err := m.Stage(n)
	if err == nil && d.give(m, outcome, text, 0) {
		if d.ledger.Strategy = (strategy{m.ID, n}); n == m.Stages {
			d.ledger.Strategy = strategy{}
		}
	}
	return err
}
