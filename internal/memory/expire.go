package memory

import (
	"context"
	"time"

	"github.com/git-know/git-know/gitstore"
)

// Expire deletes the private halves of the snapshots from before a time. That
// rewrites the private store, so it waits until one is from before due.
func (m *Memory) Expire(ctx context.Context, before, due time.Time) error {
	overdue, err := m.Index.Expired(ctx, due, 1)
	if err != nil {
		return err
	}
	if len(overdue) > 0 {
		if err := m.removeExpired(ctx, before); err != nil {
			return err
		}
	}
	_, err = m.Sweep(ctx) // also after an expiry that was killed
	return err
}

func (m *Memory) removeExpired(ctx context.Context, before time.Time) error {
	const atOnce = 5000
	return m.withWriter(ctx, func(writer *gitstore.Writer) error {
		if err := m.sweepChore().Owe(); err != nil {
			return err
		}
		for {
			records, err := m.Index.Expired(ctx, before, atOnce)
			if err != nil || len(records) == 0 {
				return err
			}
			restart := func() (string, error) { return writer.Restart(ctx, m.Repo.Private(), records) }
			if err := m.Index.Remove(ctx, records, restart); err != nil {
				return err
			}
		}
	})
}
