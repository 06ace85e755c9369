package safefile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-know/git-know/internal/background"
)

const (
	heartbeat = 2 * time.Second  // how often a lock's holder shows that it lives
	silence   = 15 * time.Second // how long a waiter goes on without such a sign
)

// ErrStuck means that whatever holds a lock is doing nothing.
var ErrStuck = errors.New("whatever holds it is doing nothing; end any git-know that is stopped or hangs. " +
	"If there is none, locks do not work on this file system (as on some network shares), so keep the repository on a local disk")

// Lock waits for an exclusive lock on path until ctx ends, or its holder shows no sign of life.
// The system releases the lock when its process dies, so it cannot go stale.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	// It is opened for writing, so that a place that cannot be written is refused here, before any work.
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR))
	holder := Watch(path)
	for {
		locked, err := lock.TryLock()
		switch {
		case err != nil:
			return nil, fmt.Errorf("cannot lock %s: %w", path, err)
		case locked:
			stop := showLife(path)
			return func() {
				stop()
				_ = lock.Unlock() // closing the descriptor frees the lock even if this reports an error
			}, nil
		case ctx.Err() != nil:
			return nil, fmt.Errorf("cannot lock %s, which another git know holds: %w", path, ctx.Err())
		case holder.Stuck():
			return nil, fmt.Errorf("cannot lock %s: %w", path, ErrStuck)
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// showLife touches a file now, and again at each heartbeat until it is stopped.
func showLife(path string) (stop func()) {
	touch := func() { _ = os.Chtimes(path, time.Time{}, time.Now()) } // at worst a waiter gives up early
	touch()
	beating, stop := context.WithCancel(context.Background())
	go func() {
		for {
			select {
			case <-beating.Done():
				return
			case <-time.After(heartbeat):
				touch()
			}
		}
	}()
	return stop
}

// A Watcher tells a busy holder of a lock from a stuck one, by a file that the holder changes as it works.
type Watcher struct {
	path    string
	last    Stamp
	changed time.Time
}

// Watch costs nothing until Stuck is called.
func Watch(path string) *Watcher { return &Watcher{path: path} }

// Stuck reports whether the file has stayed as it is for too long, counted from the first call.
func (w *Watcher) Stuck() bool {
	if now := Stat(w.path); now != w.last || w.changed.IsZero() {
		w.last, w.changed = now, time.Now()
	}
	return time.Since(w.changed) > background.Stretched(silence)
}
