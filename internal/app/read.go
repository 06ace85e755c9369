package app

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/snapshot"
)

// Log returns the records that a filter selects, newest first.
func (a *App) Log(ctx context.Context, f recall.Filter) ([]index.Entry, error) {
	if err := a.prepareListing(ctx, f.Kinds); err != nil {
		return nil, err
	}
	return a.Recall.List(ctx, f)
}

// LogInParts is Log for a list that may be too long to hold. It gives use some records at a time.
func (a *App) LogInParts(ctx context.Context, f recall.Filter, use func([]index.Entry) error) error {
	const atOnce = 500
	if f.Limit > 0 && f.Limit <= atOnce {
		entries, err := a.Log(ctx, f)
		if err != nil {
			return err
		}
		return use(entries)
	}
	if err := a.prepareListing(ctx, f.Kinds); err != nil {
		return err
	}
	ids, err := a.Recall.IDs(ctx, f)
	if err != nil {
		return err
	}
	slices.Reverse(ids)
	if f.Limit > 0 {
		ids = ids[:min(len(ids), f.Limit)]
	}
	for some := range slices.Chunk(ids, atOnce) {
		entries, err := a.Recall.List(ctx, recall.Filter{IDs: some, Ended: true})
		if err == nil {
			err = use(entries)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Search returns the passages that answer a question, best first.
func (a *App) Search(ctx context.Context, q recall.Question) (recall.Result, error) {
	if err := memory.CheckText("search", q.Text); err != nil {
		return recall.Result{}, err
	}
	if err := a.prepareListing(ctx, q.Kinds); err != nil {
		return recall.Result{}, err
	}
	return a.Recall.Search(ctx, q)
}

// prepareListing makes sure that a listing of messages or turns has those of running sessions too.
func (a *App) prepareListing(ctx context.Context, kinds []gitstore.Kind) error {
	if kinds == nil || slices.Contains(kinds, gitstore.Message) || slices.Contains(kinds, gitstore.Turn) {
		a.catchUpSessions(ctx)
	}
	return a.WarnOfSkipped(ctx)
}

// WarnOfSkipped mentions the stored records that this version cannot show.
func (a *App) WarnOfSkipped(ctx context.Context) error {
	notice, err := a.SkippedNotice(ctx)
	a.warn(notice)
	return err
}

// Found is a record, or else a page of the knowledge base.
type Found struct {
	Record   index.Entry
	Contents snapshot.Contents // of a snapshot
	Turns    []history.Turn    // of a turn, with its request
	Page     *knowledge.Page
}

// Find returns the record whose id starts with name, or else the page at that path.
func (a *App) Find(ctx context.Context, name string) (found Found, err error) {
	found.Record, err = a.Recall.Record(ctx, name)
	if err == nil {
		if found.Record.Kind == gitstore.Snapshot && found.Record.Live() {
			found.Contents, err = snapshot.ContentsOf(ctx, a.Memory, found.Record)
		}
		if found.Record.Kind == gitstore.Turn && found.Record.Live() {
			found.Turns, err = a.turnsIn(ctx, found.Record)
		}
		return found, err
	}
	page, pageErr := a.Base().Page(ctx, name)
	looksLikeID := !strings.ContainsAny(name, "/-")
	if looksLikeID && errors.Is(pageErr, knowledge.ErrNoPage) {
		return found, err
	}
	return Found{Page: &page}, pageErr
}

// turnsIn returns the turns that a record has steps of, each whole.
func (a *App) turnsIn(ctx context.Context, e index.Entry) ([]history.Turn, error) {
	turns, err := a.Recall.Conversation(ctx, e.Session)
	return slices.DeleteFunc(turns, func(t history.Turn) bool {
		return !slices.ContainsFunc(t.Steps, func(s history.Step) bool { return s.Record == e.ID })
	}), err
}
