package index

import (
	"context"
	"fmt"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
)

// Clocks may differ by this much. A record from further ahead would stay the latest until its day came.
const clockTolerance = time.Minute

// dateBack gives the records that are dated in the future the time at which they
// arrived. If that was by a wrong clock too, they go just before the latest of the others.
// The records of sessions are left alone, since their times are matched with transcripts.
func (l *loader) dateBack(ctx context.Context, from Tips) error {
	limit := time.Now().Add(clockTolerance)
	ahead, err := cachedb.Column[gitstore.ID](ctx, l.Tx, `SELECT id FROM records
		WHERE time > ? AND +kind NOT IN ('activity', 'message', 'turn', 'receipt') ORDER BY time, id`, limit.UnixMicro())
	if len(ahead) == 0 || err != nil {
		return err
	}
	arrivals, err := l.repo.Shared().Arrivals(ctx, from.Shared, l.tips.Shared)
	if err != nil {
		return fmt.Errorf("reading when records arrived: %w", err)
	}
	latest, err := cachedb.Column[int64](ctx, l.Tx,
		"SELECT ifnull(max(time), ?) FROM records WHERE time <= ?", time.Now().UnixMicro(), limit.UnixMicro())
	if err != nil {
		return err
	}
	for place, id := range ahead {
		when, known := arrivals[id]
		if !known || when.After(limit) {
			when = time.UnixMicro(latest[0]).Add(-time.Second)
		}
		l.also("UPDATE records SET time = ? WHERE id = ?", when.UnixMicro()+int64(place), string(id)) // which keeps their order
	}
	return l.err
}
