package cachedb

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"

	"modernc.org/sqlite"

	"github.com/git-know/git-know/internal/safefile"
)

// isReadOnly reports whether this process may not write beside a cache, as in an agent's sandbox.
// It tries a file of its own, since closing the cache's would drop SQLite's locks on it.
func isReadOnly(path string) bool {
	probe, err := os.OpenFile(filepath.Join(filepath.Dir(path), "writable"), os.O_WRONLY|os.O_CREATE, safefile.Private)
	if err != nil {
		return safefile.Refused(err)
	}
	_ = probe.Close() // nothing was written
	return false
}

func readOnlyMode(path string) string {
	if _, err := os.Stat(path + "-wal"); err != nil { // nobody has it open, and SQLite would have to make that file
		return "immutable=1"
	}
	return "mode=ro"
}

// openCopy works in memory on a cache that cannot be written, which is far quicker than building it again.
func openCopy(ctx context.Context, path, schema string, prepare func(*DB) error) (*DB, error) {
	return open(ctx, "", schema, func(db *DB) error {
		if err := copyInto(ctx, db.db, path); err != nil {
			return err
		}
		return prepare(db)
	})
}

func copyInto(ctx context.Context, memory *sql.DB, path string) error {
	conn, err := memory.Conn(ctx)
	if err != nil {
		return err
	}
	err = conn.Raw(func(driver any) error {
		restorer, ok := driver.(interface {
			NewRestore(source string) (*sqlite.Backup, error)
		})
		if !ok {
			return errors.New("the SQLite driver cannot copy a database")
		}
		copying, err := restorer.NewRestore(uri(path) + "?" + readOnlyMode(path))
		if err != nil {
			return err
		}
		const allPages = -1
		_, err = copying.Step(allPages)
		return errors.Join(err, copying.Finish())
	})
	return errors.Join(err, conn.Close())
}
