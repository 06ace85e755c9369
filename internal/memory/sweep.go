package memory

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/safefile"
)

// A record that leaves a store's ref is still in its objects, and in the cache. Whoever
// removes one first notes a chore, so that the next sweep finishes the work after a kill.

func (m *Memory) chore(name string) safefile.Chore {
	return safefile.Chore(filepath.Join(m.Repo.StateDir(), name+".owed"))
}

// sweepChore is owed when the private store's objects, or the cache, have what was removed.
func (m *Memory) sweepChore() safefile.Chore { return m.chore("sweep") }

// dropChore is owed when the history or the objects of the user's repository have what was erased.
func (m *Memory) dropChore() safefile.Chore { return m.chore("drop") }

// vaultChore is owed when the copy of the private remote, or what a killed backup left, may have what was removed.
func (m *Memory) vaultChore() safefile.Chore { return m.chore("vaults") }

// SweepVaults deletes the vaults, if that is owed. While one is in use it stays owed, and that one's user calls this afterwards.
func (m *Memory) SweepVaults(ctx context.Context) error {
	patience, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	err := m.vaultChore().Do(func() error { return m.Repo.DropVaults(patience) })
	if isInUse := errors.Is(err, context.DeadlineExceeded); isInUse {
		return nil
	}
	return err
}

// Sweep deletes the last traces of expired and erased records. It returns the places where some must remain.
func (m *Memory) Sweep(ctx context.Context) (remains []string, err error) {
	err = m.sweepChore().Do(func() error {
		err := m.withWriter(ctx, func(writer *gitstore.Writer) error { return writer.Prune(ctx, m.Repo.Private()) })
		if err != nil {
			return fmt.Errorf("pruning the private store: %w", err)
		}
		patience, cancel := context.WithTimeout(ctx, lockPatience)
		defer cancel()
		if err := m.Index.Compact(patience); err != nil {
			return fmt.Errorf("compacting the cache: %w", err)
		}
		return m.vaultChore().Owe()
	})
	if err != nil {
		return nil, err
	}
	if err := m.SweepVaults(ctx); err != nil {
		return nil, err
	}
	err = m.dropChore().Do(func() error {
		remains, err = m.dropObjects(ctx)
		return err
	})
	return remains, err
}

func (m *Memory) dropObjects(ctx context.Context) (remains []string, err error) {
	var ids []gitstore.ID
	// A merge may have brought a history with erased text, as a second parent.
	err = m.withWriter(ctx, func(writer *gitstore.Writer) error {
		if ids, err = m.erasedFromShared(ctx); err != nil {
			return err
		}
		return writer.RestartShared(ctx, ids)
	})
	if err != nil {
		return nil, fmt.Errorf("starting the shared store afresh: %w", err)
	}
	if _, err := m.cleanFetched(ctx, gitstore.Tips{}); err != nil {
		return nil, err
	}
	if remains, err = m.Repo.DropObjects(ctx, ids); err != nil {
		return nil, err
	}
	return remains, m.Index.CatchUp(ctx)
}

// cleanFetched takes erased text out of the tracking refs, and reports whether they had any. Clean are tips that had none.
func (m *Memory) cleanFetched(ctx context.Context, clean gitstore.Tips) (cleaned bool, err error) {
	err = m.withWriter(ctx, func(writer *gitstore.Writer) error {
		ids, err := m.erasedFromShared(ctx)
		if err != nil {
			return err
		}
		owe := m.dropChore().Owe
		if m.dropChore().Owed() { // noting it again would keep it owed after the sweep that is under way
			owe = func() error { return nil }
		}
		cleaned, err = writer.CleanFetched(ctx, ids, clean, owe)
		return err
	})
	if err != nil {
		return cleaned, fmt.Errorf("taking erased text out of the fetched refs: %w", err)
	}
	return cleaned, nil
}

func (m *Memory) erasedFromShared(ctx context.Context) (ids []gitstore.ID, err error) {
	all, err := m.Index.Erased(ctx)
	for _, e := range all {
		if e.Shared {
			ids = append(ids, e.ID)
		}
	}
	return ids, err
}

// withWriter calls work with the write lock held and the index up to date.
func (m *Memory) withWriter(ctx context.Context, work func(*gitstore.Writer) error) error {
	patience, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	writer, err := m.Repo.Lock(patience)
	if err != nil {
		return err
	}
	defer writer.Unlock()
	if err := m.Index.CatchUp(ctx); err != nil {
		return err
	}
	return work(writer)
}
