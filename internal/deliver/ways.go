package deliver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/ways"
)

// The ledger's keys, before a way's id.
const (
	wayKey   = "way:"
	gateKey  = "gate:"
	checkKey = "check:"
)

// A position falls by this many tokens without a rewind, as when the client drops the model's thinking.
const wobble = 5000

const refusal = "This call was not run, so that you read this first. Then make it again, changed if need be; it will not be stopped twice."

// Consult makes a catalog the source of this delivery's ways.
func (d *Delivery) Consult(c *ways.Catalog) {
	d.catalog = c
	d.confirm()
	if none := !c.ActsAfterCalls(); none != d.ledger.NoneAfter {
		d.ledger.NoneAfter, d.dirty = none, true
	}
}

// MayActAfterCalls reports false if, when the ways were last loaded, none could fire after a tool call.
func (d *Delivery) MayActAfterCalls() bool { return !d.ledger.NoneAfter }

// Tick begins an epoch: a prompt, a command or an edit.
func (d *Delivery) Tick() { d.ledger.Epoch, d.dirty = d.ledger.Epoch+1, true }

// Usage returns how full the agent's context is.
func (d *Delivery) Usage() session.Usage {
	if d.usage == nil {
		usage := d.journal.Usage()
		if usage.Tokens == d.ledger.Stale {
			usage.Tokens = 0
		} else if d.ledger.Stale != 0 {
			d.ledger.Stale, d.dirty = 0, true
		}
		d.usage = &usage
	}
	return *d.usage
}

// Reader describes the agent to the matcher.
func (d *Delivery) Reader() ways.Reader {
	r := ways.Reader{Scope: ways.Agent, Seen: func(id string) bool { return d.Has(wayKey + id) }}
	switch {
	case d.journal.Agent.Sub == "":
	case !d.catalog.Subagents:
		r.Scope = 0
	case d.ledger.Assignment.Teammate:
		r.Scope = ways.Teammate
	default:
		r.Scope |= ways.Subagent
	}
	return r
}

// Environment describes the agent to a script.
func (d *Delivery) Environment() ways.Environment {
	env := ways.Environment{Session: d.journal.Agent.Session, Scope: "agent", Used: d.Usage().Tokens, Window: d.Usage().Window}
	if d.ledger.Assignment.Teammate {
		env.Scope = "teammate"
	} else if d.journal.Agent.Sub != "" {
		env.Scope = "subagent"
	}
	return env
}

// due reports whether what was given under a key has faded, or was never given.
func (d *Delivery) due(key string, w *ways.Way) bool {
	last, given := d.ledger.Given[key+w.ID]
	if !given {
		return true
	}
	now := d.Usage()
	rewound := now.Tokens > 0 && now.Tokens < last.At-wobble
	return rewound || now.Tokens-last.At > w.Wait(now.Window, d.ledger.Fires[w.ID], d.catalog.Backoff)
}

// Due reports whether a match of a way would be delivered now.
func (d *Delivery) Due(w *ways.Way) bool { return d.due(wayKey, w) }

func (d *Delivery) note(m ways.Match, outcome ways.Outcome) *ways.Event {
	d.events = append(d.events, ways.Event{Time: time.Now().UTC().Truncate(time.Second), Agent: d.journal.Agent.String(),
		Way: m.ID, Outcome: outcome, Lane: m.Lane, Epoch: d.ledger.Epoch})
	return &d.events[len(d.events)-1]
}

// Ways gives the agent the matches that are due, in order, as far as there is room.
func (d *Delivery) Ways(matches []ways.Match) (err error) {
	for _, m := range matches {
		switch {
		case m.Missed != "":
			d.note(m, ways.Outcome(m.Missed))
		case m.IsCheck:
			err = errors.Join(err, d.check(m))
		case m.Needs != "" && !d.Has(wayKey+m.Needs):
			d.note(m, ways.NoRoom)
		case !d.Due(m.Way):
			// A state that lasts is no new match, and nor is a second one in the same call.
			if m.Lane != ways.Lane(m.State) && !d.gave(m.ID) {
				d.note(m, ways.Held)
			}
		case m.Stages > 0 && d.journal.Agent.Sub == "": // a subagent has no turns, and gets all the stages at once
			err = errors.Join(err, d.begin(m))
		default:
			_, fireErr := d.fire(m, ways.Fired, 0)
			err = errors.Join(err, fireErr)
		}
	}
	return err
}

