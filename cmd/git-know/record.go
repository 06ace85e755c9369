package main

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

// recordJSON is a record in the output of --json. Its fields are a promise.
type recordJSON struct {
	ID         gitstore.ID     `json:"id"`
	Short      string          `json:"short"`
	Kind       gitstore.Kind   `json:"kind"`
	Text       string          `json:"text"`
	Reason     string          `json:"reason"`
	Files      []string        `json:"files"`
	Author     string          `json:"author"`
	Origin     gitstore.Origin `json:"origin"`
	Agent      string          `json:"agent,omitempty"`
	Time       time.Time       `json:"time"`
	Branch     string          `json:"branch"`
	Head       string          `json:"head"`
	Session    string          `json:"session"`
	Global     bool            `json:"global"`
	Private    bool            `json:"private"`
	State      string          `json:"state"`    // live, replaced, forgotten, or forgets for a record that only withdraws another
	InForce    bool            `json:"in_force"` // it is live, and holds in this work tree
	Doubtful   bool            `json:"doubtful"` // its branch is gone, and may not have been merged
	Unmerged   bool            `json:"unmerged"` // a lesson or a rejection from work that has not arrived here
	Reverted   bool            `json:"reverted"` // its commit, or that of the decision that it lost to
	Confirmed  bool            `json:"confirmed"`
	Inferred   bool            `json:"inferred"`
	Fetched    bool            `json:"fetched,omitempty"` // it came from elsewhere, though its author may not show that
	Contested  bool            `json:"contested"`
	Replaces   []gitstore.ID   `json:"replaces"`
	ReplacedBy []gitstore.ID   `json:"replaced_by"`
	Detail     json.RawMessage `json:"detail,omitempty"`
}

func stateOf(e index.Entry) string {
	switch {
	case e.Forgotten:
		return "forgotten"
	case e.Text == "":
		return "forgets"
	case !e.Live():
		return "replaced"
	}
	return "live"
}

func toJSON(e index.Entry) recordJSON {
	if e.Forgotten { // a plan or a difference may hold one whole
		e.Text = ""
		e.Reason = ""
		e.Files = nil
		e.Detail = nil
	}
	return recordJSON{
		ID: e.ID, Short: e.Short, Kind: e.Kind, Text: e.Text, Reason: e.Reason, Files: list(e.Files),
		Author: e.Author.Email, Origin: e.Origin, Agent: e.Client, Time: e.Time, Branch: e.Branch, Head: e.Head, Session: e.Session,
		Global: e.Global, Private: e.Private, State: stateOf(e), Contested: e.Contested,
		InForce: e.Live() && e.Standing.Holds(), Doubtful: e.Standing == index.Doubtful, Confirmed: e.Confirmed, Inferred: e.Inferred,
		Unmerged: e.Standing == index.Unmerged, Reverted: e.Standing == index.Reverted, Fetched: e.Fetched,
		Replaces: list(e.Replaces), ReplacedBy: list(e.ReplacedBy), Detail: e.Detail,
	}
}

func allToJSON(entries []index.Entry) []recordJSON {
	records := make([]recordJSON, len(entries))
	for i, e := range entries {
		records[i] = toJSON(e)
	}
	return records
}

// list makes an empty list [] in JSON, and not null.
func list[T any](items []T) []T { return append([]T{}, items...) }

func shortIDs(ids []gitstore.ID) string {
	var short []string
	for _, id := range ids {
		short = append(short, id.Short())
	}
	return strings.Join(short, ", ")
}

// remarksOn adds to the memory's remarks those that only a listing of history needs.
func remarksOn(m *app.App, e index.Entry, changed []string) []string {
	remarks := m.Remarks(e, changed)
	if stateOf(e) == "replaced" {
		remarks = append(remarks, "replaced by "+shortIDs(e.ReplacedBy))
	}
	if (e.Kind == gitstore.Task || e.Kind == gitstore.Step) && e.Live() && e.Standing.Holds() {
		remarks = append(remarks, memory.ProgressOf(e.Record).Status)
	}
	return remarks
}

// printLine prints a record on one line. Changed are its anchors whose code has changed.
func (a *cli) printLine(m *app.App, e index.Entry, changed ...string) {
	a.printExcerpt(m, e, plain.Clip(memory.Shown(e), 200), changed)
}

// printExcerpt is printLine with another text in place of the record's.
func (a *cli) printExcerpt(m *app.App, e index.Entry, text string, changed []string) {
	if e.Forgotten {
		e.Reason = ""
	}
	a.printHead(e)
	a.printf("%s\n", memory.OneLine(text, plain.Clip(e.Reason, 200), 0, remarksOn(m, e, changed)...))
}

// printHead starts a record's line.
func (a *cli) printHead(e index.Entry) {
	a.paint(yellow, "%s", e.Short)
	a.printf("  %s  ", e.Time.Local().Format("2006-01-02 15:04"))
	a.paint(cyan, "%-9s", e.Kind)
	a.printf("  ")
}

// printDone says what was done to a record, as in "Recorded decision D7f3ka: …".
func (a *cli) printDone(verb string, e index.Entry) {
	a.printf("%s %s %s: %s\n", verb, e.Kind, e.Short, memory.OneLine(e.Text, "", 200))
}
