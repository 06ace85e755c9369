package gitstore

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"time"

	"github.com/git-know/git-know/internal/safefile"
)

// Git hashes a file whose time has changed, and notes the result in its index, but only under
// a lock that could make the user's own `git add` fail. So our status works on a copy of that
// index, which is kept until the user's changes. Otherwise a file under a slow filter, such
// as LFS, would be hashed again by every status.

// An indexCopy is the index of one run of git. It starts as a hard link, which costs nothing
// and is safe, since git never writes into an index but replaces it.
type indexCopy struct {
	path   string
	users  string // the user's index
	keepAs string // named after the user's index that it came from; "" if that may change unnoticed
}

// copyIndex reports false where no copy can be made, as on a disk that is read-only or has no hard links.
func (r *Repo) copyIndex() (indexCopy, bool) {
	dir := filepath.Join(r.TreeStateDir(), "cache", "status")
	if !r.Enabled() || os.Getenv("GIT_INDEX_FILE") != "" || os.MkdirAll(dir, 0o700) != nil {
		return indexCopy{}, false
	}
	usersIndex := filepath.Join(r.gitDir, "index")
	c := indexCopy{users: usersIndex, path: filepath.Join(dir, time.Now().UTC().Format(runPrefix)+rand.Text())}
	stamp := safefile.Stat(usersIndex)
	if stamp.Settled(time.Now()) {
		c.keepAs = filepath.Join(dir, stamp.String())
	}
	if os.Link(c.keepAs, c.path) == nil {
		return c, true
	}
	removeOldCopies(dir)
	return c, os.Link(usersIndex, c.path) == nil
}

// runPrefix starts the name of a copy that is in use. A link has its original's time, so the name must tell its age.
const runPrefix = "run-20060102T1504-"

// removeOldCopies removes those that were kept, and those that a killed process left.
func removeOldCopies(dir string) {
	entries, _ := os.ReadDir(dir) // what stays is removed next time
	for _, entry := range entries {
		name := entry.Name()
		began, _ := time.Parse(runPrefix, name[:min(len(name), len(runPrefix))]) // a kept one has no time
		if time.Since(began) > time.Hour {
			_ = os.Remove(filepath.Join(dir, name))
		}
	}
}

// keep leaves the copy to the next run. If that fails, the next run hashes the files again.
func (c indexCopy) keep() {
	if c.keepAs != "" && !c.isUsersFile() {
		_ = os.Rename(c.path, c.keepAs)
	}
	_ = os.Remove(c.path) // a rename does nothing to two links to one file
}

// isUsersFile is true if git had nothing to note. Such a link must not stay, or damage to the cache would reach the user's index.
func (c indexCopy) isUsersFile() bool {
	ours, _ := os.Stat(c.path)
	theirs, _ := os.Stat(c.users) // a missing file is the same as no other
	return os.SameFile(ours, theirs)
}

// discard removes a copy that git could not use, and the kept one that it came from.
func (c indexCopy) discard() {
	_ = os.Remove(c.path) // what stays is removed once the user's index has changed
	_ = os.Remove(c.keepAs)
}
