package gitstore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/safefile"
)

const (
	maxPacks = 30 // under the 50 at which `git gc --auto` would repack everything
	minOwn   = 8  // fewer are not worth joining, however many the user has
)

func (s *Store) packDir() string { return filepath.Join(s.dir, "objects", "pack") }

func (s *Store) packs(suffix string) []string { return filesEnding(s.packDir(), suffix) }

// packList is the file that names the packs we wrote among the user's. Git fast-import adds a line "PATH: COMMIT…" for each.
func (r *Repo) packList() string { return filepath.Join(r.StateDir(), "packs") }

// ownPacks lists the packs that hold only what we wrote, and that we may therefore replace.
func (s *Store) ownPacks() []string {
	if s.private {
		return s.packs(".pack")
	}
	listed, _ := safefile.Read(s.repo.packList()) // without it, every pack counts as the user's
	indexed := s.multiPackNames()
	return slices.DeleteFunc(s.packs(".pack"), func(pack string) bool {
		base := strings.TrimSuffix(pack, ".pack")
		name := []byte(filepath.Base(base))
		return !bytes.Contains(listed, name) || bytes.Contains(indexed, name) || exists(base+".keep")
	})
}

// multiPackNames returns the start of each multi-pack index, where it names its packs. Deleting one of those would damage it.
func (s *Store) multiPackNames() []byte {
	const namesEnd = 1 << 20
	var names bytes.Buffer
	whole := filepath.Join(s.packDir(), "multi-pack-index")
	for _, path := range append(filesEnding(whole+".d", ".midx"), whole) {
		if file, err := os.Open(path); err == nil {
			_, _ = io.CopyN(&names, file, namesEnd) // a shorter file is read whole
			_ = file.Close()
		}
	}
	return names.Bytes()
}

// Fragmented reports whether Consolidate has work to do. Every write leaves a small pack.
func (s *Store) Fragmented() bool {
	return len(s.packs(".pack"))-len(s.packs(".keep")) > maxPacks && len(s.ownPacks()) >= minOwn
}

// Consolidate joins the small packs that writes have left. It drops no object, and touches no pack of the user's.
func (s *Store) Consolidate(ctx context.Context) error {
	if s.private {
		return s.repack(ctx, "--geometric=2")
	}
	small := smallPacks(s.ownPacks())
	if len(small) < 2 {
		return nil
	}
	joined, err := s.joinPacks(ctx, small)
	if err != nil {
		return err
	}
	writer, err := s.repo.Lock(ctx)
	if err != nil {
		return err
	}
	defer writer.Unlock()
	replaced := slices.DeleteFunc(small, func(pack string) bool { return slices.Contains(joined, pack) })
	if err := s.listPacks(append(s.ownPacks(), joined...)); err != nil {
		return err
	}
	for _, pack := range replaced {
		err = errors.Join(err, removePack(pack))
	}
	return err
}

// smallPacks leaves out each pack that is over twice the size of all smaller ones together, so that a record is rewritten only a few times.
func smallPacks(packs []string) []string {
	sizes := map[string]int64{}
	var total int64
	for _, pack := range packs {
		sizes[pack] = safefile.Stat(pack).Size
		total += sizes[pack]
	}
	slices.SortFunc(packs, func(a, b string) int { return cmp.Compare(sizes[b], sizes[a]) })
	for len(packs) > minOwn/2 && sizes[packs[0]] > 2*(total-sizes[packs[0]]) {
		total -= sizes[packs[0]]
		packs = packs[1:]
	}
	return packs
}

// joinPacks copies the objects of some packs into a new one, or several if pack.packSizeLimit says so.
func (s *Store) joinPacks(ctx context.Context, packs []string) (joined []string, err error) {
	var names strings.Builder
	for _, pack := range packs {
		names.WriteString(filepath.Base(pack) + "\n")
	}
	prefix := filepath.Join(s.packDir(), "pack")
	hashes, err := s.git.offline().feed(ctx, names.String(), "-c", "core.fsync=pack,pack-metadata",
		"pack-objects", "--quiet", "--stdin-packs", "--delta-base-offset", prefix)
	for _, hash := range strings.Fields(hashes) {
		joined = append(joined, prefix+"-"+hash+".pack")
	}
	if err == nil && len(joined) == 0 {
		err = errors.New("git pack-objects wrote no pack")
	}
	return joined, err
}

// listPacks replaces the list of our packs. The caller holds the write lock.
func (s *Store) listPacks(packs []string) error {
	return safefile.Write(s.repo.packList(), []byte(strings.Join(packs, "\n")+"\n"), safefile.Private)
}

// removePack deletes the index first, since git finds a pack by that.
func removePack(pack string) (err error) {
	for _, suffix := range []string{".idx", ".pack", ".rev"} {
		err = errors.Join(err, safefile.Remove(strings.TrimSuffix(pack, ".pack")+suffix))
	}
	return err
}

func (s *Store) repack(ctx context.Context, how string) error {
	_, err := s.git.run(ctx, "repack", "-d", "-l", "-q", how, "--no-write-bitmap-index")
	return err
}
