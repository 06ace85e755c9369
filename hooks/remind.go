package hooks

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/settings"
)

// With a large window most sessions never compact, so no summariser reports their decisions.
const reminder = "git know: this session has recorded nothing. If that commit holds a choice between real alternatives, " +
	`or a lesson that the code does not show, run: git know decide "WHAT" -r "WHY" --file PATH (or learn "WHAT")`

const (
	remindersPerWindow = 2
	// A commit is substantial if it changes this many lines, or half as many in this many files.
	substantialLines = 50
	substantialFiles = 3
)

// remindToRecord speaks when an agent commits substantial work, and its session has recorded nothing.
func (h *hook) remindToRecord(ctx context.Context, commit string) {
	key := func(n int) string { return fmt.Sprint("reminder ", n) }
	given := 0
	for h.delivery.Has(key(given + 1)) {
		given++
	}
	if given == remindersPerWindow || !h.open(ctx) {
		return
	}
	config, _ := h.memory.Config() // whoever else needs it reports the error
	if settings.Remind.On(config) && !h.hasRecorded(ctx) && h.isSubstantial(ctx, commit) {
		h.delivery.Add(reminder, key(given+1))
	}
}

func (h *hook) hasRecorded(ctx context.Context) bool {
	found, err := recall.New(h.memory).Find(ctx, index.Query{Session: h.who.Session, Kinds: memory.FindingKinds(), Ended: true})
	return !h.check("looking for the session's records", err) || slices.ContainsFunc(found, func(e index.Entry) bool { return !e.Inferred })
}

// isSubstantial is false of a commit that is not here: the command may have run in another repository.
func (h *hook) isSubstantial(ctx context.Context, name string) bool {
	commit, found, err := h.repo.Commit(ctx, name)
	if !h.check("reading the commit", err) || !found {
		return false
	}
	files, lines := 0, 0
	err = h.repo.Diff(ctx, []gitstore.Span{{Commit: commit.Hash}}, gitstore.DiffReader{
		File: func(int, gitstore.FileChange) { files++ },
		Line: func(int, string, bool, []byte) { lines++ },
	})
	h.check("measuring the commit", err)
	return lines >= substantialLines || (files >= substantialFiles && 2*lines >= substantialLines)
}
