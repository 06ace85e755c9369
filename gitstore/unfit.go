package gitstore

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// ErrUnfit, from [Remote.Incoming], means that a fetched commit is junk, or is past every limit, so that trying it again is no use.
var ErrUnfit = errors.New("it cannot be a store of records")

// A few trees that name each other can stand for billions of files, so everything that is walked is counted.
const (
	maxDirectories = 100_000 // a store has about 1,000 for each kind
	maxTreeBytes   = 1 << 20 // a store of ten million records has none this large
	maxInvalid     = 1000
)

var errTooManyInvalid = fmt.Errorf("%w: over %d of its files are invalid", ErrUnfit, maxInvalid)

// namesRecord reports whether a file's path is one that a record of some kind and version could have.
func (b blob) namesRecord() bool {
	kind, _, _ := strings.Cut(b.path, "/")
	id := b.id()
	isKind := len(kind) <= 32 && strings.Trim(kind, "abcdefghijklmnopqrstuvwxyz") == ""
	return isKind && id.isWellFormed() && b.path == Record{Kind: Kind(kind), ID: id}.path()
}

// checkCommit refuses a ref that names a tree, a blob or a tag.
func (s *Store) checkCommit(ctx context.Context, object string) error {
	kind, err := s.git.run(ctx, "cat-file", "-t", object)
	if err == nil && kind != "commit" {
		return fmt.Errorf("%w: it is a %s, and not a commit", ErrUnfit, kind)
	}
	return err
}

// bySize sets aside the files that are too large to be records, without reading any, and refuses too much in all.
func (s *Store) bySize(ctx context.Context, blobs []blob) (readable []blob, skipped []Skipped, err error) {
	if len(blobs) == 0 {
		return nil, nil, nil
	}
	out, err := s.git.unattended().feed(ctx, strings.Join(objectsOf(blobs), "\n")+"\n", "cat-file", "--batch-check=%(objectsize)", "--buffer")
	if err != nil {
		return nil, nil, err
	}
	total := 0
	for i, line := range strings.SplitN(out, "\n", len(blobs)) {
		size, _ := strconv.Atoi(line) // one that is missing costs nothing to read
		if size > maxRecordBytes {
			skipped = append(skipped, Skipped{blobs[i].path, errTooLarge.Error()})
			continue
		}
		if total += size; total > maxIncomingBytes {
			return nil, nil, fmt.Errorf("%w: %w: the limit is %d MiB at a time", ErrUnfit, ErrTooMany, maxIncomingBytes>>20)
		}
		readable = append(readable, blobs[i])
	}
	return readable, skipped, nil
}
