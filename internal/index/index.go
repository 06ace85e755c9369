// Package index is the rebuildable cache of both stores: look-up by id, kind,
// session and path, and full-text search. It remembers the commits that it has
// read, and catches up by diffing from them. Deleting it loses nothing.
package index

import (
	"context"
	"path/filepath"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
)

// fileName changes with the schema and with the records that can be read, so
// that two installed versions never share a cache.
const fileName = "index-2.db"

const schema = `
CREATE TABLE IF NOT EXISTS records (
	n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT, private INTEGER, time INTEGER,
	session TEXT, branch TEXT, key TEXT, blank INTEGER, file BLOB);
CREATE INDEX IF NOT EXISTS by_kind ON records (kind, time, id, blank);
CREATE INDEX IF NOT EXISTS by_time ON records (time, id);
CREATE INDEX IF NOT EXISTS by_session ON records (session, kind, time) WHERE session != '';
CREATE INDEX IF NOT EXISTS by_key ON records (key, time) WHERE key != '';
CREATE TABLE IF NOT EXISTS replaces (old TEXT, new TEXT, PRIMARY KEY (old, new)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_new ON replaces (new);
CREATE TABLE IF NOT EXISTS anchors (path TEXT, n INTEGER, PRIMARY KEY (path, n)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS notes (head TEXT, time INTEGER, id TEXT, line TEXT, PRIMARY KEY (head, time, id)) WITHOUT ROWID;
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (body, content='', tokenize='porter unicode61');
CREATE TABLE IF NOT EXISTS skipped (path TEXT PRIMARY KEY, reason TEXT);
CREATE TABLE IF NOT EXISTS tips (shared TEXT, private TEXT);
INSERT INTO tips SELECT '', '' WHERE NOT EXISTS (SELECT 1 FROM tips)`

// An Index answers questions about records.
type Index struct {
	db     *cachedb.DB
	repo   *gitstore.Repo
	tips   Tips
	hidden string // a JSON array of the ids that Without left out
}

// Tips are the commits of the two stores that an index reflects.
type Tips struct{ Shared, Private string }

// Open returns the repository's index, up to date.
func Open(ctx context.Context, repo *gitstore.Repo) (*Index, error) {
	ix := &Index{repo: repo}
	_, err := cachedb.Open(ctx, filepath.Join(repo.StateDir(), "cache", fileName), schema, func(db *cachedb.DB) (err error) {
		ix.db = db
		if ix.tips, err = readTips(ctx, db); err != nil {
			return err
		}
		return ix.CatchUp(ctx)
	})
	if err != nil {
		return nil, err
	}
	return ix, nil
}

// Empty returns an index of nothing, for a caller who cannot wait for Open.
func Empty(ctx context.Context) (*Index, error) {
	db, err := cachedb.Open(ctx, "", schema, func(*cachedb.DB) error { return nil })
	return &Index{db: db}, err
}

// Close releases the index.
func (ix *Index) Close() error { return ix.db.Close() }

// Tips returns the commits that the index had reached at its last catch-up.
func (ix *Index) Tips() Tips { return ix.tips }

func readTips(ctx context.Context, from cachedb.Source) (Tips, error) {
	rows, err := cachedb.Select(ctx, from, func(t *Tips) []any { return []any{&t.Shared, &t.Private} }, "SELECT shared, private FROM tips")
	if len(rows) == 0 {
		return Tips{}, err
	}
	return rows[0], nil
}
