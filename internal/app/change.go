package app

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/team"
	"github.com/git-know/git-know/internal/trace"
)

// Base returns the knowledge base, which will call no model.
func (a *App) Base() *knowledge.Base { return knowledge.Open(a.Memory, knowledge.NoModel) }

// A Forgotten record is one that [App.Forget] was given, with what is left of it.
type Forgotten struct {
	index.Entry
	Already       bool          // it had been forgotten before
	Successors    []gitstore.ID // what had replaced it, if any of that still stands
	PushedTo      string        // the remote whose history keeps its text, if any
	SharedEarlier []SharedEarlier
}

// A SharedEarlier record was replaced by a private one, and so lives on for the team.
type SharedEarlier struct {
	index.Entry
	Pushed bool
}

// Forget withdraws the records that have these ids, or the articles that have these paths.
func (a *App) Forget(ctx context.Context, names []string) ([]Forgotten, error) {
	ids, err := a.Base().IDs(ctx, names)
	if err != nil {
		return nil, err
	}
	entries, err := a.Memory.Forget(ctx, ids)
	if err != nil {
		return nil, err
	}
	a.refreshFiles(ctx)

	var all []Forgotten
	for _, e := range entries {
		f := Forgotten{Entry: a.Entry(ctx, e.Record, e.Private), Already: e.Forgotten}
		if remote, pushed := team.Pushed(ctx, a.Memory, e.Record); pushed {
			f.PushedTo = remote
		}
		superseded, err := a.hasSuccessor(ctx, e, func(next index.Entry) bool { return !next.Forgotten })
		if err != nil {
			return nil, err
		}
		if superseded {
			f.Successors = e.ReplacedBy
		}
		if f.SharedEarlier, err = a.sharedEarlier(ctx, e); err != nil {
			return nil, err
		}
		all = append(all, f)
	}
	return all, nil
}

func (a *App) hasSuccessor(ctx context.Context, e index.Entry, counts func(index.Entry) bool) (bool, error) {
	if len(e.ReplacedBy) == 0 {
		return false, nil
	}
	successors, err := a.Recall.List(ctx, recall.Filter{IDs: e.ReplacedBy, Ended: true})
	return slices.ContainsFunc(successors, counts), err
}

func (a *App) sharedEarlier(ctx context.Context, e index.Entry) (left []SharedEarlier, err error) {
	if !e.Private {
		return nil, nil
	}
	earlier, err := a.SharedBehind(ctx, e)
	for _, old := range earlier {
		replacedForTeam, err := a.hasSuccessor(ctx, old, func(next index.Entry) bool { return !next.Private })
		if err != nil {
			return nil, err
		}
		if !replacedForTeam {
			_, pushed := team.Pushed(ctx, a.Memory, old.Record)
			left = append(left, SharedEarlier{old, pushed})
		}
	}
	return left, err
}

// Share lets the named records and articles go with the next push and, if asked, every private article too.
func (a *App) Share(ctx context.Context, names []string, allArticles bool) ([]index.Entry, error) {
	ids, err := a.Base().IDs(ctx, names)
	if err != nil {
		return nil, err
	}
	entries, err := a.ResolveLive(ctx, "share", ids)
	if err != nil {
		return nil, err
	}
	if allArticles {
		articles, err := a.Recall.List(ctx, recall.Filter{Kinds: []gitstore.Kind{gitstore.Article}, Private: true})
		if err != nil {
			return nil, err
		}
		entries = append(entries, slices.DeleteFunc(articles, func(e index.Entry) bool {
			return !e.Private || slices.ContainsFunc(entries, func(named index.Entry) bool { return named.ID == e.ID })
		})...)
	}
	if entries, err = a.Memory.Share(ctx, entries); err != nil {
		return nil, err
	}
	privatePages, err := a.Base().PrivatePagesIn(ctx, entries)
	for _, e := range entries {
		if pages := privatePages[e.ID]; pages != nil {
			a.warn(e.Key + " links to or names private pages, whose names the team will see: " + strings.Join(pages, ", "))
		}
	}
	return entries, err
}

// Confirm has the user vouch for records, and returns them as they then stand.
func (a *App) Confirm(ctx context.Context, ids []string) ([]index.Entry, error) {
	entries, err := a.Memory.Confirm(ctx, ids)
	if err != nil {
		return nil, err
	}
	a.warnOf(trace.Follow(ctx, a.Memory))
	a.refreshFiles(ctx)
	for i, e := range entries {
		entries[i] = a.Entry(ctx, e.Record, e.Private)
	}
	return entries, nil
}

// Update changes the project's context, and the rule files with it.
func (a *App) Update(ctx context.Context, u memory.Update) error {
	if err := a.Memory.Update(ctx, u); err != nil {
		return err
	}
	a.warnOf(RefreshRules(ctx, a.Memory))
	return nil
}

// Edit runs git's editor on .context.yaml, and records what was changed in it.
func (a *App) Edit(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) error {
	_ = a.OpenView(ctx) // a broken file has been warned of, and the editor is how it is mended
	if err := a.runEditor(ctx, a.ViewPath(), stdin, stdout, stderr); err != nil {
		return fmt.Errorf("%w; the next command takes in whatever it saved", err)
	}
	if err := a.Index.CatchUp(ctx); err != nil { // agents may have written meanwhile
		return err
	}
	if err := a.SyncViewAs(ctx, a.Actor.Origin); err != nil {
		return err
	}
	a.warnOf(RefreshRules(ctx, a.Memory))
	return nil
}
