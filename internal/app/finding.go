package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/trace"
)

// Recorded is the outcome of [App.Record].
type Recorded struct {
	memory.Recorded
	SameFile []index.Entry // for a decision, the latest of the others that are in force on its files
}

// Record stores a decision, a rejection or a lesson. Its files are taken from dir.
func (a *App) Record(ctx context.Context, dir string, f memory.Finding) (r Recorded, err error) {
	if f.Files, err = a.anchors(dir, f.Files); err != nil {
		return r, err
	}
	if r.Recorded, err = a.Memory.Record(ctx, f); err != nil {
		return r, err
	}
	// The record stands, so from here on a failure is only a warning.
	a.warnOfUnknown(ctx, f.Files)
	r.SameFile, err = a.onSameFile(ctx, r.Entry)
	a.warnOf(err)
	return r, nil
}

// Amend changes a decision, a rejection or a lesson. The amendment's files are taken from dir.
func (a *App) Amend(ctx context.Context, dir string, amendment memory.Amendment) (amended memory.Amended, err error) {
	if amendment.Files, err = a.anchors(dir, amendment.Files); err != nil {
		return amended, err
	}
	if amended, err = a.Memory.Amend(ctx, amendment); err != nil || !amended.Changed() {
		return amended, err
	}
	a.warnOfUnknown(ctx, amendment.Files)
	a.warnOf(trace.Follow(ctx, a.Memory)) // it may be another branch's, or of a reverted commit
	a.warnOf(RefreshRules(ctx, a.Memory))
	amended.Entry = a.Entry(ctx, amended.Entry.Record, amended.Entry.Private)
	for i, e := range amended.Rejected {
		amended.Rejected[i] = a.Entry(ctx, e.Record, e.Private)
	}
	return amended, nil
}

func (a *App) anchors(dir string, files []string) (anchors []string, err error) {
	for _, file := range files {
		anchor, err := a.AnchorOfFile(dir, file)
		if err != nil {
			return nil, err
		}
		anchors = append(anchors, anchor)
	}
	return anchors, nil
}

// warnOfUnknown points out the anchors that may be typos. They may also be files that are yet to be written.
func (a *App) warnOfUnknown(ctx context.Context, anchors []string) {
	for _, anchor := range anchors {
		known, err := a.IsKnownPath(ctx, anchor)
		a.warnOf(err)
		if !known && err == nil {
			a.warn(fmt.Sprintf("there is no file %q here or in git; if that is a slip, `git know amend ID --file PATH` corrects it", anchor))
		}
	}
}

// onSameFile returns the other decisions in force on a decision's files, or on their former names.
func (a *App) onSameFile(ctx context.Context, decision index.Entry) ([]index.Entry, error) {
	const most = 20
	if decision.Kind != gitstore.Decision || len(decision.Files) == 0 {
		return nil, nil
	}
	renames, err := a.Index.Renames(ctx, decision.Files)
	if err != nil {
		return nil, fmt.Errorf("following renames: %w", err)
	}
	files := slices.Clone(decision.Files)
	for _, rename := range renames {
		files = append(files, rename.From)
	}
	found, err := a.Recall.Find(ctx, index.Query{Kinds: []gitstore.Kind{gitstore.Decision}, Files: files, Limit: most + 1})
	return slices.DeleteFunc(found, func(e index.Entry) bool { return e.ID == decision.ID }), err
}
