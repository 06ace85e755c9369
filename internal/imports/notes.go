package imports

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/text"
)

// putNotes makes the records say what the files of notes do.
func (im *importer) putNotes(ctx context.Context) error {
	stored := im.storedNotes()
	im.coverDeleted(stored)
	stored = slices.DeleteFunc(stored, func(r gitstore.Record) bool { return !im.revisions.covers(r) })
	if im.holdings.keys == nil && len(stored) == 0 {
		return nil
	}
	im.readOtherHolders(ctx, stored)
	var gone []gitstore.Record
	for _, r := range stored {
		if h := im.holdings.byKey[r.Key]; h != nil {
			h.askedFor = true // it has moved to another file
		} else {
			gone = append(gone, r)
		}
	}
	keys := slices.DeleteFunc(im.holdings.keys, func(key string) bool { return !im.holdings.byKey[key].askedFor })
	im.pairEdits(gone, keys)
	for _, key := range keys {
		h := im.holdings.byKey[key]
		r, err := im.recordOf(ctx, key, h)
		if err != nil {
			return err
		}
		im.revisions.put(r, h.tracked == nil)
	}
	return nil
}

func (im *importer) storedNotes() (stored []gitstore.Record) {
	for _, key := range slices.Sorted(maps.Keys(im.revisions.live)) {
		if strings.HasPrefix(key, index.NotePrefix) {
			stored = append(stored, im.revisions.live[key][0].Record)
		}
	}
	return stored
}

// nameOf is the reverse of source. It reports false for a file that is not in the tree.
func (im *importer) nameOf(source string) (string, bool) {
	if im.inside {
		return source, !strings.HasPrefix(source, "../")
	}
	rest, found := strings.CutPrefix(source, im.alias+"/")
	return path.Join(im.dir, rest), found
}

// coverDeleted lets the import of a directory speak for the files that were deleted from it. A shared
// record's file that this checkout never had is not one of them, since the checkout may only be behind.
func (im *importer) coverDeleted(stored []gitstore.Record) {
	for _, r := range stored {
		for _, source := range sourcesOf(r) {
			name, inTree := im.nameOf(source)
			if !inTree || im.only != "" || im.dir != "." && !strings.HasPrefix(name, im.dir+"/") {
				continue
			}
			_, err := fs.Stat(im.tree, name)
			wasHere := im.revisions.live[r.Key][0].Private || !im.added[name].IsZero()
			if errors.Is(err, fs.ErrNotExist) && wasHere {
				im.sources[source] = true
			}
		}
	}
}

// readOtherHolders reads the files that were not asked for, and may hold the same notes.
func (im *importer) readOtherHolders(ctx context.Context, stored []gitstore.Record) {
	var names []string
	for name := range im.paths {
		if im.inside && im.holdsInstructions(name) && !isOurs(name) {
			names = append(names, name)
		}
	}
	for _, r := range stored {
		for _, source := range sourcesOf(r) {
			if name, inTree := im.nameOf(source); inTree && (im.isOwn || im.holdsInstructions(name)) {
				names = append(names, name)
			}
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if !im.holdings.read[name] {
			_, _ = im.hold(ctx, []string{name}, false) // one that cannot be read holds nothing
		}
	}
}

// pairEdits has each new note replace the one that is gone and was most like it.
func (im *importer) pairEdits(gone []gitstore.Record, keys []string) {
	const leastLikeness = 0.5
	fresh := map[string]text.Terms{}
	for _, key := range keys {
		if im.revisions.live[key] == nil && !im.revisions.overruled[key] {
			fresh[key] = text.TermsOf(im.holdings.byKey[key].Text)
		}
	}
	for _, old := range gone {
		terms := text.TermsOf(old.Text)
		best, bestLikeness := "", 0.0
		for _, key := range keys {
			if likeness := terms.Likeness(fresh[key]); likeness > bestLikeness {
				best, bestLikeness = key, likeness
			}
		}
		if bestLikeness >= leastLikeness {
			im.revisions.rekey(old.Key, best)
			delete(fresh, best)
		}
	}
}

func (im *importer) recordOf(ctx context.Context, key string, h *holding) (r gitstore.Record, err error) {
	sources := slices.Compact(slices.Sorted(slices.Values(h.sources)))
	r = fromFile(gitstore.Lesson, sources[0], key, h.modified)
	switch {
	case im.isOwn:
		r.Origin = gitstore.Agent
		r.Author, err = im.m.Author()
	case h.tracked != nil:
		first := slices.Min(h.tracked)
		r.Author = gitstore.Author{Name: first, Email: first}
		r.Time, err = im.firstCommitted(ctx, first, h.modified)
	}
	if err != nil {
		return r, err
	}
	r.Text, r.Reason, r.Files = h.Text, h.Reason, asAnchors(h.anchors)
	r.Detail, err = json.Marshal(index.Note{Sources: sources})
	return r, err
}

// firstCommitted is a time that every clone agrees on, if the file has been committed.
func (im *importer) firstCommitted(ctx context.Context, name string, otherwise time.Time) (time.Time, error) {
	if _, asked := im.added[name]; !asked {
		added, err := im.m.Repo.FirstAdded(ctx, im.m.At.Head, name)
		if err != nil {
			return otherwise, err
		}
		im.added[name] = added[name]
	}
	if im.added[name].IsZero() {
		return otherwise, nil
	}
	return im.added[name], nil
}
