// Package deliver is the one path by which an agent is told something. All that
// one hook call says shares one budget, and one ledger remembers what each
// agent has been given since its last compaction.
package deliver

import (
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/plain"
)

const separator = "\n\n"

const refusal = "This call was not run, so that you read this first. Then make it again, changed if need be; it will not be stopped twice."

// A Delivery is what one hook call tells one agent.
type Delivery struct {
	Ledger
	// Refuses makes the text the reason for turning a tool call back.
	Refuses bool
	// Allows lets a tool call run unasked.
	Allows bool

	room  agent.Room
	left  int
	parts []*Part
	saved []byte // the ledger as it is on disk
}

// A Part is one thing that a delivery says.
type Part struct {
	Label, Body string
	reserved    int
}

// New begins a delivery that must fit in a room. Its ledger is empty until Load.
func New(room agent.Room) *Delivery {
	d := &Delivery{Ledger: emptyLedger(), room: room}
	d.left = d.Capacity()
	return d
}

// Room is what the delivery must fit in.
func (d *Delivery) Room() agent.Room { return d.room }

// Capacity is the cost of the most that a delivery can hold.
func (d *Delivery) Capacity() int { return d.room.Size - len(refusal) }

// Cost is how much of that a text takes.
func (d *Delivery) Cost(text string) int { return d.room.Cost(text + separator) }

// Left is how much of it is still free.
func (d *Delivery) Left() int { return d.left }

// Add delivers a text whole, or not at all if it does not fit. Keys name what it holds, for the ledger.
func (d *Delivery) Add(text string, keys ...string) bool {
	text = strings.TrimRight(text, "\n")
	if text == "" || (d.Cost(text) > d.left && !d.fitsAlone(text)) {
		return false
	}
	d.Put("", text, 0)
	for _, key := range keys {
		d.Given[key] = Entry{}
	}
	return true
}

func (d *Delivery) fitsAlone(text string) bool {
	return len(d.parts) == 0 && d.room.FitsAlone != nil && d.room.FitsAlone(text)
}

// Put adds a part that the caller has found to fit, and reserves some room for Fit.
func (d *Delivery) Put(label, body string, reserve int) *Part {
	p := &Part{Label: label, Body: body, reserved: reserve}
	if d.room.HasAlready == nil || !d.room.HasAlready(label+body) {
		d.parts = append(d.parts, p)
	}
	d.left -= d.Cost(label+body) + reserve
	return p
}

// Fit frees what a part has reserved, and returns as much of a text as there is
// now room for. The caller adds that to the part.
func (d *Delivery) Fit(p *Part, text string) string {
	const tooShort = 20 // characters
	d.left += p.reserved
	p.reserved = 0
	for d.Cost(text) > d.left {
		share := plain.Len(text) * (d.left - d.Cost(`""`)) / d.Cost(text)
		if share <= tooShort {
			return ""
		}
		text = plain.Clip(text, share)
	}
	if text != "" {
		d.left -= d.Cost(text)
	}
	return text
}

// Reply returns all that has been added. Its text is "" if that is nothing.
func (d *Delivery) Reply() agent.Reply {
	var texts []string
	if d.Refuses {
		texts = append(texts, refusal)
	}
	for _, p := range d.parts {
		if p.Body != "" { // a way may be nothing but a macro, with nothing to say
			texts = append(texts, p.Label+p.Body)
		}
	}
	if len(texts) == 0 {
		return agent.Reply{Allow: d.Allows}
	}
	return agent.Reply{Text: strings.Join(texts, separator) + "\n", Refuse: d.Refuses}
}
