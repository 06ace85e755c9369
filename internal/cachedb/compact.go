package cachedb

import (
	"context"
	"time"
)

// Compact rewrites the file and empties its log, since SQLite leaves deleted rows readable in both.
func (db *DB) Compact(ctx context.Context) error {
	if db.path == "" {
		return nil
	}
	err := whenFree(ctx, db.path, func() error {
		_, err := db.db.ExecContext(ctx, "VACUUM")
		return err
	})
	for busy := true; busy && err == nil; time.Sleep(2 * time.Millisecond) {
		err = whenFree(ctx, db.path, func() error {
			var logged, moved int
			return db.db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &logged, &moved)
		})
	}
	return db.check(err)
}
