package gitstore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/safefile"
)

const (
	maxAttempts = 12
	// Git holds a ref's lock for a moment, so one this old was left by a killed process.
	staleLockAge = 2 * time.Second
)

// A Writer holds the repository's write lock, which covers both stores.
type Writer struct {
	repo   *Repo
	unlock func()
}

// Lock waits for other writers until ctx ends, or the one at work shows no sign of life.
func (r *Repo) Lock(ctx context.Context) (*Writer, error) {
	unlock, err := safefile.Lock(ctx, filepath.Join(r.StateDir(), "write.lock"))
	if err != nil {
		return nil, err
	}
	return &Writer{r, unlock}, nil
}

// Unlock lets the next writer in.
func (w *Writer) Unlock() { w.unlock() }

// A Batch is what one commit adds.
type Batch struct {
	Parcel                      // its records are sealed
	Notes     map[string]string // the whole new note of each working commit; "" removes it
	Merges    string            // the fetched commit that the records came from, if they did
	Committer Author
}

// Append commits a batch, and returns the store's tip before and after. When
// it returns nil the records are on disk, and survive a crash or a gc.
func (w *Writer) Append(ctx context.Context, s *Store, batch Batch) (before, after string, err error) {
	for _, r := range batch.Records {
		if r.file == nil {
			return "", "", errors.New("gitstore: a record was not sealed")
		}
	}
	if s.private {
		if err := s.create(ctx); err != nil {
			return "", "", err
		}
		return s.commit(ctx, batch)
	}
	if err := s.repo.NoticeLoss(ctx, nil); err != nil {
		return "", "", err
	}
	if before, after, err = s.commit(ctx, batch); err == nil {
		_ = s.repo.noteTip(after) // the records are stored, and an older tip still tells of most losses
	}
	return before, after, err
}

// commit writes a batch, and tries again if git refuses.
func (s *Store) commit(ctx context.Context, batch Batch) (before, after string, err error) {
	for attempt := 1; ; attempt++ {
		tip, err := s.Tip(ctx)
		if err != nil {
			return "", "", err
		}
		// The two refs move one after the other, so a retry may need only the notes.
		landed := after != "" && tip == after
		notesTip, err := s.tip(ctx, notesRef)
		if err != nil {
			return "", "", err
		}
		stream := importStream{batch: batch, attempt: attempt}
		if !landed {
			before = tip
			stream.records(recordsRef, tip)
		}
		stream.notes(notesRef, notesTip)
		commits, err := s.fastImport(ctx, &stream)
		if batch.Size() == 0 {
			after = tip
		} else if !landed {
			after, _, _ = strings.Cut(commits, "\n")
		}
		if err == nil {
			return before, after, nil
		}
		if attempt == maxAttempts || ctx.Err() != nil {
			return "", "", err
		}
		s.breakStaleLocks()
		time.Sleep(time.Duration(attempt)*40*time.Millisecond + rand.N(20*time.Millisecond))
	}
}

// fastImport writes objects, then moves each ref if that is a fast-forward,
// which makes it a compare-and-swap. It returns the commits, a line each.
func (s *Store) fastImport(ctx context.Context, stream *importStream) (string, error) {
	s.removeStrayKeeps()
	started := time.Now()
	// It is never killed, since that could leave a lock on the ref. If we die
	// first, it sees no "done" and changes nothing.
	cmd := s.git.command(context.WithoutCancel(ctx),
		"-c", "fastimport.unpackLimit=0", // a parallel `gc --prune=now` takes loose objects, but not a kept pack
		"-c", "core.fsync=committed,reference",
		"-c", "core.hooksPath="+os.DevNull,
		"fast-import", "--quiet", "--done")
	if !s.private {
		cmd.Args = append(cmd.Args, "--export-pack-edges="+s.repo.packList())
	}
	var stderr bytes.Buffer
	stream.WriteString("done\n")
	cmd.Stdin, cmd.Stderr = stream, &stderr
	out, err := cmd.Output()
	if err != nil && cmd.Process != nil {
		s.clearUpAfter(cmd.Process.Pid, started)
	}
	return strings.TrimSpace(string(out)), failure(context.WithoutCancel(ctx), "fast-import", err, stderr.String())
}

// removeStrayKeeps removes what a fast-import leaves if it is killed while it puts its pack in place.
// A repeated command may write the very same pack, and git refuses one whose .keep file is there.
func (s *Store) removeStrayKeeps() {
	for _, keep := range s.packs(".keep") {
		if exists(strings.TrimSuffix(keep, ".keep") + ".idx") {
			continue
		}
		if safefile.Stat(keep).Size == 0 || isKeptByFastImport(keep) { // git makes the file, and then writes its name in it
			_ = os.Remove(keep) // if it stays, git reports it
		}
	}
}

