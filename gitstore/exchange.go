package gitstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

// Limits on what one merge takes from a remote.
const (
	MaxIncoming      = 250_000
	maxIncomingBytes = 256 << 20
)

// ErrTooMany means that the remote has more new files than the caller would take.
var ErrTooMany = errors.New("too many new records")

// A Parcel is what one store has and another lacks.
type Parcel struct {
	Records []Record
	Skipped []Skipped // these are left behind

	newer  map[string][]byte // by path: files of a later version, which are passed on unread
	stored []blob            // files that this repository has already, so that their names will do
}

// Size counts the files that would be stored.
func (p Parcel) Size() int { return len(p.Records) + len(p.newer) + len(p.stored) }

// Unread returns the files of a later version.
func (p Parcel) Unread() (files []Skipped) {
	for path := range p.newer {
		files = append(files, Skipped{path, errNewer.Error()})
	}
	return files
}

// pack reads and checks files.
func (s *Store) pack(ctx context.Context, blobs []blob) (Parcel, error) {
	blobs, tooLarge, err := s.bySize(ctx, blobs)
	if err != nil {
		return Parcel{}, err
	}
	p := Parcel{Skipped: tooLarge}
	err = s.readBlobs(ctx, blobs, func(b blob, file []byte) error {
		if err := p.add(b, file); err != nil {
			p.Skipped = append(p.Skipped, Skipped{b.path, plain.Clip(err.Error(), 200)})
		}
		return p.checkInvalid()
	})
	return p, cmp.Or(err, p.checkInvalid())
}

// add takes a file that is a record of this version or a later one, and otherwise says what is wrong with it.
func (p *Parcel) add(b blob, file []byte) error {
	switch record, err := b.parse(file); {
	case err == nil:
		p.Records = append(p.Records, record)
	case errors.Is(err, errNewer) && b.holds(file):
		if p.newer == nil {
			p.newer = map[string][]byte{}
		}
		p.newer[b.path] = file
	default:
		return err
	}
	return nil
}

// isPassedOn reports whether a file is a record of this version or a later one.
func (b blob) isPassedOn(file []byte) bool {
	_, err := b.parse(file)
	return err == nil || errors.Is(err, errNewer) && b.holds(file)
}

func (p Parcel) checkInvalid() error {
	if len(p.Skipped) > maxInvalid {
		return errTooManyInvalid
	}
	return nil
}

// holds reports whether a file is where its hash says, whatever its kind and version.
func (b blob) holds(file []byte) bool {
	return b.namesRecord() && path.Base(b.path)[1:] == hashOf(file)+".json"
}

// Incoming returns what the fetched commit theirs has, and the shared store's
// commit ours lacks. Their deletions and edits count for nothing.
func (remote Remote) Incoming(ctx context.Context, ours, theirs string, limit int) (Parcel, error) {
	s := remote.repo.Shared()
	if theirs == "" {
		return Parcel{}, nil
	}
	if err := s.checkCommit(ctx, theirs); err != nil {
		return Parcel{}, err
	}
	blobs, err := s.lacking(ctx, ours, theirs, limit)
	if err != nil {
		return Parcel{}, err
	}
	if remote.repo.partial() {
		if err := remote.fetchObjects(ctx, objectsOf(blobs)); err != nil {
			return Parcel{}, err
		}
	}
	return s.pack(ctx, blobs)
}

// Outgoing is the reverse of Incoming. [Remote.Outbox] needs far less memory.
func (remote Remote) Outgoing(ctx context.Context, ours, theirs string) (Parcel, error) {
	s := remote.repo.Shared()
	blobs, err := s.lacking(ctx, theirs, ours, MaxIncoming)
	if err != nil {
		return Parcel{}, err
	}
	return s.pack(ctx, blobs)
}

// Holds reports whether a commit of the shared store, or of a remote's, has a record.
func (r *Repo) Holds(ctx context.Context, commit string, record Record) (bool, error) {
	if commit == "" {
		return false, nil
	}
	out, err := r.git.run(ctx, "ls-tree", "--full-tree", "--name-only", commit, "--", record.path())
	return out != "", err
}

// Propose commits a batch on top of a remote's tips, and moves no ref. The
// result holds nothing of this clone's own history, so pushing it sends only the batch.
func (w *Writer) Propose(ctx context.Context, remote Remote, onto Tips, batch Batch) (Tips, error) {
	const records, notes = "refs/know/proposed", "refs/notes/know-proposed"
	stream := importStream{batch: batch}
	stream.records(records, onto.Records)
	stream.notes(notes, onto.Notes)
	fmt.Fprintf(&stream, "reset %s\n\nreset %s\n\n", records, notes)
	commits, err := remote.repo.Shared().fastImport(ctx, &stream)
	var tips Tips
	if batch.Size() > 0 {
		tips.Records, commits, _ = strings.Cut(commits, "\n")
	}
	tips.Notes = commits
	return tips, err
}
