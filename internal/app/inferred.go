package app

import (
	"context"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/recall"
)

// keptPrivate is the claim of a private link whose records the user has chosen not to share.
const keptPrivate index.How = "private"

// Unreviewed returns the inferred findings that the user has not yet shared, kept private or forgotten, oldest first.
func (a *App) Unreviewed(ctx context.Context) ([]index.Entry, error) {
	entries, err := a.Recall.List(ctx, recall.Filter{Kinds: memory.FindingKinds(), Private: true, Inferred: true, Anywhere: true})
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e index.Entry) bool { return !e.Private }) // those that have been shared
	var ids []gitstore.ID
	for _, e := range entries {
		ids = append(ids, e.ID)
	}
	links, err := a.Index.Ties(ctx, ids)
	slices.Reverse(entries)
	return slices.DeleteFunc(entries, func(e index.Entry) bool {
		return slices.ContainsFunc(links[e.ID], func(link index.Tie) bool { return link.How == keptPrivate })
	}), err
}

// KeepPrivate notes that the user has seen an inferred finding, so that it no longer waits.
func (a *App) KeepPrivate(ctx context.Context, id gitstore.ID) error {
	return a.Write(ctx, func(d *memory.Draft) error {
		return d.Link(index.Link{How: keptPrivate, Records: []gitstore.ID{id}}, true)
	})
}
