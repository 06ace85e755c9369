// Package knowledge compiles conversations into linked articles.
//
// Flush turns what a session did into entries of a daily log. Compile has a
// model turn entries into edits of articles. Query answers from the articles,
// and Lint checks them. Entries, articles and the receipts that say what has
// been done are all records; the index and the build log are derived from them.
//
// A model is shown only what search finds, up to a fixed size, so that a call
// costs the same however large the base is. It has no tools: it returns JSON,
// which is checked here before anything is written.
package knowledge

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/safefile"
	"github.com/git-know/git-know/internal/settings"
)

// A Mode says whether a model may be called.
type Mode int

// The modes.
const (
	NoModel    Mode = iota
	Typed           // someone asked for this: know.model, or else claude if it is on PATH
	Background      // nobody did: a model only if know.distill is set
)

// A Base is one actor's access to the knowledge base. It is for one goroutine.
type Base struct {
	// Progress, if it is not nil, is told of each step that may take long.
	Progress func(step string)

	m        *memory.Memory
	recall   *recall.Recall
	mode     Mode
	unbilled []receipt // calls that no record holds yet
	spent    float64   // dollars

	rooms map[string]int // for each task that has overflowed the model's context, the characters to send at most
}

// Open returns the knowledge base in a memory. It reads nothing yet.
func Open(m *memory.Memory, mode Mode) *Base {
	return &Base{m: m, recall: recall.New(m), mode: mode, rooms: map[string]int{}}
}

func (b *Base) progress(format string, args ...any) {
	if b.Progress != nil {
		b.Progress(fmt.Sprintf(format, args...))
	}
}

// exclusively keeps two processes from paying for the same work.
func (b *Base) exclusively(ctx context.Context, work func() error) error {
	path := filepath.Join(b.m.Repo.StateDir(), "knowledge.lock")
	briefly, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	unlock, err := safefile.Lock(briefly, path)
	if err != nil {
		b.progress("Waiting for another flush or compile to finish")
		if unlock, err = safefile.Lock(ctx, path); err != nil {
			return err
		}
	}
	defer unlock()
	if err := b.m.Index.CatchUp(ctx); err != nil {
		return err
	}
	return work()
}

// write commits what fill adds, with the receipts of the calls that led to it.
// It is not interrupted, because those calls have been paid for.
func (b *Base) write(ctx context.Context, as *memory.Memory, fill func(context.Context, *memory.Draft) error) error {
	ctx = context.WithoutCancel(ctx)
	err := as.Write(ctx, func(d *memory.Draft) error {
		err := fill(ctx, d)
		for _, call := range b.unbilled {
			err = errors.Join(err, call.addTo(d))
		}
		return err
	})
	if err == nil {
		b.unbilled = nil
	}
	return err
}

// bill stores the receipts of calls that led to nothing, since they count towards the caps.
func (b *Base) bill(ctx context.Context) error {
	if len(b.unbilled) == 0 {
		return nil
	}
	return b.write(ctx, b.m, func(context.Context, *memory.Draft) error { return nil })
}

// unlessAnonymous lets a command that only reads do without its receipt where git has no identity, as in CI.
func unlessAnonymous(err error) error {
	if errors.Is(err, gitstore.ErrNoIdentity) {
		return nil
	}
	return err
}

// CatchUp does what the worker owes the knowledge base: a flush and, if
// know.distill is set, a compile of the logs whose day is over.
func CatchUp(ctx context.Context, m *memory.Memory, now time.Time) error {
	b := Open(m, Background)
	_, err := b.Flush(ctx)
	if mayGoOn(err) {
		err = errors.Join(err, b.compileFinishedDays(ctx, now))
	}
	return unlessOutOfTime(err)
}

func (b *Base) compileFinishedDays(ctx context.Context, now time.Time) error {
	config, err := b.m.Config()
	if err != nil || !settings.Distill.On(config) {
		return err
	}
	hour, err := settings.CompileAfter.Read(config)
	if err != nil {
		return b.noteOutcome(opCompile, err)
	}
	var options CompileOptions
	if float64(now.Hour())+float64(now.Minute())/60 < hour {
		options.before = dayOf(now)
	}
	if _, err = b.Compile(ctx, options); errors.Is(err, ErrNoModel) {
		return nil
	}
	return err
}

func unlessOutOfTime(err error) error {
	if errors.Is(err, errOutOfTime) {
		return nil
	}
	return err
}

// byIDs returns those of the records that are here, whether or not they are live.
func (b *Base) byIDs(ctx context.Context, ids []gitstore.ID) (map[gitstore.ID]index.Entry, error) {
	byID := map[gitstore.ID]index.Entry{}
	if len(ids) == 0 {
		return byID, nil
	}
	found, err := b.recall.List(ctx, recall.Filter{IDs: ids, Ended: true})
	for _, e := range found {
		byID[e.ID] = e
	}
	return byID, err
}

func kind(k gitstore.Kind) []gitstore.Kind { return []gitstore.Kind{k} }

// distinct drops empty values and repeats, and keeps the order.
func distinct[T comparable](items []T) []T {
	var zero T
	seen, kept := map[T]bool{zero: true}, []T{}
	for _, item := range items {
		if !seen[item] {
			seen[item], kept = true, append(kept, item)
		}
	}
	return kept
}

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }

// oneLine makes a model's or a stranger's text a line of limited length.
func oneLine(text string, limit int) string { return memory.OneLine(text, "", limit) }
