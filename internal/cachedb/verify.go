package cachedb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Files lists the caches in a directory.
func Files(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // absent until the first use
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".db") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// Verify reads all of a cache, and returns what is wrong with it. Unlike Open, it leaves a damaged one as it is.
func Verify(ctx context.Context, path string) error {
	mode := "mode=rw"
	if isReadOnly(path) {
		mode = readOnlyMode(path)
	}
	conn, err := sql.Open("sqlite", uri(path)+"?"+mode)
	if err != nil {
		return err
	}
	var verdict string
	err = whenFree(ctx, path, func() error { return conn.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict) })
	if err == nil && verdict != "ok" {
		err = errors.New(verdict)
	}
	return errors.Join(err, conn.Close())
}

// Discard deletes a cache, so that the next Open starts it afresh.
func Discard(path string) error {
	discard(path)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot delete %s", path)
	}
	return nil
}
