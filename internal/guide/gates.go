package guide

import (
	"context"
	"errors"

	"github.com/git-know/git-know/internal/deliver"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/ways"
)

// GiveForCall gives the ways of a call that is about to run, and turns it back if it is the first to match a gate.
func (g *Guide) GiveForCall(ctx context.Context, matches []ways.Match, call string) (err error) {
	for _, m := range matches {
		if m.Gates() {
			err = errors.Join(err, g.gate(ctx, m, call))
		}
	}
	return errors.Join(err, g.Give(matches))
}

func (g *Guide) gate(ctx context.Context, m ways.Match, call string) error {
	d := g.delivery
	last := d.Given[gateKey+m.ID]
	switch {
	case last.Awaited && g.askedTogether(ctx, last.Call, call):
		// This is no retry: the model has yet to read the way.
		if d.Add(label(m.ID) + "Its text is in the result of the first call that it stopped.") {
			d.Refuses = true
		}
	case last.Awaited:
		d.Given[gateKey+m.ID] = deliver.Entry{At: g.position().Tokens}
	case g.due(gateKey, m.Way):
		given, err := g.fire(m, ways.Gated, 0)
		if !given {
			return err
		}
		d.Given[gateKey+m.ID] = deliver.Entry{Awaited: true, Call: call}
		d.Refuses = true
	}
	return nil
}

func (g *Guide) askedTogether(ctx context.Context, first, second string) bool {
	return first != "" && second != "" && first != second && g.journal.SameReply(ctx, first, second)
}

// check gives a reminder, and its way if the agent has not seen that.
func (g *Guide) check(m ways.Match) error {
	const anchorAfter = 5 // epochs
	d := g.delivery
	epochs, seen := g.age(m.ID)
	last := d.Given[checkKey+m.ID]
	if !m.Reminds(last.Times, epochs, seen) {
		return nil
	}
	text, err := m.Reminder(!seen || epochs >= anchorAfter)
	if err != nil || text == "" {
		return err
	}
	text = "[check " + plain.Line(m.ID) + "]\n" + text
	if way := g.catalog.Way(m.ID); way != nil && way.Stages == 0 && !seen {
		// Both or neither.
		if given, err := g.fire(ways.Match{Way: way, Lane: ways.ByCheck}, ways.Fired, d.Cost(text)); !given {
			return err
		}
	}
	if d.Add(text) {
		d.Given[checkKey+m.ID] = deliver.Entry{Times: last.Times + 1}
		g.note(m, ways.Checked).Tokens = tokens(text)
	}
	return nil
}
