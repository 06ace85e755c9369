package deliver

import (
	"bytes"
	"encoding/json"
	"os"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/safefile"
)

// A Ledger is what one agent has been given in this compaction window.
type Ledger struct {
	Given map[string]Entry `json:"given"`           // by a record's id, or another key that cannot be one
	Epoch int              `json:"epoch,omitempty"` // counts its prompts, commands and edits
	// Stale is the position that the transcript shows until the client writes the compaction into it.
	Stale int `json:"stale,omitempty"`
	// Postponed has the ids of the ways that were due before a call, when no reply could carry them.
	Postponed []string `json:"postponed,omitempty"`
	Lasting
}

// Lasting is the part of a ledger that outlives a compaction.
type Lasting struct {
	Fires    map[string]int `json:"fires,omitempty"` // by a way's id, for the back-off
	Strategy Strategy       `json:"strategy,omitzero"`
	// Assignment is what a subagent was started with, and Candidates what it may turn out to have been.
	Assignment Dispatch   `json:"assignment,omitzero"`
	Candidates []Dispatch `json:"candidates,omitempty"`
	// Dispatches are the subagents that the session has asked for in this turn. Only the main agent's ledger has them.
	Dispatches []Dispatch `json:"dispatches,omitempty"`
	// NoneAfter says that no way could fire after a call when they were last loaded, which spares that hook from loading them.
	NoneAfter bool `json:"none_after,omitempty"`

	Watch Watch `json:"watch,omitzero"`
}

// A Watch says which briefing is owed to an agent whose client has no event after a compaction.
type Watch struct {
	Briefed bool         `json:"briefed,omitempty"` // it has had its first
	Owed    agent.Source `json:"owed,omitempty"`    // Fresh if no later one is owed
	// Early says that it was briefed for a compaction whose summary is still being written.
	Early bool `json:"early,omitempty"`
	// Read is how far the transcript holds no summary that still needs a briefing, and Taken the place of the last one that was acted on.
	Read  int64 `json:"read,omitempty"`
	Taken int64 `json:"taken,omitempty"`
}

// An Entry says when a way, a gate or a check was last given. A record's is empty.
type Entry struct {
	At    int `json:"at,omitempty"` // the agent's position, in tokens
	Epoch int `json:"epoch,omitempty"`
	Times int `json:"times,omitempty"` // of a check
	// Awaited says that a gate has turned Call back, and has not yet let the retry through.
	Awaited bool   `json:"awaited,omitempty"`
	Call    string `json:"call,omitempty"`
}

// A Strategy is the way with stages that an agent is going through.
type Strategy struct {
	ID    string `json:"id"`
	Stage int    `json:"stage"` // the last that it was given
}

// A Dispatch is the ways that a subagent's assignment matched. The event of its
// start does not carry the assignment, so they are kept from the call that made it.
type Dispatch struct {
	Call     string    `json:"call,omitempty"`
	Type     string    `json:"type,omitempty"`
	Teammate bool      `json:"teammate,omitempty"`
	Ways     []string  `json:"ways,omitempty"`
	Time     time.Time `json:"time"`
	Claimed  bool      `json:"claimed,omitempty"`
}

func emptyLedger() Ledger { return Ledger{Given: map[string]Entry{}} }

// Has reports whether the agent has been given something in this window.
func (l *Ledger) Has(key string) bool {
	_, given := l.Given[key]
	return given
}

// NewSession forgets all that was given.
func (l *Ledger) NewSession() {
	*l = Ledger{Given: map[string]Entry{}, Lasting: Lasting{Watch: l.Watch}}
}

// NewWindow forgets what the agent was given, as the agent itself just has. Its transcript still shows a stale position.
func (l *Ledger) NewWindow(stale int) {
	*l = Ledger{Given: map[string]Entry{}, Stale: stale, Lasting: l.Lasting}
}

// Load reads the agent's ledger. From then until Save, the caller holds the
// journal's lock, which keeps parallel hooks from giving one thing twice.
func (d *Delivery) Load(path string) {
	d.Ledger = emptyLedger()
	d.saved, _ = os.ReadFile(path) // without a ledger that can be read, things are only given again
	if json.Unmarshal(d.saved, &d.Ledger) != nil || d.Given == nil {
		d.Ledger = emptyLedger()
		d.saved = []byte(`{"given":{}}`)
	}
}

// Save writes the ledger if it has changed.
func (d *Delivery) Save(path string) error {
	data, _ := json.Marshal(d.Ledger) // it has nothing that can fail to encode
	if bytes.Equal(data, d.saved) {
		return nil
	}
	if err := safefile.Overwrite(path, data); err != nil {
		d.Refuses = false // or the retry would be turned back too
		return err
	}
	d.saved = data
	return nil
}
