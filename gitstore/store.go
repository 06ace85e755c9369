package gitstore

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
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
	return &Store{refReader: r.bareAt(dir), repo: r, private: true}
}

// bareAt reads a bare repository of ours. Git still runs in the work tree, from which a relative address starts.
func (r *Repo) bareAt(dir string) refReader {
	return refReader{dir, runner{dir: r.root, env: environWithout("GIT_DIR=" + dir)}}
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

// A blob is a file of a store, and how it differs between two commits.
type blob struct{ path, object, status string }

// id is that of the record which a file's name promises.
func (b blob) id() ID { return ID(strings.TrimSuffix(path.Base(b.path), ".json")) }

func objectsOf(blobs []blob) []string {
	objects := make([]string, len(blobs))
	for i, b := range blobs {
		objects[i] = b.object
	}
	return objects
}

// walk visits the files that differ between commit from, which may be "", and commit to.
func (s *Store) walk(ctx context.Context, from, to string, visit func(blob) error) error {
	args := []string{"diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", from, to, "--"}
	if from == "" {
		args = []string{"ls-tree", "-r", "-z", "--full-tree", to}
	}
	return s.git.unattended().stream(ctx, "", args, func(out *bufio.Reader) error {
		field := func() (string, error) {
			text, err := out.ReadSlice(0) // which refuses a path longer than its buffer
			return strings.TrimSuffix(string(text), "\x00"), err
		}
		for {
			entry, err := field()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			meta, name, _ := strings.Cut(entry, "\t")
			var b blob
			if words := strings.Fields(meta); from == "" { // mode type object TAB path
				b = blob{name, words[2], "A"}
			} else if name, err = field(); err == nil { // :mode mode object object status
				b = blob{name, words[3], words[4]}
			} else {
				return err
			}
			if err := visit(b); err != nil {
				return err
			}
		}
	})
}

// added lists the files that commit to has and commit from lacks. Either may be "".
func (s *Store) added(ctx context.Context, from, to string) (blobs []blob, err error) {
	switch {
	case from == to:
		return nil, nil
	case to == "":
		return nil, ErrRewritten
	}
	err = s.walk(ctx, from, to, func(b blob) error {
		if blobs = append(blobs, b); b.status != "A" {
			return ErrRewritten
		}
		return nil
	})
	if err != nil && from != "" && ctx.Err() == nil && !errors.Is(err, ErrRewritten) {
		err = fmt.Errorf("%w: %w", ErrRewritten, err)
	}
	if err != nil {
		return nil, err
	}
	return blobs, nil
}

// Added returns the ids of the records that arrived after commit from, up to commit to.
func (s *Store) Added(ctx context.Context, from, to string) ([]ID, error) {
	blobs, err := s.added(ctx, from, to)
	ids := make([]ID, len(blobs))
	for i, b := range blobs {
		ids[i] = b.id()
	}
	return ids, err
}

// A Skipped file is one that this version cannot use.
type Skipped struct{ Path, Reason string }

// Read calls visit for each record that arrived after commit from, up to
// commit to. It streams them through a single git process.
func (s *Store) Read(ctx context.Context, from, to string, visit func(Record) error) ([]Skipped, error) {
	blobs, err := s.added(ctx, from, to)
	if len(blobs) == 0 {
		return nil, err
	}
	var skipped []Skipped
	err = s.readBlobs(ctx, blobs, func(b blob, file []byte) error {
		if file == nil {
			return fmt.Errorf("the object of %s in %s is missing; `git fsck` says more", b.path, recordsRef)
		}
		record, err := b.parse(file)
		if err != nil {
			skipped = append(skipped, Skipped{b.path, err.Error()})
			return nil
		}
		return visit(record)
	})
	return skipped, err
}

func (s *Store) readBlobs(ctx context.Context, blobs []blob, visit func(blob, []byte) error) error {
	return s.git.readObjects(ctx, objectsOf(blobs), maxRecordBytes, func(i int, file []byte) error { return visit(blobs[i], file) })
}

func (b blob) parse(file []byte) (Record, error) {
	record, err := Parse(file)
	if err == nil && record.path() != b.path {
		err = errors.New("its content does not match its id")
	}
	return record, err
}
