package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Settle waits until the World's workers have done all that hooks have asked of them.
func (w *World) Settle() {
	w.failer.Helper()
	w.Check(AwaitWorker(w.Root))
}

// AwaitWorker is Settle for every repository below a directory.
func AwaitWorker(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir(): // a worker may be removing its files
			return nil
		case entry.Name() == "know":
			if err := await(path); err != nil {
				return err
			}
			return fs.SkipDir
		case entry.Name() == "objects":
			return fs.SkipDir
		}
		return nil
	})
}

func await(state string) error {
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(state, name))
		return err == nil
	}
	// The worker takes its lock before it removes the request, so one of the two is always there.
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(5 * time.Millisecond) {
		if exists("worker.wanted") && exists("enabled") {
			continue
		}
		if !exists("worker.lock") {
			return nil
		}
		lock := flock.New(filepath.Join(state, "worker.lock"))
		if free, err := lock.TryLock(); free || err != nil {
			return errors.Join(err, lock.Unlock())
		}
	}
	return errors.New("the worker has not finished in a minute")
}
