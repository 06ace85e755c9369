package index

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/safefile"
)

// An Erased record is one that an erasure names.
type Erased struct {
	ID, By  gitstore.ID // the record, and the erasure
	Shared  bool        // the erasure is in the shared store
	Present bool        // a store still has the record
}

// Erased lists what the erasures name. A record that only forgets has no text to remove, and must stay.
func (ix *Index) Erased(ctx context.Context) ([]Erased, error) {
	return cachedb.Select(ctx, ix.db, func(e *Erased) []any { return []any{&e.ID, &e.By, &e.Shared, &e.Present} }, `
		SELECT x.old, e.id, e.shared, o.n NOTNULL FROM records e INDEXED BY by_key
		CROSS JOIN replaces x ON x.new = e.id LEFT JOIN records o ON o.id = x.old
		WHERE e.key != '' AND e.key = ? AND x.forgets AND NOT x.implied AND NOT ifnull(o.blank, 0) ORDER BY e.time, e.id`, erased.Key)
}

// Compact leaves nothing in the cache of the records that have gone from the stores. That includes the indexes of other releases.
func (ix *Index) Compact(ctx context.Context) error {
	if err := ix.CatchUp(ctx); err != nil {
		return err
	}
	dir, own := filepath.Split(ix.Path())
	entries, _ := os.ReadDir(dir) // a cache in memory has none
	var err error
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, "index-") && !strings.HasPrefix(name, own) {
			err = errors.Join(err, safefile.Remove(filepath.Join(dir, name)))
		}
	}
	return errors.Join(err, ix.db.Compact(ctx))
}