// clearUpAfter removes what a failed fast-import leaves. A leftover is harmless, so errors are too.
func (s *Store) clearUpAfter(pid int, started time.Time) {
	for _, dir := range []string{s.dir, s.repo.gitDir} {
		_ = os.Remove(filepath.Join(dir, fmt.Sprintf("fast_import_crash_%d", pid)))
	}
	for _, keep := range s.packs(".keep") {
		info, err := os.Stat(keep)
		if err == nil && info.ModTime().After(started.Add(-time.Second)) && isKeptByFastImport(keep) {
			_ = os.Remove(keep)
		}
	}
}

func isKeptByFastImport(keep string) bool { return safefile.Holds(keep, []byte("fast-import")) }

func (s *Store) breakStaleLocks() {
	for _, ref := range []string{recordsRef, notesRef} {
		lock := filepath.Join(s.dir, ref+".lock")
		if info, err := os.Stat(lock); err == nil && time.Since(info.ModTime()).Abs() > staleLockAge {
			_ = os.Remove(lock) // if it stays, the next attempt reports it
		}
	}
}

func filesEnding(dir, suffix string) []string {
	entries, _ := os.ReadDir(dir) // a missing directory has no files
	var paths []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// An importStream is the input of one git fast-import.
type importStream struct {
	bytes.Buffer
	batch   Batch
	attempt int
}

func (s *importStream) records(ref, parent string) {
	if s.batch.Size() == 0 {
		return
	}
	if parent == "" && s.batch.Merges != "" {
		// The fetched history must not become ours: its trees were never checked.
		s.commit(ref, "")
	}
	s.commit(ref, parent)
	if s.batch.Merges != "" {
		fmt.Fprintf(s, "merge %s\n", s.batch.Merges)
	}
	for path, content := range s.batch.newer {
		s.file(path, content)
	}
	for _, r := range s.batch.Records {
		s.file(r.path(), r.file)
	}
	for _, b := range s.batch.stored {
		fmt.Fprintf(s, "M 100644 %s %s\n", b.object, b.path)
	}
	s.WriteString("\nget-mark :1\n")
}

// notes writes files, because fast-import's own note command reads the whole
// notes tree. Git finds a note at any depth, and chooses its own when it
// rewrites the tree, so the other depths are cleared.
func (s *importStream) notes(ref, parent string) {
	if len(s.batch.Notes) == 0 {
		return
	}
	s.commit(ref, parent)
	for commit, note := range s.batch.Notes {
		path := commit[:2] + "/" + commit[2:]
		fmt.Fprintf(s, "D %s\nD %s\nD %s/%s\n", commit, path, path[:5], path[5:])
		if note != "" {
			s.file(path, []byte(note))
		}
	}
	s.WriteString("\nget-mark :1\n")
}

func (s *importStream) commit(ref, parent string) {
	// Reading merges what was fetched, and that must work before git has an identity.
	author, now := cmp.Or(s.batch.Committer, Author{Name: "git know"}), time.Now()
	fmt.Fprintf(s, "commit %s\nmark :1\ncommitter %s <%s> %d %s\n", ref, author.Name, author.Email, now.Unix(), now.Format("-0700"))
	s.data([]byte(s.message()))
	if parent != "" {
		fmt.Fprintf(s, "from %s\n", parent)
	}
}

func (s *importStream) message() string {
	const listed = 50
	records := s.batch.Records
	message := "Update"
	if len(records) > 0 {
		message = plain.Clip(records[0].Line(), 100)
	}
	if s.batch.Merges != "" {
		message = "Merge " + message
	}
	if len(records) > 1 {
		message += fmt.Sprintf(" (and %d more)\n", s.batch.Size()-1)
		for _, r := range records[1:min(len(records), listed)] {
			message += "\n" + r.Line()
		}
	}
	if s.attempt > 1 {
		// An identical commit would reuse the pack of the failed attempt, which a gc may be deleting.
		message += fmt.Sprintf("\n\nAttempt: %d", s.attempt)
	}
	return message + "\n"
}

func (s *importStream) file(path string, content []byte) {
	fmt.Fprintf(s, "M 100644 inline %s\n", path)
	s.data(content)
}

func (s *importStream) data(content []byte) {
	fmt.Fprintf(s, "data %d\n%s\n", len(content), content)
}
