// Package deliver is the one path by which an agent is told something. All that
// one hook call says shares one budget, and one ledger remembers what each
// agent has been given since its last compaction.
package deliver

import (
	"strings"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/safefile"
	"github.com/git-know/git-know/internal/session"
)

// Limit is the length at which the client gives the model a file's path instead of a hook's text.
const Limit = 10000

const separator = "\n\n"

// A ledger is what one agent has been given in this compaction window.
type ledger struct {
	Given map[string]gift `json:"given"` // by a record's id, or another key that cannot be one
}

type gift struct {
	Chars int `json:"chars,omitempty"` // what it cost; nothing if the briefing held it
}

// A Delivery is what one hook call tells one agent.
type Delivery struct {
	path   string
	ledger ledger
	dirty  bool
	parts  []string
	room   int
}

// Open begins a delivery. The journal's lock keeps parallel hooks from giving one thing twice.
func Open(j *session.Journal) *Delivery {
	d := &Delivery{path: j.LedgerPath(), room: Limit - 2}
	if d.ledger, _ = safefile.Load[ledger](d.path); d.ledger.Given == nil {
		d.ledger.Given = map[string]gift{}
	}
	return d
}

// NewWindow forgets what the agent was given, as the agent itself just has.
func (d *Delivery) NewWindow() { d.ledger, d.dirty = ledger{Given: map[string]gift{}}, true }

// Has reports whether the agent has been given something in this window.
func (d *Delivery) Has(key string) bool {
	_, given := d.ledger.Given[key]
	return given
}

// Add delivers a text whole, or not at all if it does not fit. Keys name what it holds.
func (d *Delivery) Add(text string, keys ...string) bool {
	text = strings.TrimRight(text, "\n")
	cost := plain.Len(text) + len(separator)
	if text == "" || cost > d.room {
		return false
	}
	d.parts, d.room = append(d.parts, text), d.room-cost
	for _, key := range keys {
		d.ledger.Given[key], d.dirty = gift{}, true
	}
	return true
}

// Close saves the ledger, and returns the text for the model.
func (d *Delivery) Close() (text string, err error) {
	if d.dirty {
		err = safefile.Save(d.path, d.ledger)
	}
	if len(d.parts) == 0 {
		return "", err
	}
	return strings.Join(d.parts, separator) + "\n", err
}
