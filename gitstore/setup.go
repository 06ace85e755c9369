package gitstore

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/safefile"
)

func (r *Repo) enabledFile() string { return filepath.Join(r.StateDir(), "enabled") }

// Enabled reports whether git know is set up in this repository.
func (r *Repo) Enabled() bool { return exists(r.enabledFile()) }

// Enable sets up the private store, and keeps the given
// repository-relative working files out of `git status`. It is safe to repeat.
func (r *Repo) Enable(ctx context.Context, workingFiles []string) error {
	if err := os.MkdirAll(r.StateDir(), 0o700); err != nil {
		return err
	}
	writer, err := r.Lock(ctx)
	if err != nil {
		return err
	}
	defer writer.Unlock()
	if err := errors.Join(r.Private().create(ctx), r.exclude(workingFiles), r.noteFirstBranch(ctx)); err != nil {
		return err
	}
	return safefile.Write(r.enabledFile(), nil, safefile.Private)
}

// create makes the private repository. It appears whole or not at all.
func (s *Store) create(ctx context.Context) error {
	if exists(s.dir) {
		return nil
	}
	temp := s.dir + ".new"
	if err := os.RemoveAll(temp); err != nil {
		return err
	}
	git := runner{dir: s.repo.root, env: environWithout()}
	if _, err := git.run(ctx, "init", "--quiet", "--bare", "--template=", temp); err != nil {
		return err
	}
	return safefile.Rename(temp, s.dir)
}

const (
	excludeBegin = "# git know: begin\n"
	excludeEnd   = "# git know: end\n"
)

// exclude makes our block of info/exclude list exactly these paths. The block
// goes first, so that the user's own lines override it and keep their bytes.
func (r *Repo) exclude(paths []string) error {
	file := filepath.Join(r.commonDir, "info", "exclude")
	data, err := safefile.Read(file)
	if err != nil {
		return err
	}
	theirs := string(data)
	if before, rest, ok := strings.Cut(theirs, excludeBegin); ok {
		if _, after, ok := strings.Cut(rest, excludeEnd); ok {
			theirs = before + after
		}
	}
	if len(paths) > 0 {
		theirs = excludeBegin + "/" + strings.Join(paths, "\n/") + "\n" + excludeEnd + theirs
	}
	return safefile.Write(file, []byte(theirs), safefile.Public)
}

// Disable undoes Enable, and keeps every record. If it is cut short, repeating it does the rest.
func (r *Repo) Disable(ctx context.Context) error {
	// The mark goes first, so that no hook puts back what follows. The excludes go last, and so show that work is left.
	if err := safefile.Remove(r.enabledFile()); err != nil {
		return err
	}
	if err := r.removeRefspecs(ctx); err != nil || !r.Excludes() {
		return err
	}
	return r.exclude(nil)
}

// Refs lists the refs that hold records and notes, fetched ones included.
func (r *Repo) Refs(ctx context.Context) ([]string, error) {
	out, err := r.git.run(ctx, "for-each-ref", "--format=%(refname)", "refs/know/", notesRef, trackingRefs)
	return strings.Fields(out), err
}

// Purge deletes both stores and all local state. Remotes keep what they have.
func (r *Repo) Purge(ctx context.Context) error {
	refs, err := r.Refs(ctx)
	if err != nil {
		return err
	}
	if err := safefile.Remove(r.tipFile()); err != nil { // or a purge that is cut short would look like a loss
		return err
	}
	for _, ref := range refs {
		if _, err := r.git.run(ctx, "update-ref", "-d", ref); err != nil {
			return err
		}
	}
	return os.RemoveAll(r.StateDir())
}
