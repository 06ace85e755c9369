package index

import (
	"context"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
)

// The questions here are about many records, and read none of them.

// FindIDs returns the ids of the records that q selects, oldest first, whatever its limit.
func (ix *Index) FindIDs(ctx context.Context, q Query) ([]gitstore.ID, error) {
	s := ix.compile(q)
	return cachedb.Column[gitstore.ID](ctx, ix.db, "SELECT r.id"+s.body()+" ORDER BY r.time, r.id", s.args...)
}

// NewestIDs returns the ids of the records that q selects, the newest first, up to its limit.
func (ix *Index) NewestIDs(ctx context.Context, q Query) ([]gitstore.ID, error) {
	s := ix.compile(q)
	return cachedb.Column[gitstore.ID](ctx, ix.db, "SELECT r.id"+s.body()+newestFirst+q.limit(), s.args...)
}

// FindRows returns the rows of the records that q selects, whatever its limit.
func (ix *Index) FindRows(ctx context.Context, q Query) ([]Row, error) {
	s := ix.compile(q)
	return cachedb.Column[Row](ctx, ix.db, "SELECT r.n"+s.body(), s.args...)
}

// A KeyCount says how many records have a key.
type KeyCount struct {
	Key   string
	Count int
}

// CountByKey returns the keys of the records that q selects, in order.
func (ix *Index) CountByKey(ctx context.Context, q Query) ([]KeyCount, error) {
	s := ix.compile(q)
	return cachedb.Select(ctx, ix.db, func(k *KeyCount) []any { return []any{&k.Key, &k.Count} },
		"SELECT r.key, count(*)"+s.body()+" GROUP BY r.key ORDER BY r.key", s.args...)
}

// LatestBySession returns the time of each session's newest record among those that q selects.
func (ix *Index) LatestBySession(ctx context.Context, q Query) (map[string]time.Time, error) {
	type latest struct {
		session string
		micros  int64
	}
	s := ix.compile(q)
	rows, err := cachedb.Select(ctx, ix.db, func(l *latest) []any { return []any{&l.session, &l.micros} },
		"SELECT r.session, max(r.time)"+s.body()+" GROUP BY r.session", s.args...)
	times := map[string]time.Time{}
	for _, row := range rows {
		times[row.session] = time.UnixMicro(row.micros)
	}
	return times, err
}
