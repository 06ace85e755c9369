// Package guide decides which of the ways that match are given to an agent now:
// those that it has not had, or that have faded since. It also runs the gates,
// the checks, the strategies and the macros.
package guide

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/deliver"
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

// A Guide adds ways to one delivery.
type Guide struct {
	catalog  *ways.Catalog
	journal  *session.Journal
	delivery *deliver.Delivery

	usage      *agent.Usage // read when first needed
	given      []string     // the ids of the ways in this delivery
	macros     []macro
	events     []ways.Event // for the log
	noStrategy bool         // none may begin in this turn
}

// New returns the guide of an agent whose ledger has been loaded.
func New(catalog *ways.Catalog, journal *session.Journal, delivery *deliver.Delivery) *Guide {
	g := &Guide{catalog: catalog, journal: journal, delivery: delivery}
	g.confirmAssignment()
	delivery.NoneAfter = !catalog.ActsAfterCalls()
	return g
}

// position says how full the agent's context is.
func (g *Guide) position() agent.Usage {
	if g.usage == nil {
		g.usage = new(g.journal.Usage())
		if g.usage.Tokens == g.delivery.Stale {
			g.usage.Tokens = 0
		} else {
			g.delivery.Stale = 0
		}
	}
	return *g.usage
}

func (g *Guide) isSubagent() bool { return g.journal.Agent.Sub != "" }

// Reader describes the agent to the matcher.
func (g *Guide) Reader() ways.Reader {
	r := ways.Reader{Scope: ways.Agent, Seen: g.seen}
	switch {
	case !g.isSubagent():
	case !g.catalog.Subagents:
		r.Scope = 0
	case g.delivery.Assignment.Teammate:
		r.Scope = ways.Teammate
	default:
		r.Scope |= ways.Subagent
	}
	return r
}

// Environment describes the agent to a script.
func (g *Guide) Environment() ways.Environment {
	env := ways.Environment{Session: g.journal.Agent.Session, Scope: "agent", Used: g.position().Tokens, Window: g.position().Window}
	if g.delivery.Assignment.Teammate {
		env.Scope = "teammate"
	} else if g.isSubagent() {
		env.Scope = "subagent"
	}
	return env
}

// seen reports whether the agent has had a way in this window.
func (g *Guide) seen(id string) bool { return g.delivery.Has(wayKey + id) }

// age says how many epochs ago that was.
func (g *Guide) age(id string) (epochs int, seen bool) {
	last, seen := g.delivery.Given[wayKey+id]
	return g.delivery.Epoch - last.Epoch, seen
}

// Due reports whether a match of a way would be delivered now.
func (g *Guide) Due(w *ways.Way) bool { return g.due(wayKey, w) }

// due reports whether what was given under a key has faded, or was never given.
func (g *Guide) due(key string, w *ways.Way) bool {
	last, given := g.delivery.Given[key+w.ID]
	if !given {
		return true
	}
	now := g.position()
	rewound := now.Tokens > 0 && now.Tokens < last.At-wobble
	faded := now.Tokens-last.At > w.Wait(now.Window, g.delivery.Fires[w.ID], g.catalog.Backoff)
	return rewound || faded
}

// GiveAtStart gives the ways that open a window.
func (g *Guide) GiveAtStart() error {
	reader := g.Reader()
	if reader.Scope&ways.Subagent != 0 { // what opens the main agent's session is not for every subagent
		reader.Scope = ways.Subagent
	}
	return g.Give(g.standing(reader, false))
}

// GiveStanding gives the ways whose state holds. It will still hold at the next event, so they come last.
func (g *Guide) GiveStanding(midTurn bool) error { return g.Give(g.standing(g.Reader(), midTurn)) }

func (g *Guide) standing(reader ways.Reader, midTurn bool) []ways.Match {
	return append(g.assigned(), g.catalog.ForState(reader, g.position().Percent(), midTurn)...)
}

// Give gives the agent the matches that are due, in order, as far as there is room.
func (g *Guide) Give(matches []ways.Match) (err error) {
	for _, m := range matches {
		err = errors.Join(err, g.consider(m))
	}
	return err
}

func (g *Guide) consider(m ways.Match) error {
	switch {
	case m.Missed != "":
		g.note(m, ways.Outcome(m.Missed))
	case m.IsCheck:
		return g.check(m)
	case m.Needs != "" && !g.seen(m.Needs):
		g.note(m, ways.NoRoom)
	case !g.Due(m.Way):
		// A state that lasts is no new match, and nor is a second one in the same call.
		if m.Lane != ways.Lane(m.State) && !slices.Contains(g.given, m.ID) {
			g.note(m, ways.Held)
		}
	case m.Stages > 0 && !g.isSubagent(): // a subagent has no turns, and gets all the stages at once
		return g.beginStrategy(m)
	default:
		_, err := g.fire(m, ways.Fired, 0)
		return err
	}
	return nil
}

// fire delivers a way's body if that leaves some room to spare.
func (g *Guide) fire(m ways.Match, outcome ways.Outcome, spare int) (bool, error) {
	body, err := m.Body()
	if err != nil {
		return false, err
	}
	return g.deliver(m, outcome, body, spare), nil
}

func label(id string) string { return "[way " + plain.Line(id) + "]\n" }

const tooLong = "# %s\nThis guidance applies now, and is too long to include. Read it with `git know ways show %s`."

func (g *Guide) deliver(m ways.Match, outcome ways.Outcome, body string, spare int) bool {
	d := g.delivery
	free := d.Capacity() - spare - d.Cost(label(m.ID)+body) // if it were alone
	hasMacro := m.Macro != "" && free >= 0
	if free < 0 {
		body = fmt.Sprintf(tooLong, m.Title, plain.Line(m.ID))
	}
	reserve := 0
	if hasMacro {
		reserve = min(macroReserve, free)
	}
	if d.Cost(label(m.ID)+body)+reserve+spare > d.Left() {
		g.note(m, ways.NoRoom)
		return false
	}
	part := d.Put(label(m.ID), body, reserve)
	if hasMacro {
		g.macros = append(g.macros, macro{m.Way, part})
	}
	g.given = append(g.given, m.ID)
	g.enter(m, outcome, part)
	return true
}

// enter notes a way that has been delivered, in the log and in the ledger.
func (g *Guide) enter(m ways.Match, outcome ways.Outcome, part *deliver.Part) {
	if outcome == ways.Fired && g.seen(m.ID) {
		outcome = ways.Refired
	}
	event := g.note(m, outcome)
	event.Tokens = tokens(part.Label + part.Body)
	event.Tree = g.catalog.TreeOf(m.Way, g.age)

	d := g.delivery
	if d.Fires == nil {
		d.Fires = map[string]int{}
	}
	if outcome != ways.Staged {
		d.Fires[m.ID]++
	}
	d.Given[wayKey+m.ID] = deliver.Entry{At: g.position().Tokens, Epoch: d.Epoch}
}

func tokens(text string) int { return (plain.Len(text) + 3) / 4 }

// note adds a line for the log.
func (g *Guide) note(m ways.Match, outcome ways.Outcome) *ways.Event {
	g.events = append(g.events, ways.Event{
		Time: time.Now().UTC().Truncate(time.Second), Agent: g.journal.Agent.String(),
		Way: m.ID, Outcome: outcome, Lane: m.Lane, Epoch: g.delivery.Epoch,
	})
	return &g.events[len(g.events)-1]
}

// Log writes down what became of each match.
func (g *Guide) Log() error {
	if len(g.events) == 0 {
		return nil
	}
	return ways.Log(g.catalog.Repo, g.events)
}
