package guide

import (
	"errors"

	"github.com/git-know/git-know/internal/deliver"
	"github.com/git-know/git-know/internal/ways"
)

// GiveForPrompt gives the next stage of the strategy under way, and then the ways of a prompt.
func (g *Guide) GiveForPrompt(prompt *ways.Reading) error {
	matches := g.catalog.ForPrompt(g.Reader(), prompt)
	err := g.continueStrategy(prompt)
	return errors.Join(err, g.Give(matches))
}

// continueStrategy gives the next stage, unless the user's prompt ends the strategy.
func (g *Guide) continueStrategy(prompt *ways.Reading) error {
	current := g.delivery.Strategy
	w := g.catalog.Way(current.ID)
	if w == nil || w.Off != "" || current.Stage >= w.Stages {
		g.delivery.Strategy = deliver.Strategy{}
		return nil
	}
	g.noStrategy = true
	if prompt.Overrules(w) {
		g.delivery.Strategy = deliver.Strategy{}
		g.delivery.Add(label(w.ID) + "The user has ended this strategy. Leave its stages, and do as they ask.")
		return nil
	}
	return g.stage(ways.Match{Way: w, Lane: ways.ByKeyword}, ways.Staged, current.Stage+1)
}

func (g *Guide) beginStrategy(m ways.Match) error {
	if g.noStrategy || g.delivery.Strategy.ID != "" {
		g.note(m, ways.Busy)
		return nil
	}
	return g.stage(m, ways.Fired, 1)
}

func (g *Guide) stage(m ways.Match, outcome ways.Outcome, n int) error {
	text, err := m.Stage(n)
	if err != nil || !g.deliver(m, outcome, text, 0) {
		return err
	}
	g.delivery.Strategy = deliver.Strategy{ID: m.ID, Stage: n}
	if n == m.Stages {
		g.delivery.Strategy = deliver.Strategy{}
	}
	return nil
}
