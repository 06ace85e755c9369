package knowledge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/redact"
	"github.com/git-know/git-know/internal/safefile"
)

// The operations, which are the keys of their receipts.
const (
	opCall    = "call"
	opFlush   = "flush"
	opCompile = "compile"
	opQuery   = "query"
	opLint    = "lint"
	opCompare = "compare" // one call of lint's search for contradictions
	opImport  = "import"
)

// A receipt says that some work is done. It is in the same commit as the
// work's result, so the work happens exactly once. Receipts are private.
type receipt struct {
	op, text, session string
	time              time.Time

	Covers []gitstore.ID `json:"covers,omitempty"` // what was flushed, compiled or checked

	// A call.
	Dollars float64 `json:"dollars,omitempty"`
	Sent    int     `json:"sent,omitempty"` // characters of material
	Failed  bool    `json:"failed,omitempty"`
	TooLong bool    `json:"too_long,omitempty"` // for the model's context
	Stalled string  `json:"stalled,omitempty"`  // the session, log or article whose work failed with it

	// A flush.
	Steps time.Time `json:"steps,omitzero"` // the steps of the turns up to this time

	// A flush by the first release, which kept no turns.
	Transcript int64     `json:"transcript,omitempty"` // how far it has been read
	Through    time.Time `json:"through,omitzero"`     // the user's words up to here came from an imported transcript

	// A compile.
	Again   string   `json:"again,omitempty"` // this log, or everyLog, is to be compiled afresh
	Logs    []string `json:"logs,omitempty"`
	Created []string `json:"created,omitempty"`
	Updated []string `json:"updated,omitempty"`

	// A query, which has created the article that it filed.
	Consulted []string `json:"consulted,omitempty"`

	// An import.
	Edits []string `json:"edits,omitempty"` // the hashes of the exported files whose edits it took in

	// A search for contradictions.
	Conflicts []conflict `json:"conflicts,omitempty"`
}

func (r receipt) addTo(d *memory.Draft) error {
	detail, err := json.Marshal(r)
	if err == nil {
		_, err = d.Add(gitstore.Record{Kind: gitstore.Receipt, Key: r.op, Text: r.text, Session: r.session, Time: r.time, Detail: detail}, true)
	}
	return err
}

// receipts returns this machine's, oldest first. A teammate's say nothing about what was done or spent here.
func (b *Base) receipts(ctx context.Context, q index.Query) ([]receipt, error) {
	q.Kinds, q.Private, q.Ended = kind(gitstore.Receipt), true, true // forgetting one does not undo its work
	found, err := b.m.Index.Find(ctx, q)
	var receipts []receipt
	for _, e := range slices.Backward(found) {
		r := receipt{op: e.Key, text: e.Text, session: e.Session, time: e.Time}
		if json.Unmarshal(e.Detail, &r) == nil {
			receipts = append(receipts, r)
		}
	}
	return receipts, err
}

func dollarsOf(calls []receipt) (sum float64) {
	for _, call := range calls {
		sum += call.Dollars
	}
	return sum
}

// Totals describe the base, and what it has cost on this machine.
type Totals struct {
	Articles     int        `json:"articles"`
	Entries      int        `json:"entries"`
	Uncompiled   int        `json:"uncompiled"` // of the entries
	Calls        int        `json:"calls"`
	Dollars      float64    `json:"cost_usd"`
	DollarsToday float64    `json:"cost_usd_today"`
	Queries      int        `json:"queries"`
	LastLint     *time.Time `json:"last_lint"`
	Failures     []Failure  `json:"failures"`
}

// Totals counts the base.
func (b *Base) Totals(ctx context.Context) (Totals, error) {
	shelf, shelfErr := b.shelf(ctx)
	entries, entriesErr := b.m.Index.FindIDs(ctx, index.Query{Kinds: kind(gitstore.LogEntry), Private: true})
	soFar, compiledErr := b.compiled(ctx)
	receipts, err := b.receipts(ctx, index.Query{Keys: []string{opCall, opQuery, opLint}})
	t := Totals{Articles: len(shelf.paths), Entries: len(entries), Failures: Failures(b.m.Repo)}
	for _, id := range entries {
		if _, done := soFar.compiled[id]; !done {
			t.Uncompiled++
		}
	}
	for _, r := range receipts {
		switch r.op {
		case opCall:
			t.Calls, t.Dollars = t.Calls+1, t.Dollars+r.Dollars
			if r.time.After(midnight(time.Now())) {
				t.DollarsToday += r.Dollars
			}
		case opQuery:
			t.Queries++
		case opLint:
			t.LastLint = &r.time
		}
	}
	return t, errors.Join(shelfErr, entriesErr, compiledErr, err)
}

// A Failure is the reason why some work is still undone.
type Failure struct {
	Operation string    `json:"operation"` // flush or compile, which is also the command that tries again
	Time      time.Time `json:"time"`
	Error     string    `json:"error"`
}

func failurePath(repo *gitstore.Repo, op string) string {
	return filepath.Join(repo.StateDir(), op+"-failure.json")
}

// Failures returns the flush and the compile, if their last runs failed.
func Failures(repo *gitstore.Repo) []Failure {
	failures := []Failure{}
	for _, op := range []string{opFlush, opCompile} {
		if failure, found := safefile.Load[Failure](failurePath(repo, op)); found {
			failures = append(failures, failure)
		}
	}
	return failures
}

// noteOutcome keeps an error for Failures until the operation next succeeds, and returns it.
func (b *Base) noteOutcome(op string, err error) error {
	path := failurePath(b.m.Repo, op)
	switch {
	case err == nil:
		return safefile.Remove(path)
	case errors.Is(err, ErrNoModel), errors.Is(err, errOutOfTime), errors.Is(err, context.Canceled):
		return err
	}
	return cmp.Or(safefile.Save(path, Failure{op, time.Now(), oneLine(redact.Text(err.Error()), 1000)}), err)
}
