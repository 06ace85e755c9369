// Package cachedb opens the SQLite files under cache/. They hold only what can
// be rebuilt, so a damaged one is thrown away, and nothing is synced to disk.
package cachedb

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/git-know/git-know/internal/safefile"
)

// A DB is one cache file, or a cache in memory.
type DB struct {
	db   *sql.DB
	path string // "" when it is in memory

	mutex      sync.Mutex
	statements map[string]*sql.Stmt // closed with the database
}

// Open connects to the cache at path, and calls prepare to bring it up to date.
// It starts a damaged cache afresh, and works in memory if path is "" or the
// disk cannot be written, on a copy if it can be read. The schema must be safe to run twice.
func Open(ctx context.Context, path, schema string, prepare func(*DB) error) (*DB, error) {
	if path != "" && isReadOnly(path) {
		if db, err := openCopy(ctx, path, schema, prepare); code(err) == 0 {
			return db, err
		}
		path = ""
	}
	db, err := open(ctx, path, schema, prepare)
	if code(err) != 0 && ctx.Err() == nil {
		discard(path)
		db, err = open(ctx, path, schema, prepare)
	}
	if _, fromDisk := errors.AsType[*os.PathError](err); (code(err) != 0 || fromDisk) && ctx.Err() == nil {
		return open(ctx, "", schema, prepare)
	}
	return db, err
}

