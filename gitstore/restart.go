package gitstore

import (
	"context"
	"errors"
	"fmt"
)

// Restart starts the private store's history afresh, without these records,
// and returns its new tip. Their objects stay until Prune.
func (w *Writer) Restart(ctx context.Context, s *Store, without []Record) (string, error) {
	tip, err := s.Tip(ctx)
	if !s.private || tip == "" {
		return "", errors.Join(err, errors.New("gitstore: only a private store with a history can start afresh"))
	}
	tree, err := s.git.run(ctx, "rev-parse", tip+"^{tree}")
	if err != nil {
		return "", err
	}
	s.breakStaleLocks()
	var stream importStream
	stream.WriteString("feature force\n") // nothing but the holder of the write lock moves this ref
	stream.commit(recordsRef, "")
	fmt.Fprintf(&stream, "M 040000 %s \"\"\n", tree)
	for _, r := range without {
		fmt.Fprintf(&stream, "D %s\n", r.path())
	}
	stream.WriteString("\nget-mark :1\n")
	return s.fastImport(ctx, &stream)
}

// Prune deletes the objects that the private store's history no longer has.
func (w *Writer) Prune(ctx context.Context, s *Store) error {
	if !s.private {
		return errors.New("gitstore: the user's own repository is never pruned")
	}
	if err := s.repack(ctx, "-a"); err != nil {
		return err
	}
	_, err := s.git.run(ctx, "prune", "--expire=now")
	return err
}
