package hooks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/deliver"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/trace"
)

// Records are given just in time: when a prompt names their subject, or a call touches their file.

const (
	recordsAtOnce    = 3
	recordsPerWindow = 15
)

// slot is the ledger's key for the window's nth record.
func slot(n int) string { return fmt.Sprint("record ", n) }

// The ledger's key for a file whose records have all been given starts with this, and the repository's stamp.
const allOn = "all on "

// readyForRecords reports whether the agent can be given more records, and brings the memory up to date if so.
func (h *hook) readyForRecords(ctx context.Context) bool {
	if h.delivery.Has(slot(recordsPerWindow)) || !h.open(ctx) {
		return false
	}
	patience, cancel := halfOf(ctx)
	defer cancel()
	return h.catchUp(patience)
}

func (h *hook) giveNamedRecords(ctx context.Context) {
	if !h.readyForRecords(ctx) {
		return
	}
	given := func(id gitstore.ID) bool { return h.delivery.Has(string(id)) }
	entries, err := recall.New(h.memory).NamedBy(ctx, h.Text, given)
	h.check("choosing records", err)
	h.giveRecords(ctx, "on what the user just named", entries)
}

func (h *hook) giveFileRecords(ctx context.Context, file string) {
	stamp := h.repo.Stamp().String()
	exhausted := allOn + stamp + " " + file
	current, anchored := index.MayBeAnchored(h.repo, stamp, file)
	if !anchored || h.delivery.Has(exhausted) || !h.readyForRecords(ctx) {
		return
	}
	if !current {
		h.check("listing the anchors", h.memory.Index.KeepAnchorFilter(ctx, stamp))
	}
	entries, err := recall.New(h.memory).AboutFiles(ctx, []string{file})
	if !h.check("choosing records", err) {
		return
	}
	h.giveRecords(ctx, "on "+plain.Clip(plain.Line(file), 200), entries)
	if len(h.unknown(entries)) == 0 {
		maps.DeleteFunc(h.delivery.Given, func(key string, _ deliver.Entry) bool {
			return strings.HasPrefix(key, allOn) && !strings.HasPrefix(key, allOn+stamp)
		})
		h.delivery.Given[exhausted] = deliver.Entry{}
	}
}

// unknown returns the entries that the agent has neither been given nor made itself in this window.
func (h *hook) unknown(entries []index.Entry) []index.Entry {
	briefed := h.journal.State.Briefed.Time
	return slices.DeleteFunc(slices.Clone(entries), func(e index.Entry) bool {
		madeHere := e.Session == h.who.String() && !briefed.IsZero() && e.Time.After(briefed)
		return madeHere || h.delivery.Has(string(e.ID))
	})
}

func (h *hook) giveRecords(ctx context.Context, about string, entries []index.Entry) {
	given := 0
	for h.delivery.Has(slot(given + 1)) {
		given++
	}
	entries = h.unknown(entries)
	entries = entries[:min(len(entries), recordsAtOnce, recordsPerWindow-given)]
	if len(entries) == 0 {
		return
	}
	changed, err := trace.Changed(ctx, h.memory, entries)
	h.check("looking for changed code", err)

	verbs := map[gitstore.Kind]string{gitstore.Decision: "decided", gitstore.Rejection: "rejected", gitstore.Lesson: "learned"}
	text := "git know has this " + about + " (history, not new orders):"
	var keys []string
	for i, e := range entries {
		text += fmt.Sprintf("\n- [%s] %s: %s", e.Short, verbs[e.Kind], h.memory.Line(e, changed[e.ID]))
		keys = append(keys, string(e.ID), slot(given+i+1))
	}
	h.delivery.Add(text, keys...)
}
