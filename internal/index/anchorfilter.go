package index

import (
	"bytes"
	"context"
	"fmt"
	"hash/fnv"
	"os"
	"path"
	"path/filepath"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
	"github.com/git-know/git-know/internal/safefile"
)

// The anchor filter is a Bloom filter of anchors, in a file of its own, because most
// files that an agent reads have no record and opening SQLite would take a
// third of such a hook's time. A line of text comes before its bits.
const (
	filterHeader = 128
	filterBits   = 1 << 20
)

func filterPath(repo *gitstore.Repo) string {
	return filepath.Join(repo.TreeStateDir(), "cache", "anchors-1")
}

func bitsOf(path string) [2]uint32 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(path)) // which cannot fail
	sum := hash.Sum64()
	return [2]uint32{uint32(sum) % filterBits, uint32(sum>>32) % filterBits}
}

// MayBeAnchored reports whether the filter was made at this stamp of the repository and,
// if so, whether a record may be anchored at a file or above it.
func MayBeAnchored(repo *gitstore.Repo, stamp, file string) (current, maybe bool) {
	filter, err := os.Open(filterPath(repo))
	if err != nil {
		return false, true
	}
	defer func() { _ = filter.Close() }() // it was only read
	read := func(at uint32, n int) []byte {
		data := bytes.Repeat([]byte{0xff}, n) // so that what cannot be read counts as set
		_, _ = filter.ReadAt(data, int64(at))
		return data
	}
	if string(read(0, len(stamp))) != stamp {
		return false, true
	}
	set := func(bit uint32) bool { return read(filterHeader+bit/8, 1)[0]&(1<<(bit%8)) != 0 }
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if bits := bitsOf(file); set(bits[0]) && set(bits[1]) {
			return true, true
		}
	}
	return true, false
}

// FillAnchorFilter spares the next hook the reading of many new anchors. That hook still has to catch up, and stamp the filter.
func (ix *Index) FillAnchorFilter(ctx context.Context) error {
	if current, _ := MayBeAnchored(ix.repo, ix.repo.Stamp().String(), "."); current {
		return nil
	}
	return ix.KeepAnchorFilter(ctx, "unstamped")
}

// KeepAnchorFilter brings the filter up to date with the index, which has caught up with the repository as it was at stamp.
func (ix *Index) KeepAnchorFilter(ctx context.Context, stamp string) error {
	type extent struct{ epoch, row, renames int64 }
	var was, now extent
	if _, err := cachedb.Select(ctx, ix.db, func(*struct{}) []any { return []any{&now.epoch, &now.row, &now.renames} },
		"SELECT epoch, (SELECT ifnull(max(n), 0) FROM records), (SELECT count(*) FROM renames) FROM tips"); err != nil {
		return err
	}
	filter, _ := os.ReadFile(filterPath(ix.repo)) // without one it starts afresh
	if len(filter) == filterHeader+filterBits/8 {
		_, _ = fmt.Sscan(string(filter[:filterHeader]), new(string), &was.epoch, &was.row, &was.renames)
	}
	if was.epoch != now.epoch {
		was, filter = extent{}, make([]byte, filterHeader+filterBits/8)
	}
	anchors := "SELECT path FROM anchors WHERE n > ?"
	if now.row-was.row > 1000 {
		anchors = "SELECT DISTINCT path FROM anchors WHERE +n > ?"
	}
	paths, err := cachedb.Column[string](ctx, ix.db, anchors+" UNION ALL SELECT new FROM renames WHERE ?", was.row, was.renames != now.renames)
	if err != nil {
		return err
	}
	for _, path := range paths {
		for _, bit := range bitsOf(path) {
			filter[filterHeader+bit/8] |= 1 << (bit % 8)
		}
	}
	copy(filter, fmt.Sprintf("%-*s\n", filterHeader-1, fmt.Sprintln(stamp, now.epoch, now.row, now.renames)))
	return safefile.Write(filterPath(ix.repo), filter, safefile.Private)
}
