package memory

import (
	"context"
	"time"
)

// Expire deletes the private halves of the snapshots from before a time. That
// rewrites the private store, so it waits until one is from before due.
func (m *Memory) Expire(ctx context.Context, before, due time.Time) error {
	const atOnce = 5000
	if overdue, err := m.Index.Expired(ctx, due, 1); len(overdue) == 0 {
		return err
	}
	writer, err := m.Repo.Lock(ctx)
	if err != nil {
		return err
	}
	defer writer.Unlock()
	if err := m.Index.CatchUp(ctx); err != nil {
		return err
	}
	store := m.Repo.Private()
	for {
		records, err := m.Index.Expired(ctx, before, atOnce)
		if err != nil {
			return err
		} else if len(records) == 0 {
			return writer.Prune(ctx, store)
		}
		if err := m.Index.Remove(ctx, records, func() (string, error) { return writer.Restart(ctx, store, records) }); err != nil {
			return err
		}
	}
}
