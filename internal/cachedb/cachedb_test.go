package cachedb

import (
	"database/sql"
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/git-know/git-know/internal/safefile"
)

func TestALockThatNeverFreesIsAnError(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cache.db")
	holder, err := sql.Open("sqlite", path)
	if err == nil {
		_, err = holder.ExecContext(t.Context(), "PRAGMA locking_mode = exclusive; CREATE TABLE held (n)")
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = holder.Close() }()
	synctest.Test(t, func(t *testing.T) {
		waiter, err := sql.Open("sqlite", path)
		if err != nil {
			t.Fatal(err)
		}
		err = whenFree(t.Context(), path, func() error {
			time.Sleep(time.Second)
			_, err := waiter.ExecContext(t.Context(), "SELECT * FROM held")
			return err
		})
		// With one of SQLite's codes, Open would take the cache for damaged, and delete it under its holder.
		if err = errors.Join(err, waiter.Close()); !errors.Is(err, safefile.ErrStuck) || code(err) != 0 {
			t.Errorf("got %v", err)
		}
	})
}