func label(id string) string { return "[way " + plain.Line(id) + "]\n" }

// gave reports whether this delivery holds a way.
func (d *Delivery) gave(id string) bool {
	return slices.ContainsFunc(d.parts, func(p part) bool { return p.label == label(id) })
}

// fire delivers a way's body if that leaves some room to spare.
func (d *Delivery) fire(m ways.Match, outcome ways.Outcome, spare int) (bool, error) {
	body, err := m.Body()
	if err != nil {
		return false, err
	}
	return d.give(m, outcome, body, spare), nil
}

func (d *Delivery) give(m ways.Match, outcome ways.Outcome, body string, spare int) bool {
	p := part{label: label(m.ID), body: body}
	price := cost(p.label + p.body + separator)
	if price+spare > capacity {
		p.body = fmt.Sprintf("# %s\nThis guidance applies now, and is too long to include. Read it with `git know ways show %s`.", m.Title, plain.Line(m.ID))
		price = cost(p.label + p.body + separator)
	} else if m.Macro != "" {
		p.macro, p.reserved = m.Way, min(macroReserve, capacity-price-spare)
	}
	if price+p.reserved+spare > d.room {
		d.note(m, ways.NoRoom)
		return false
	}
	d.parts, d.room = append(d.parts, p), d.room-price-p.reserved
	if outcome == ways.Fired && d.Has(wayKey+m.ID) {
		outcome = ways.Refired
	}
	e := d.note(m, outcome)
	e.Tokens, e.Tree = tokens(p.label+p.body), d.catalog.TreeOf(m.Way, d.age)
	if outcome != ways.Staged {
		if d.ledger.Fires == nil {
			d.ledger.Fires = map[string]int{}
		}
		d.ledger.Fires[m.ID]++
	}
	d.ledger.Given[wayKey+m.ID], d.dirty = gift{At: d.Usage().Tokens, Epoch: d.ledger.Epoch}, true
	return true
}

func tokens(text string) int { return (plain.Len(text) + 3) / 4 }

func (d *Delivery) age(id string) (epochs int, given bool) {
	last, given := d.ledger.Given[wayKey+id]
	return d.ledger.Epoch - last.Epoch, given
}

// Gates turns a call back if it is the first to match a gate. It comes before [Delivery.Ways].
func (d *Delivery) Gates(ctx context.Context, matches []ways.Match, call string) (err error) {
	for _, m := range matches {
		if !m.Gates() {
			continue
		}
		switch last := d.ledger.Given[gateKey+m.ID]; {
		case last.Awaited && last.Call != "" && call != "" && call != last.Call && d.journal.SameReply(ctx, last.Call, call):
			// This is no retry: the model has yet to read the way.
			d.refuses = d.Add(label(m.ID)+"Its text is in the result of the first call that it stopped.") || d.refuses
		case last.Awaited:
			d.ledger.Given[gateKey+m.ID], d.dirty = gift{At: d.Usage().Tokens}, true
		case d.due(gateKey, m.Way):
			given, fireErr := d.fire(m, ways.Gated, 0)
			if err = errors.Join(err, fireErr); given {
				d.ledger.Given[gateKey+m.ID], d.refuses = gift{Awaited: true, Call: call}, true
			}
		}
	}
	return err
}

// Refuses reports whether the text is the reason for turning a call back.
func (d *Delivery) Refuses() bool { return d.refuses }

// check gives a reminder, and its way if the agent has not seen that.
func (d *Delivery) check(m ways.Match) error {
	const anchorAfter = 5 // epochs
	epochs, seen := d.age(m.ID)
	last := d.ledger.Given[checkKey+m.ID]
	if !m.Reminds(last.Times, epochs, seen) {
		return nil
	}
	text, err := m.Reminder(!seen || epochs >= anchorAfter)
	if err != nil || text == "" {
		return err
	}
	text = "[check " + plain.Line(m.ID) + "]\n" + text
	if way := d.catalog.Way(m.ID); way != nil && way.Stages == 0 && !seen {
		// Both or neither.
		if given, err := d.fire(ways.Match{Way: way, Lane: ways.ByCheck}, ways.Fired, cost(text+separator)); !given {
			return err
		}
	}
	if d.Add(text) {
		d.ledger.Given[checkKey+m.ID], d.dirty = gift{Times: last.Times + 1}, true
		d.note(m, ways.Checked).Tokens = tokens(text)
	}
	return nil
}
