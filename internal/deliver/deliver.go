// Package deliver is the one path by which an agent is told something. All that
// one hook call says shares one budget, and one ledger remembers what each
// agent has been given since its last compaction.
package deliver

import (
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf16"

	"github.com/git-know/git-know/internal/safefile"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/ways"
)

// Limit is the length at which the client gives the model a file's path instead of a hook's text.
const Limit = 10000

const (
	separator = "\n\n"
	// What is left of the limit inside the JSON of a reply, and after the opening of a refusal.
	capacity = Limit - 130 - len(refusal)
)

// A ledger is what one agent has been given in this compaction window.
type ledger struct {
	Given map[string]gift `json:"given"`           // by a record's id, or another key that cannot be one
	Epoch int             `json:"epoch,omitempty"` // counts its prompts, commands and edits
	// Stale is the position that the transcript shows until the client writes the compaction into it.
	Stale int `json:"stale,omitempty"`
	lasting
}

// lasting is the part of a ledger that outlives a compaction.
type lasting struct {
	Fires    map[string]int `json:"fires,omitempty"` // by a way's id, for the back-off
	Strategy strategy       `json:"strategy,omitzero"`
	// Assignment is what a subagent was started with, and Candidates what it may turn out to have been.
	Assignment dispatch   `json:"assignment,omitzero"`
	Candidates []dispatch `json:"candidates,omitempty"`
	// Dispatches are the subagents that the session has asked for in this turn. Only the main agent's ledger has them.
	Dispatches []dispatch `json:"dispatches,omitempty"`
	// NoneAfter spares the hook after a tool call from loading the ways.
	NoneAfter bool `json:"none_after,omitempty"`
}

// A gift says when a way, a gate or a check was last given. A record's is empty.
type gift struct {
	At    int `json:"at,omitempty"` // the agent's position, in tokens
	Epoch int `json:"epoch,omitempty"`
	Times int `json:"times,omitempty"` // of a check
	// Awaited says that a gate has turned Call back, and has not yet let the retry through.
	Awaited bool   `json:"awaited,omitempty"`
	Call    string `json:"call,omitempty"`
}

// A Delivery is what one hook call tells one agent.
type Delivery struct {
	// Bare says that this event's text may be printed without JSON, so that a
	// first text whose escapes would be over the limit still fits.
	Bare bool

	journal *session.Journal
	ledger  ledger
	dirty   bool
	parts   []part
	room    int

	catalog    *ways.Catalog
	usage      *session.Usage
	events     []ways.Event
	refuses    bool
	noStrategy bool // none may begin in this turn
}

// Open begins a delivery. The journal's lock keeps parallel hooks from giving one thing twice.
func Open(j *session.Journal) *Delivery {
	d := &Delivery{room: capacity}
	d.Reopen(j)
	return d
}

// Reopen goes on with a delivery that was closed to do something slow without the lock.
func (d *Delivery) Reopen(j *session.Journal) {
	d.journal, d.dirty = j, false
	if d.ledger, _ = safefile.Load[ledger](j.LedgerPath()); d.ledger.Given == nil {
		d.ledger.Given = map[string]gift{}
	}
}

// NewWindow forgets what the agent was given, as the agent itself just has.
func (d *Delivery) NewWindow() {
	d.ledger = ledger{Given: map[string]gift{}, Stale: d.journal.Usage().Tokens, lasting: d.ledger.lasting}
	d.dirty, d.usage = true, nil
}

// NewSession forgets everything.
func (d *Delivery) NewSession() { d.ledger, d.dirty = ledger{Given: map[string]gift{}}, true }

// Has reports whether the agent has been given something in this window.
func (d *Delivery) Has(key string) bool {
	_, given := d.ledger.Given[key]
	return given
}

// Add delivers a text whole, or not at all if it does not fit. Keys name what it holds.
func (d *Delivery) Add(text string, keys ...string) bool {
	text = strings.TrimRight(text, "\n")
	price := cost(text + separator)
	fitsBare := d.Bare && len(d.parts) == 0 && Length(text) < Limit-2
	if text == "" || price > d.room && !fitsBare {
		return false
	}
	d.parts, d.room = append(d.parts, part{body: text}), d.room-price
	for _, key := range keys {
		d.ledger.Given[key], d.dirty = gift{}, true
	}
	return true
}

// Length counts as the client does, in UTF-16 units.
func Length(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// cost is the length of a text inside a JSON string.
func cost(text string) int {
	n := Length(text)
	for _, r := range text {
		switch {
		case r == '"' || r == '\\' || r == '\n' || r == '\t':
			n++
		case r < ' ' || r == '\u2028' || r == '\u2029' || r == '\uFFFD':
			n += len(`u0000`)
		}
	}
	return n
}

// Close saves the ledger, and returns the text for the model. [Delivery.Finish] adds the output of macros to it.
func (d *Delivery) Close() (text string, err error) {
	if d.dirty {
		data, _ := json.Marshal(d.ledger) // it has nothing that can fail to encode
		err = safefile.Overwrite(d.journal.LedgerPath(), data)
		d.refuses = d.refuses && err == nil // or the retry would be turned back too
	}
	return d.text(), errors.Join(err, d.log())
}

func (d *Delivery) log() error {
	events := d.events
	if d.events = nil; len(events) == 0 {
		return nil
	}
	return ways.Log(d.catalog.Repo, events)
}

func (d *Delivery) text() string {
	var texts []string
	if d.refuses {
		texts = append(texts, refusal)
	}
	for _, p := range d.parts {
		if p.body != "" { // a way may be nothing but a macro, with nothing to say
			texts = append(texts, p.label+p.body)
		}
	}
	if len(texts) == 0 {
		return ""
	}
	return strings.Join(texts, separator) + "\n"
}
