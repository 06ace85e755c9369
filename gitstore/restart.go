package gitstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/safefile"
)

// A fresh start is a commit with no parent, and with the files of a ref's tip but for some changes.
type freshStart struct {
	ref, tip string
	remove   []string          // paths
	replace  map[string][]byte // by path
	when     time.Time
}

// commitFresh writes the commit, and moves no ref.
func (s *Store) commitFresh(ctx context.Context, start freshStart) (string, error) {
	const scratch = "refs/know/afresh"
	tree, err := s.git.run(ctx, "rev-parse", start.tip+"^{tree}")
	if err != nil {
		return "", err
	}
	var stream importStream
	fmt.Fprintf(&stream, "commit %s\nmark :1\ncommitter git know <> %d +0000\n", scratch, start.when.Unix())
	stream.data([]byte("Start afresh from " + start.tip + "\n"))
	fmt.Fprintf(&stream, "M 040000 %s \"\"\n", tree)
	for _, path := range start.remove {
		fmt.Fprintf(&stream, "D %s\n", path)
	}
	for path, content := range start.replace {
		stream.file(path, content)
	}
	fmt.Fprintf(&stream, "\nget-mark :1\nreset %s\n\n", scratch)
	return s.fastImport(ctx, &stream)
}

// moveTo moves a ref only from the tip that was read, so that what arrived meanwhile is not lost.
func (s *Store) moveTo(ctx context.Context, start freshStart, commit string) error {
	awaitOrBreak(filepath.Join(s.dir, start.ref+".lock"))
	_, err := s.git.run(context.WithoutCancel(ctx), "-c", "core.fsync=committed,reference", "-c", "core.hooksPath="+os.DevNull,
		"update-ref", start.ref, commit, start.tip)
	return err
}

// awaitOrBreak waits for git to free a ref's lock, and removes one that a killed process left.
func awaitOrBreak(lock string) {
	for deadline := time.Now().Add(staleLockAge); exists(lock); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			_ = os.Remove(lock) // if it stays, git reports it
			return
		}
	}
}

// Restart starts the private store's history afresh, without these records,
// and returns its new tip. Their objects stay until Prune.
func (w *Writer) Restart(ctx context.Context, s *Store, without []Record) (string, error) {
	tip, err := s.Tip(ctx)
	if !s.private || tip == "" {
		return "", errors.Join(err, errors.New("gitstore: only a private store with a history can start afresh"))
	}
	start := freshStart{ref: recordsRef, tip: tip, when: time.Now()}
	for _, r := range without {
		start.remove = append(start.remove, r.path())
	}
	commit, err := s.commitFresh(ctx, start)
	if err != nil {
		return "", err
	}
	return commit, s.moveTo(ctx, start, commit)
}

// RestartShared gives the shared store and its notes a new history without the erased records, each only if its
// history has one. It also takes them out of [Repo.Lost]. Their objects stay until [Repo.DropObjects].
func (w *Writer) RestartShared(ctx context.Context, erasedIDs []ID) error {
	s := w.repo.Shared()
	for _, ref := range []string{notesRef, recordsRef} {
		start, needed, err := s.planFreshStart(ctx, ref, ref == notesRef, erasedIDs, Tips{})
		if err != nil {
			return err
		}
		if !needed {
			continue
		}
		start.when = time.Now()
		commit, err := s.commitFresh(ctx, start)
		if err != nil {
			return err
		}
		move := s.moveTo
		if ref == recordsRef {
			move = s.moveOnPurpose
		}
		if err := move(ctx, start, commit); err != nil {
			return err
		}
	}
	return w.repo.keepLost(w.repo.lostFiles(), erasedIDs)
}

