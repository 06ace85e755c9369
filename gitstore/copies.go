package gitstore

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// copiesRef, in the private store, has the records that others erased. It is
// apart from the records, so that no cache, backup or private push gets them.
const copiesRef = "refs/know/erased"

// A Copy is a record that another clone has erased. It is kept privately for a while, so that the user can bring it back.
type Copy struct {
	Record
	Kept time.Time // since when, to the second
}

// Copies returns what [Writer.KeepCopies] was last given, oldest first. With none it starts no process.
func (r *Repo) Copies(ctx context.Context) (copies []Copy, err error) {
	s := r.Private()
	if !exists(s.dir) {
		return nil, nil
	}
	tip, err := s.tip(ctx, copiesRef)
	if err != nil || tip == "" {
		return nil, err
	}
	blobs, err := s.added(ctx, "", tip)
	if err != nil {
		return nil, err
	}
	err = s.readBlobs(ctx, blobs, func(b blob, file []byte) error {
		dir, _, _ := strings.Cut(b.path, "/")       // the path is SECONDS/ID.json
		seconds, _ := strconv.ParseInt(dir, 10, 64) // without a time, it is overdue
		if record, err := Parse(file); err == nil {
			copies = append(copies, Copy{record, time.Unix(seconds, 0)})
		}
		return nil
	})
	return copies, err
}

// KeepCopies makes these the only copies. The objects of the others stay until [Writer.Prune].
func (w *Writer) KeepCopies(ctx context.Context, copies []Copy) error {
	s := w.repo.Private()
	if err := s.create(ctx); err != nil {
		return err
	}
	awaitOrBreak(s.dir + "/" + copiesRef + ".lock")
	if len(copies) == 0 {
		_, err := s.git.run(ctx, "update-ref", "-d", copiesRef)
		return err
	}
	var stream importStream
	stream.WriteString("feature force\n") // nothing but the holder of the write lock moves this ref
	stream.commit(copiesRef, "")
	for _, c := range copies {
		stream.file(fmt.Sprintf("%d/%s.json", c.Kept.Unix(), c.ID), c.file)
	}
	stream.WriteString("\n")
	_, err := s.fastImport(ctx, &stream)
	return err
}
