// Package index is the rebuildable cache of both stores: look-up by id, kind,
// session and path, and full-text search. It remembers the commits that it has
// read, and catches up by diffing from them. Deleting it loses nothing.
package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/git-know/git-know/gitstore"
)

// fileName changes with the schema and with the records that can be read, so
// that two installed versions never share a cache.
const fileName = "index-1.db"

const schema = `
CREATE TABLE IF NOT EXISTS records (
	n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT, private INTEGER, time INTEGER,
	session TEXT, branch TEXT, blank INTEGER, file BLOB);
CREATE INDEX IF NOT EXISTS by_kind ON records (kind, time, id, blank);
CREATE INDEX IF NOT EXISTS by_time ON records (time, id);
CREATE INDEX IF NOT EXISTS by_session ON records (session, kind, time) WHERE session != '';
CREATE TABLE IF NOT EXISTS replaces (old TEXT, new TEXT, PRIMARY KEY (old, new)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_new ON replaces (new);
CREATE TABLE IF NOT EXISTS anchors (path TEXT, n INTEGER, PRIMARY KEY (path, n)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS notes (head TEXT, time INTEGER, id TEXT, line TEXT, PRIMARY KEY (head, time, id)) WITHOUT ROWID;
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (body, content='', tokenize='porter unicode61');
CREATE TABLE IF NOT EXISTS skipped (path TEXT PRIMARY KEY, reason TEXT);
CREATE TABLE IF NOT EXISTS tips (shared TEXT, private TEXT);
INSERT INTO tips SELECT '', '' WHERE NOT EXISTS (SELECT 1 FROM tips);`

// An Index answers questions about records.
type Index struct {
	db     *sql.DB
	repo   *gitstore.Repo
	path   string // "" when it is held in memory
	tips   Tips
	hidden string // a JSON array of the ids that Without left out
}

// Tips are the commits of the two stores that an index reflects.
type Tips struct{ Shared, Private string }

// Open returns the repository's index, up to date. It rebuilds a damaged one,
// and works in memory if the disk cannot be written.
func Open(ctx context.Context, repo *gitstore.Repo) (*Index, error) {
	path := filepath.Join(repo.StateDir(), "cache", fileName)
	ix, err := open(ctx, repo, path)
	if _, fromCache := errors.AsType[*sqlite.Error](err); fromCache && ctx.Err() == nil {
		discard(path)
		ix, err = open(ctx, repo, path)
	}
	_, fromCache := errors.AsType[*sqlite.Error](err)
	_, fromDisk := errors.AsType[*os.PathError](err)
	if (fromCache || fromDisk) && ctx.Err() == nil {
		return open(ctx, repo, "")
	}
	return ix, err
}

// Empty returns an index of nothing, for a caller who cannot wait for Open.
func Empty(ctx context.Context) (*Index, error) { return connect(ctx, "") }

func open(ctx context.Context, repo *gitstore.Repo, path string) (*Index, error) {
	ix, err := connect(ctx, path)
	if err != nil {
		return nil, err
	}
	ix.repo = repo
	if err := ix.CatchUp(ctx); err != nil {
		return nil, errors.Join(err, ix.Close())
	}
	return ix, nil
}

func connect(ctx context.Context, path string) (*Index, error) {
	name := ":memory:"
	if path != "" {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		// No fsync: what a power cut damages here is rebuilt.
		name = "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() +
			"?_txlock=immediate&_pragma=busy_timeout(50)&_pragma=synchronous(off)"
	}
	db, err := sql.Open("sqlite", name)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	ix := &Index{db: db, path: path}
	err = whenFree(ctx, func() error {
		if ix.tips, err = readTips(ctx, db); err == nil || isBusy(err) {
			return err
		}
		if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
			return err
		}
		return ix.transact(ctx, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, schema)
			return err
		})
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return ix, nil
}

// Close releases the index.
func (ix *Index) Close() error { return ix.db.Close() }

// Tips returns the commits that the index had reached at its last catch-up.
func (ix *Index) Tips() Tips { return ix.tips }

// querier is a database or a transaction.
type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func readTips(ctx context.Context, db querier) (tips Tips, err error) {
	err = db.QueryRowContext(ctx, "SELECT shared, private FROM tips").Scan(&tips.Shared, &tips.Private)
	return tips, err
}

func (ix *Index) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := ix.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // fails only if the transaction has already ended
		return err
	}
	return tx.Commit()
}

// whenFree repeats work while another process holds the database. SQLite's own
// timeout is kept short because it does not heed ctx.
func whenFree(ctx context.Context, work func() error) error {
	for {
		err := work()
		if err != nil && ctx.Err() != nil {
			return fmt.Errorf("updating the cache: %w", ctx.Err())
		}
		if !isBusy(err) {
			return err
		}
		time.Sleep(2 * time.Millisecond)
	}
}

func code(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

func isBusy(err error) bool {
	return code(err) == sqlite3.SQLITE_BUSY || code(err) == sqlite3.SQLITE_PROTOCOL
}

// check discards a cache whose damage shows only in a query.
func (ix *Index) check(err error) error {
	if code(err) == sqlite3.SQLITE_CORRUPT || code(err) == sqlite3.SQLITE_NOTADB {
		return ix.damaged(err)
	}
	return err
}

func (ix *Index) damaged(err error) error {
	discard(ix.path)
	return fmt.Errorf("the cache was damaged and will be rebuilt; run the command again: %w", err)
}

func discard(path string) {
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if path != "" {
			_ = os.Remove(path + suffix) // if it stays, Open falls back to memory
		}
	}
}
