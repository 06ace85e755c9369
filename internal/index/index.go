// Package index is the rebuildable cache of both stores: look-up by id, kind,
// session and path, and full-text search. It remembers the commits that it has
// read, and catches up by diffing from them. Deleting it loses nothing.
package index

import (
	"context"
	"path/filepath"
	"sync"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
)

// fileName changes with the schema, the stems and the records that can be read,
// so that two installed versions never share a cache.
const fileName = "index-17.db"

const schema = `
CREATE TABLE IF NOT EXISTS records (
	n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT, shared INTEGER, private INTEGER, time INTEGER, author TEXT,
	session TEXT, branch TEXT, head TEXT, key TEXT, blank INTEGER, bound INTEGER, anchored INTEGER,
	imported INTEGER, inferred INTEGER, name TEXT, file BLOB);
CREATE INDEX IF NOT EXISTS by_kind ON records (kind, time, id, blank);
CREATE INDEX IF NOT EXISTS by_time ON records (time, id);
CREATE INDEX IF NOT EXISTS by_session ON records (session, kind, time, id, branch, blank, length(file)) WHERE session != '';
CREATE INDEX IF NOT EXISTS by_key ON records (key, time) WHERE key != '';
CREATE INDEX IF NOT EXISTS by_author ON records (author, kind, time) WHERE NOT imported;
CREATE INDEX IF NOT EXISTS by_bound ON records (n, branch) WHERE bound;
CREATE INDEX IF NOT EXISTS by_blank ON records (n) WHERE blank;
CREATE INDEX IF NOT EXISTS by_inferred ON records (n) WHERE inferred;
CREATE TABLE IF NOT EXISTS last_bound (branch TEXT PRIMARY KEY, n INTEGER) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS replaces (old TEXT, new TEXT, forgets INTEGER, implied INTEGER, PRIMARY KEY (old, new)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_new ON replaces (new);
CREATE INDEX IF NOT EXISTS forgetting ON replaces (old) WHERE forgets;
CREATE TABLE IF NOT EXISTS alternatives (id TEXT PRIMARY KEY, decision TEXT) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_decision ON alternatives (decision);
CREATE TABLE IF NOT EXISTS anchors (path TEXT, n INTEGER, PRIMARY KEY (path, n)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_row ON anchors (n);
CREATE TABLE IF NOT EXISTS tags (tag TEXT, n INTEGER, PRIMARY KEY (tag, n)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS visits (session TEXT, branch TEXT, time INTEGER, id TEXT, PRIMARY KEY (session, branch)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_visit ON visits (time);
CREATE INDEX IF NOT EXISTS by_visited ON visits (branch, time);
CREATE TABLE IF NOT EXISTS changes (path TEXT, session TEXT, PRIMARY KEY (path, session)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS people (who TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS lines (id TEXT PRIMARY KEY, head TEXT, time INTEGER, line TEXT) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_head ON lines (head) WHERE head != '';
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (body, kind, content='', tokenize='unicode61');
CREATE TABLE IF NOT EXISTS postings (term TEXT, block INTEGER, list BLOB, UNIQUE (term, block));
CREATE TABLE IF NOT EXISTS vocabulary (word TEXT PRIMARY KEY, uses INTEGER) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS skipped (path TEXT PRIMARY KEY, reason TEXT);

CREATE TABLE IF NOT EXISTS links (n INTEGER PRIMARY KEY, hash TEXT, how TEXT, noted INTEGER, branch TEXT, tip TEXT);
CREATE INDEX IF NOT EXISTS by_hash ON links (hash);
CREATE TABLE IF NOT EXISTS ties (record TEXT, link INTEGER, likely INTEGER, PRIMARY KEY (record, link)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_link ON ties (link);
CREATE TABLE IF NOT EXISTS link_files (path TEXT, n INTEGER, PRIMARY KEY (path, n)) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS trees (tree TEXT PRIMARY KEY, progress BLOB, seen BLOB);
CREATE TABLE IF NOT EXISTS standings (tree TEXT, id TEXT, standing TEXT, PRIMARY KEY (tree, id)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS reverts (tree TEXT PRIMARY KEY, known BLOB);
CREATE TABLE IF NOT EXISTS renames (new TEXT, old TEXT, PRIMARY KEY (new, old)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_old ON renames (old);
CREATE TABLE IF NOT EXISTS answers (hash TEXT, question TEXT, answer TEXT, tree TEXT, PRIMARY KEY (hash, question)) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS tips (shared TEXT, private TEXT, merged TEXT, merged_row INTEGER, epoch INTEGER, posted_row INTEGER);
INSERT INTO tips SELECT '', '', '', 0, random() | 1, 0 WHERE NOT EXISTS (SELECT 1 FROM tips)`

// renumbered marks that rows were deleted, so their numbers may be used again. The postings, which name rows, start afresh.
const renumbered = "UPDATE tips SET epoch = random() | 1, posted_row = 0; DELETE FROM postings; DELETE FROM vocabulary; DELETE FROM people"

// An Index answers questions about records, as one work tree sees them.
type Index struct {
	db       *cachedb.DB
	repo     *gitstore.Repo
	tree     string // names the work tree whose standings count
	tips     Tips
	merged   string
	found    *sync.Map     // what Find has answered since the index last changed
	hidden   []gitstore.ID // what Without left out
	loaded   []string      // patterns of the files whose notes are left out
	hasNotes bool          // most have none, and their queries are spared that condition
}

// Tips are the commits of the two stores that an index reflects.
type Tips struct{ Shared, Private string }

// Open returns the repository's index, up to date.
func Open(ctx context.Context, repo *gitstore.Repo) (*Index, error) {
	tree, err := filepath.Rel(repo.StateDir(), repo.TreeStateDir())
	if err != nil {
		return nil, err
	}
	ix := &Index{repo: repo, tree: tree, found: new(sync.Map)}
	_, err = cachedb.Open(ctx, ix.Path(), schema, func(db *cachedb.DB) (err error) {
		ix.db = db
		if ix.tips, ix.merged, err = readTips(ctx, db); err != nil {
			return err
		}
		if ix.hasNotes, err = hasNotes(ctx, db); err != nil {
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
	return &Index{db: db, found: new(sync.Map)}, err
}

// Path returns the index's file.
func (ix *Index) Path() string { return filepath.Join(ix.repo.StateDir(), "cache", fileName) }

// InMemory reports whether the index is one that ends with this process, as it is in a sandbox.
func (ix *Index) InMemory() bool { return ix.db.InMemory() }

// Close releases the index.
func (ix *Index) Close() error { return ix.db.Close() }

// Tips returns the commits that the index had reached at its last catch-up.
func (ix *Index) Tips() Tips { return ix.tips }

func readTips(ctx context.Context, from cachedb.Source) (tips Tips, merged string, err error) {
	_, err = cachedb.Select(ctx, from, func(*struct{}) []any { return []any{&tips.Shared, &tips.Private, &merged} }, "SELECT shared, private, merged FROM tips")
	return tips, merged, err
}
