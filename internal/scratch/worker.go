package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Settle waits until the repository's worker has done all that hooks have asked of it.
func (w *World) Settle() {
	w.failer.Helper()
	w.Check(AwaitWorker(w.Repo))
}

// AwaitWorker is Settle for the main work tree of any repository.
func AwaitWorker(root string) error {
	state := filepath.Join(root, ".git", "know")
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
