package gitstore

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"
)

const (
	recordsRef = "refs/know/main"
	notesRef   = "refs/notes/know"
)

// A Store is a history of records.
type Store struct {
	refReader
	repo    *Repo
	private bool
}

// Shared returns the store whose records may reach teammates.
func (r *Repo) Shared() *Store { return &Store{refReader: r.refs(), repo: r} }

// Private returns the store whose records stay on this machine. It is a
// repository of its own because `git push --mirror` sends every ref.
func (r *Repo) Private() *Store {
	dir := filepath.Join(r.StateDir(), "private.git")
	return &Store{refReader: refReader{dir, runner{r.root, environWithout("GIT_DIR=" + dir)}}, repo: r, private: true}
}

// Tip returns the store's newest commit, or "" if it has none.
func (s *Store) Tip(ctx context.Context) (string, error) {
	if s.private && !exists(s.dir) {
		return "", nil
	}
	return s.tip(ctx, recordsRef)
}

// TipAt returns the commit that was the tip at a time, or "" if there was none.
func (s *Store) TipAt(ctx context.Context, when time.Time) (string, error) {
	tip, err := s.Tip(ctx)
	if err != nil {
		return "", err
	}
	return s.git.lastBefore(ctx, tip, when)
}

// ErrRewritten means that a later commit is not the earlier one plus records:
// the ref was rewound or edited, or the earlier commit is gone.
var ErrRewritten = errors.New("the history of " + recordsRef + " was rewritten")

type blob struct{ path, object string }

// added lists the files that commit to has and commit from lacks. Either may be "".
func (s *Store) added(ctx context.Context, from, to string) ([]blob, error) {
	var blobs []blob
	switch {
	case from == to:
	case to == "":
		return nil, ErrRewritten
	case from == "":
		out, err := s.git.run(ctx, "ls-tree", "-r", "-z", "--full-tree", to)
		if err != nil {
			return nil, err
		}
		for _, entry := range fields(out) { // mode type object TAB path
			meta, name, _ := strings.Cut(entry, "\t")
			blobs = append(blobs, blob{name, meta[strings.LastIndexByte(meta, ' ')+1:]})
		}
	default:
		out, err := s.git.run(ctx, "diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", from, to, "--")
		if err != nil && ctx.Err() == nil {
			return nil, fmt.Errorf("%w: %w", ErrRewritten, err)
		} else if err != nil {
			return nil, err
		}
		for entries := fields(out); len(entries) >= 2; entries = entries[2:] {
			meta := strings.Fields(entries[0]) // :mode mode object object status
			if meta[4] != "A" {
				return nil, ErrRewritten
			}
			blobs = append(blobs, blob{entries[1], meta[3]})
		}
	}
	return blobs, nil
}

// Added returns the ids of the records that arrived after commit from, up to commit to.
func (s *Store) Added(ctx context.Context, from, to string) ([]ID, error) {
	blobs, err := s.added(ctx, from, to)
	ids := make([]ID, len(blobs))
	for i, b := range blobs {
		ids[i] = ID(strings.TrimSuffix(path.Base(b.path), ".json"))
	}
	return ids, err
}

// A Skipped file is in a store, and stays there, but this version cannot use it.
type Skipped struct{ Path, Reason string }

// Read calls visit for each record that arrived after commit from, up to
// commit to. It streams them through a single git process.
func (s *Store) Read(ctx context.Context, from, to string, visit func(Record) error) ([]Skipped, error) {
	blobs, err := s.added(ctx, from, to)
	if len(blobs) == 0 {
		return nil, err
	}
	names := make([]string, len(blobs))
	for i, b := range blobs {
		names[i] = b.object
	}
	var skipped []Skipped
	err = s.git.readObjects(ctx, names, maxRecordBytes, func(i int, file []byte) error {
		if file == nil {
			return fmt.Errorf("the object of %s in %s is missing; `git fsck` says more", blobs[i].path, recordsRef)
		}
		switch record, err := Parse(file); {
		case err != nil:
			skipped = append(skipped, Skipped{blobs[i].path, err.Error()})
		case record.path() != blobs[i].path:
			skipped = append(skipped, Skipped{blobs[i].path, "its content does not match its id"})
		default:
			return visit(record)
		}
		return nil
	})
	return skipped, err
}

// maxPacks is under the 50 at which `git gc --auto` would repack everything.
const maxPacks = 30

func (s *Store) packs(suffix string) []string {
	dir := filepath.Join(s.dir, "objects", "pack")
	return filesEnding(dir, suffix)
}

// Fragmented reports whether Consolidate has work to do. Every write leaves a small pack.
func (s *Store) Fragmented() bool {
	// Git 2.39 cannot repack part of a partial clone, so that is left to `git gc`.
	return len(s.packs(".pack"))-len(s.packs(".keep")) > maxPacks && len(s.packs(".promisor")) == 0
}

// Consolidate joins the small packs. It leaves large ones alone and drops no object.
func (s *Store) Consolidate(ctx context.Context) error {
	_, err := s.git.run(ctx, "repack", "-d", "-l", "-q", "--geometric=2", "--no-write-bitmap-index")
	return err
}
