package guide

import (
	"slices"

	"github.com/git-know/git-know/internal/ways"
)

// Under some clients only a refusal reaches the model before a call. The other ways wait for the
// call's result. The ledger names them, so that the hook after most calls need not load any.

// Postpone notes the standing ways and the matches that may be due, except the gates. It returns the other matches.
func (g *Guide) Postpone(matches []ways.Match) (rest []ways.Match) {
	for _, m := range g.standing(g.Reader(), true) {
		if g.Due(m.Way) {
			g.postpone(m)
		}
	}
	for _, m := range matches {
		if !m.Gates() && (m.IsCheck || g.Due(m.Way)) {
			g.postpone(m)
		} else {
			rest = append(rest, m)
		}
	}
	return rest
}

func (g *Guide) postpone(m ways.Match) {
	if !slices.Contains(g.delivery.Postponed, m.ID) {
		g.delivery.Postponed = append(g.delivery.Postponed, m.ID)
	}
}

// GivePostponed gives those of a call's matches, and of the standing ways, that were postponed. The rest wait for their own call.
func (g *Guide) GivePostponed(matches []ways.Match) error {
	d := g.delivery
	var waiting []ways.Match
	for _, m := range slices.Concat(matches, g.standing(g.Reader(), true)) {
		if slices.Contains(d.Postponed, m.ID) {
			waiting = append(waiting, m)
		}
	}
	for _, m := range waiting {
		d.Postponed = slices.DeleteFunc(d.Postponed, func(id string) bool { return id == m.ID })
	}
	return g.Give(waiting)
}
