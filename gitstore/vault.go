package gitstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/safefile"
)

// A Vault holds the records of a backup or of the private remote, for [Vault.ReadMissing] to read. It is a
// scratch repository, so what arrives is checked before a store gets any, and a store's history never leaves.
// It is valid only during the call that it is passed to. A repository has one at a time, and other callers wait.
type Vault struct {
	repo      *Repo
	own       *Store // reads the vault's objects
	tips      vaultTips
	label     label    // of what it has read
	keep      bool     // it matches the private remote, and spares the next sync a download
	addresses []string // of the private remote
}

// vaultTips are the commits of a vault's copy of each store. Either is "" if it has none.
type vaultTips struct{ shared, private string }

func (t vaultTips) of(s *Store) string {
	if s.private {
		return t.private
	}
	return t.shared
}

// keptVault is the name under which a vault outlasts its command. Any other was left by a killed one.
const keptVault = "synced.git"

func (r *Repo) vaultsDir() string { return filepath.Join(r.StateDir(), "cache", "vaults") }

func (r *Repo) lockVaults(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(r.StateDir(), 0o700); err != nil {
		return nil, err
	}
	return safefile.Lock(ctx, filepath.Join(r.StateDir(), "vault.lock"))
}

// withVault waits for any other vault to be closed, and calls use with an empty one.
func (r *Repo) withVault(ctx context.Context, use func(*Vault) error) error {
	unlock, err := r.lockVaults(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	dir, err := r.createVault(ctx)
	if err != nil {
		return fmt.Errorf("making room in %s: %w", r.vaultsDir(), err)
	}
	v := &Vault{repo: r, own: &Store{refReader: r.bareAt(dir), repo: r}}
	err = use(v)
	return errors.Join(err, v.close())
}

// createVault gives each a new name, since git may still be at work in that of a killed command.
func (r *Repo) createVault(ctx context.Context) (string, error) {
	if err := os.MkdirAll(r.vaultsDir(), 0o700); err != nil {
		return "", err
	}
	for _, old := range filesEnding(r.vaultsDir(), ".tmp") {
		_ = os.RemoveAll(old) // the next command tries again
	}
	dir, err := os.MkdirTemp(r.vaultsDir(), "*.tmp")
	if err != nil {
		return "", err
	}
	_, err = runner{dir: r.root, env: environWithout()}.run(ctx, "init", "--quiet", "--bare", "--template=", "--object-format=sha1", dir)
	return dir, err
}

// reuse takes over the vault that the last sync kept, if there is one.
func (v *Vault) reuse() error {
	kept := filepath.Join(v.repo.vaultsDir(), keptVault)
	if !exists(kept) {
		return nil
	}
	if err := os.RemoveAll(v.own.dir); err != nil {
		return err
	}
	return safefile.Rename(kept, v.own.dir)
}

// close deletes the vault, unless the next sync can use it.
func (v *Vault) close() error {
	if v.keep {
		return safefile.Rename(v.own.dir, filepath.Join(v.repo.vaultsDir(), keptVault))
	}
	return os.RemoveAll(v.own.dir)
}

// DropVaults deletes the copy that is kept of the private remote, and any vault that a killed
// process left, since they may hold erased records. It waits for one that is in use, until ctx ends.
func (r *Repo) DropVaults(ctx context.Context) error {
	if !exists(r.vaultsDir()) {
		return nil
	}
	unlock, err := r.lockVaults(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return os.RemoveAll(r.vaultsDir())
}

// files lists the vault's copy of a store, by path.
func (v *Vault) files(ctx context.Context, s *Store) (map[string]string, error) {
	const limit = 20 * MaxIncoming
	blobs, err := v.own.lacking(ctx, "", v.tips.of(s), limit)
	objects := make(map[string]string, len(blobs))
	for _, b := range blobs {
		objects[b.path] = b.object
	}
	return objects, err
}

// compare returns the files that only the vault has, and how many both have. It visits those that only the store has.
func (v *Vault) compare(ctx context.Context, s *Store, onlyInStore func(blob)) (onlyInVault []blob, inBoth int, err error) {
	files, err := v.files(ctx, s)
	if err != nil {
		return nil, 0, err
	}
	tip, err := s.Tip(ctx)
	if err == nil && tip != "" {
		err = s.walk(ctx, "", tip, func(b blob) error {
			if _, has := files[b.path]; has {
				delete(files, b.path)
				inBoth++
			} else if onlyInStore != nil {
				onlyInStore(b)
			}
			return nil
		})
	}
	onlyInVault = make([]blob, 0, len(files))
	for path, object := range files {
		onlyInVault = append(onlyInVault, blob{path: path, object: object})
	}
	slices.SortFunc(onlyInVault, func(a, b blob) int { return strings.Compare(a.path, b.path) })
	return onlyInVault, inBoth, err
}

// ReadMissing visits the records that the vault has for a store and that the store lacks, a few at a time.
// It returns how many the store has already. A file that is no record fails it. It stores nothing.
func (v *Vault) ReadMissing(ctx context.Context, s *Store, visit func(Parcel) error) (known int, err error) {
	const maxRecords, maxBytes = 2000, 4 << 20
	if v.tips.of(s) == "" {
		return 0, nil
	}
	blobs, known, err := v.compare(ctx, s, nil)
	if err != nil {
		return 0, err
	}
	p, size := Parcel{}, 0
	err = v.own.readBlobs(ctx, blobs, func(b blob, file []byte) error {
		if err := p.add(b, file); err != nil {
			return fmt.Errorf("%q in it is damaged: %w", plain.Clip(b.path, 80), err)
		}
		size += len(file)
		if hasRoom := p.Size() < maxRecords && size < maxBytes; hasRoom {
			return nil
		}
		full := p
		p, size = Parcel{}, 0
		return visit(full)
	})
	if err != nil || p.Size() == 0 {
		return known, err
	}
	return known, visit(p)
}

// A vaultCommit is a copy of a store.
type vaultCommit struct {
	ref   string
	store *Store
	start string // fast-import's commands that come before the files
	files []blob // of the store
	label label
}

// commit streams a store's files into the vault, but for any invalid one, and returns how many went.
func (v *Vault) commit(ctx context.Context, c vaultCommit) (copied int, err error) {
	input, output := io.Pipe()
	written := background.Do(func() (err error) {
		copied, err = c.writeTo(ctx, output)
		return errors.Join(err, output.Close())
	})
	gitErr := v.own.git.pipe(ctx, input, nil, "-c", "fastimport.unpackLimit=0", "-c", "core.hooksPath="+os.DevNull, "fast-import", "--quiet", "--done")
	_ = input.Close() // which ends the writing, if git has stopped early
	if err := written(); err != nil && !errors.Is(err, io.ErrClosedPipe) {
		return 0, err
	}
	return copied, gitErr
}

// writeTo writes the commit as input for fast-import, which makes nothing of it unless it ends with "done".
func (c vaultCommit) writeTo(ctx context.Context, output io.Writer) (copied int, err error) {
	var stream importStream
	fmt.Fprintf(&stream, "feature force\nreset %s\ncommit %[1]s\n", c.ref)
	fmt.Fprintf(&stream, "committer git know <%s> %d +0000\n", c.label.owner, time.Now().Unix())
	stream.data([]byte(c.label.message()))
	stream.WriteString(c.start)
	err = c.store.readBlobs(ctx, c.files, func(b blob, file []byte) error {
		if file == nil {
			return fmt.Errorf("the object of %s is missing; `git know doctor` says more", b.path)
		}
		if b.isPassedOn(file) {
			stream.file(b.path, file)
			copied++
		}
		_, err := stream.WriteTo(output)
		return err
	})
	if err != nil {
		return copied, err
	}
	stream.WriteString("\ndone\n")
	_, err = stream.WriteTo(output)
	return copied, err
}
