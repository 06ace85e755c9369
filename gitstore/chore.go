package gitstore

import (
	"crypto/rand"
	"path/filepath"

	"github.com/git-know/git-know/internal/safefile"
)

// A Chore is clearing up that must follow a change even if the process is killed. It is noted before the change.
type Chore struct{ path string }

// Chore returns the chore of that name.
func (r *Repo) Chore(name string) Chore { return Chore{filepath.Join(r.StateDir(), name+".owed")} }

// Owe notes that the chore is to be done.
func (c Chore) Owe() error { return safefile.Write(c.path, []byte(rand.Text()), safefile.Private) }

// Owed reports whether it is.
func (c Chore) Owed() bool { return exists(c.path) }

// Do calls work if the chore is owed. It stays owed if that fails, or if it is noted again meanwhile.
func (c Chore) Do(work func() error) error {
	noted, err := safefile.Read(c.path)
	if err != nil || noted == nil {
		return err
	}
	if err := work(); err != nil || !safefile.Holds(c.path, noted) {
		return err
	}
	return safefile.Remove(c.path)
}
