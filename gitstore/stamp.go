package gitstore

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"os"
	"path/filepath"

	"github.com/git-know/git-know/internal/safefile"
)

// RefsStamp changes when HEAD moves, and when a branch, ours or a remote's, is
// made, moved or deleted. It starts no process.
func (r *Repo) RefsStamp() string {
	s := stamper{sha256.New()}
	s.tree(filepath.Join(r.commonDir, "refs", "heads"))
	s.tree(filepath.Join(r.commonDir, "refs", "remotes"))
	for _, name := range []string{"packed-refs", "shallow", "reftable/tables.list"} {
		s.file(filepath.Join(r.commonDir, name))
	}
	s.file(filepath.Join(r.gitDir, "HEAD"))
	s.file(filepath.Join(r.gitDir, "logs", "HEAD"))
	s.file(filepath.Join(r.gitDir, "reftable", "tables.list"))
	return s.sum()
}

// A Stamp changes with anything that a cache of the repository depends on.
type Stamp struct {
	Stores string // when a record is written
	Refs   string // when records are fetched, and with RefsStamp
}

func (s Stamp) String() string { return s.Stores + s.Refs }

// Stamp starts no process.
func (r *Repo) Stamp() Stamp {
	s := stamper{sha256.New()}
	private := filepath.Join(r.StateDir(), "private.git")
	for _, dir := range []string{r.commonDir, private} {
		tip, _ := os.ReadFile(filepath.Join(dir, recordsRef)) // if it is packed, that file's stamp says so
		fmt.Fprintln(s, string(tip))
	}
	s.file(filepath.Join(private, "packed-refs"))
	s.file(filepath.Join(private, "reftable", "tables.list"))
	refs := stamper{sha256.New()}
	refs.tree(filepath.Join(r.commonDir, trackingRefs))
	fmt.Fprintln(refs, r.RefsStamp())
	return Stamp{s.sum(), refs.sum()}
}

type stamper struct{ hash.Hash }

func (s stamper) file(path string) bool {
	stamp := safefile.Stat(path)
	fmt.Fprintln(s, path, stamp)
	return stamp.Exists()
}

// tree stamps only directories: git moves a ref by renaming a file, which shows in its directory.
func (s stamper) tree(dir string) {
	if !s.file(dir) {
		return
	}
	entries, _ := os.ReadDir(dir) // one that cannot be read has no refs for git either
	for _, entry := range entries {
		if entry.IsDir() {
			s.tree(filepath.Join(dir, entry.Name()))
		}
	}
}

func (s stamper) sum() string { return hex.EncodeToString(s.Sum(nil)[:12]) }