// planFreshStart says what a ref of records or of notes must lose, and whether its history has anything erased.
// It does not look behind the tips that are known to be clean.
func (s *Store) planFreshStart(ctx context.Context, ref string, isNotes bool, erasedIDs []ID, clean Tips) (start freshStart, needed bool, err error) {
	start.ref = ref
	paths := pathsOf(erasedIDs)
	if start.tip, err = s.tip(ctx, ref); err != nil || start.tip == "" || len(paths) == 0 {
		return start, false, err
	}
	if isNotes {
		return s.planFreshNotes(ctx, start, shortsOf(erasedIDs), clean.Notes)
	}
	start.remove = paths
	input := revisionsSince(clean.Records, start.tip) + "--\n" + strings.Join(paths, "\n") + "\n"
	touching, err := s.git.unattended().feed(ctx, input, "rev-list", "--max-count=1", "--full-history", "--ignore-missing", "--stdin")
	return start, touching != "", err
}

// revisionsSince is the input by which rev-list reads what a tip has and an earlier one, which may be "", has not.
func revisionsSince(earlier, tip string) string {
	if earlier == "" {
		return tip + "\n"
	}
	return tip + "\n^" + earlier + "\n"
}

func (s *Store) planFreshNotes(ctx context.Context, start freshStart, erasedIDs shorts, clean string) (_ freshStart, needed bool, err error) {
	listed, err := s.git.offline().feed(ctx, revisionsSince(clean, start.tip),
		"rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing", "--stdin")
	if err != nil {
		return start, false, err
	}
	err = s.git.readObjects(ctx, strings.Fields(listed), maxRecordBytes, func(_ int, content []byte) error {
		needed = needed || erasedIDs.namedIn(content)
		return nil
	})
	if err != nil || !needed {
		return start, false, err
	}
	notes, err := s.added(ctx, "", start.tip)
	if err != nil {
		return start, false, err
	}
	start.replace = map[string][]byte{}
	err = s.readBlobs(ctx, notes, func(b blob, note []byte) error {
		rest := erasedIDs.takenFrom(note)
		isOfCommit := IsObjectName(strings.ReplaceAll(b.path, "/", ""))
		switch {
		case !isOfCommit, len(rest) == len(note): // it stays as it is
		case len(rest) == 0:
			start.remove = append(start.remove, b.path)
		default:
			start.replace[b.path] = rest
		}
		return nil
	})
	return start, true, err
}

// recordLine is the start of [Record.Line], the one form in which notes and commit messages quote a record.
var recordLine = plain.Pattern(`^(?:Merge )?([A-Z][0-9a-z]{5}) [a-z]+: `)

// shorts is a set of short ids.
type shorts map[string]bool

func shortsOf(ids []ID) shorts {
	set := shorts{}
	for _, id := range ids {
		set[id.Short()] = true
	}
	return set
}

func (set shorts) hasLine(line []byte) bool {
	line = bytes.TrimPrefix(line, []byte("Merge "))
	return len(line) > shortIDLength && set[string(line[:shortIDLength])] && recordLine().Match(line)
}

// namedIn reports whether a note or a commit has the line of one of the records.
func (set shorts) namedIn(content []byte) bool { return len(set.takenFrom(content)) < len(content) }

// takenFrom returns a note or a commit without the lines of the records.
func (set shorts) takenFrom(content []byte) (rest []byte) {
	for line := range bytes.Lines(content) {
		if !set.hasLine(line) {
			rest = append(rest, line...)
		}
	}
	return rest
}

// Prune deletes the objects that the private store's history no longer has.
func (w *Writer) Prune(ctx context.Context, s *Store) error {
	if !s.private {
		return errors.New("gitstore: the user's own repository is never pruned")
	}
	if !exists(s.dir) {
		return nil
	}
	// With the write lock held, each of these was left by a killed process.
	for _, keep := range s.packs(".keep") {
		if err := safefile.Remove(keep); err != nil {
			return err
		}
	}
	if _, err := s.git.run(ctx, "reflog", "expire", "--expire=all", "--all"); err != nil {
		return err
	}
	if err := s.repack(ctx, "-a"); err != nil {
		return err
	}
	for _, pack := range s.packs(".pack") {
		isUnfinished := strings.HasPrefix(filepath.Base(pack), ".tmp-")
		if isUnfinished || !exists(strings.TrimSuffix(pack, ".pack")+".idx") {
			if err := removePack(pack); err != nil {
				return err
			}
		}
	}
	_, err := s.git.run(ctx, "prune", "--expire=now")
	return err
}