func open(ctx context.Context, path, schema string, prepare func(*DB) error) (*DB, error) {
	name := ":memory:"
	if path != "" {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		name = uri(path) + "?_txlock=immediate&_pragma=busy_timeout(50)&_pragma=synchronous(off)"
	}
	conn, err := sql.Open("sqlite", name)
	if err != nil {
		return nil, err
	}
	conn.SetMaxOpenConns(1)
	db := &DB{db: conn, path: path}
	created := false
	err = whenFree(ctx, path, func() error {
		if err := conn.QueryRowContext(ctx, "PRAGMA user_version").Scan(&created); err != nil || created {
			return err
		}
		_, err := conn.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		return err
	})
	if err == nil && !created {
		err = db.Update(ctx, func(tx *Tx) error { return tx.Script(schema + "; PRAGMA user_version = 1") })
	}
	if err == nil {
		err = prepare(db)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return db, nil
}

func uri(path string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
}

// InMemory reports whether what is written to the cache ends with this process.
func (db *DB) InMemory() bool { return db.path == "" }

// Close releases the cache.
func (db *DB) Close() error { return db.db.Close() }

// A Tx is a transaction. It prepares each statement once, and goroutines may share it.
type Tx struct {
	mutex      sync.Mutex
	tx         *sql.Tx
	ctx        context.Context
	statements map[string]*sql.Stmt // closed with the transaction
}

// Update runs work in a transaction, once other processes have finished theirs.
func (db *DB) Update(ctx context.Context, work func(*Tx) error) error {
	return db.check(whenFree(ctx, db.path, func() error {
		tx, err := db.db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		// The transaction already ends with ctx, and the driver starts a goroutine
		// for each statement that could be cancelled.
		if err := work(&Tx{tx: tx, ctx: context.WithoutCancel(ctx), statements: map[string]*sql.Stmt{}}); err != nil {
			_ = tx.Rollback() // fails only if the transaction has already ended
			return err
		}
		return tx.Commit()
	}))
}

func (t *Tx) prepared(query string) (statement *sql.Stmt, err error) {
	if t.statements[query] == nil {
		t.statements[query], err = t.tx.PrepareContext(t.ctx, query)
	}
	return t.statements[query], err
}

// Exec runs one statement.
func (t *Tx) Exec(query string, args ...any) (sql.Result, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	statement, err := t.prepared(query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(t.ctx, args...)
}

// Script runs several statements that have no arguments.
func (t *Tx) Script(statements string) error {
	_, err := t.tx.ExecContext(t.ctx, statements)
	return err
}

// A Source is a DB or a Tx.
type Source interface {
	query(ctx context.Context, query string, args []any, read func(*sql.Rows) error) error
}

func (db *DB) query(ctx context.Context, query string, args []any, read func(*sql.Rows) error) error {
	return db.check(whenFree(ctx, db.path, func() error {
		statement, err := db.prepared(ctx, query)
		if err != nil {
			return err
		}
		rows, err := statement.QueryContext(ctx, args...)
		if err != nil {
			return err
		}
		return read(rows)
	}))
}

// prepared compiles each query once, since that costs more than running most of them.
// Values go in arguments, so even a process that runs all day has few different ones.
func (db *DB) prepared(ctx context.Context, query string) (*sql.Stmt, error) {
	db.mutex.Lock()
	statement := db.statements[query]
	db.mutex.Unlock()
	if statement != nil {
		return statement, nil
	}
	statement, err := db.db.PrepareContext(ctx, query) // which may wait for a transaction, and so holds no lock
	if err != nil {
		return nil, err
	}
	db.mutex.Lock()
	defer db.mutex.Unlock()
	if db.statements == nil {
		db.statements = map[string]*sql.Stmt{}
	}
	db.statements[query] = statement
	return statement, nil
}

func (t *Tx) query(_ context.Context, query string, args []any, read func(*sql.Rows) error) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	statement, err := t.prepared(query)
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(t.ctx, args...)
	if err != nil {
		return err
	}
	return read(rows)
}

// Select runs a query, and returns a T for each row. Columns says where in the T each column goes.
func Select[T any](ctx context.Context, from Source, columns func(*T) []any, query string, args ...any) (items []T, err error) {
	err = from.query(ctx, query, args, func(rows *sql.Rows) error {
		for items = nil; rows.Next(); {
			var item T
			if err := rows.Scan(columns(&item)...); err != nil {
				return errors.Join(err, rows.Close())
			}
			items = append(items, item)
		}
		return errors.Join(rows.Err(), rows.Close())
	})
	return items, err
}

// Column is Select for a query of one column.
func Column[T any](ctx context.Context, from Source, query string, args ...any) ([]T, error) {
	return Select(ctx, from, func(value *T) []any { return []any{value} }, query, args...)
}

// List encodes strings or numbers as one argument, which a query unpacks with json_each.
func List[T ~string | ~int64](items []T) string {
	list, _ := json.Marshal(append([]T{}, items...)) // these always encode
	return string(list)
}

// Limit is a LIMIT clause. SQLite compiles a statement a second time if its limit is an argument.
func Limit(rows int) string { return " LIMIT " + strconv.Itoa(rows) }

// whenFree repeats work while another process holds the database and goes on writing to it.
// SQLite's own timeout is kept short because it does not heed ctx.
func whenFree(ctx context.Context, path string, work func() error) error {
	holder := safefile.Watch(path + "-wal")
	for {
		err := work()
		if err != nil && ctx.Err() != nil {
			return fmt.Errorf("using the cache: %w", ctx.Err())
		}
		if code(err) != sqlite3.SQLITE_BUSY && code(err) != sqlite3.SQLITE_PROTOCOL {
			return err
		}
		if holder.Stuck() {
			return fmt.Errorf("cannot lock the cache %s: %w", path, safefile.ErrStuck)
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// code returns SQLite's primary result code, or 0 for any other error.
func code(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

// check discards a cache whose damage shows only in a query.
func (db *DB) check(err error) error {
	if code(err) == sqlite3.SQLITE_CORRUPT || code(err) == sqlite3.SQLITE_NOTADB {
		return db.Damaged(err)
	}
	return err
}

// Damaged discards the cache, and explains that.
func (db *DB) Damaged(cause error) error {
	discard(db.path)
	return fmt.Errorf("the cache was damaged and will be rebuilt; run the command again: %w", cause)
}

func discard(path string) {
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if path != "" {
			_ = os.Remove(path + suffix) // if it stays, Open falls back to memory
		}
	}
}
