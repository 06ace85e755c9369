package index

import (
	"context"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
	"github.com/git-know/git-know/internal/turn"
)

// Expired returns up to limit activities, messages and turns of the private store that
// are from before a time. A session that has worked since keeps its messages and turns,
// and a forgotten message stays, since what quotes it must go on being withheld.
func (ix *Index) Expired(ctx context.Context, before time.Time, limit int) ([]gitstore.Record, error) {
	return ix.records(ctx, "SELECT file"+expired+cachedb.Limit(limit), before.UnixMicro())
}

const expired = ` FROM records r WHERE kind IN ('activity', 'message', 'turn') AND time < ?1 AND private AND NOT blank
		AND NOT EXISTS (SELECT 1 FROM replaces WHERE old = r.id)
		AND (kind = 'activity' OR NOT EXISTS (SELECT 1 FROM records WHERE session != '' AND session = r.session AND kind = 'activity' AND time >= ?1))`

// ExpiredIDs names all that Expired would return.
func (ix *Index) ExpiredIDs(ctx context.Context, before time.Time) ([]gitstore.ID, error) {
	return cachedb.Column[gitstore.ID](ctx, ix.db, "SELECT id"+expired, before.UnixMicro())
}

// SessionsAtWork lists the sessions that have worked since a time.
func (ix *Index) SessionsAtWork(ctx context.Context, since time.Time) ([]string, error) {
	return cachedb.Column[string](ctx, ix.db, "SELECT DISTINCT session FROM records WHERE kind = 'activity' AND time >= ? AND session != ''", since.UnixMicro())
}

// records runs a query for files.
func (ix *Index) records(ctx context.Context, query string, args ...any) ([]gitstore.Record, error) {
	files, err := cachedb.Column[[]byte](ctx, ix.db, query, args...)
	records := make([]gitstore.Record, len(files))
	for i, file := range files {
		if records[i], err = gitstore.Parse(file); err != nil {
			return nil, ix.db.Damaged(err)
		}
	}
	return records, err
}

// Remove drops what Expired returned, as restart drops it from the private
// store and returns that one's tip. It saves rebuilding the index.
func (ix *Index) Remove(ctx context.Context, records []gitstore.Record, restart func() (string, error)) error {
	return ix.update(ctx, func(l *loader) (err error) {
		if err := l.Script("PRAGMA secure_delete = ON; " + renumbered); err != nil {
			return err
		}
		for _, r := range records {
			for _, tag := range turn.Of(r).Tags() {
				l.also("DELETE FROM tags WHERE tag = ? AND n = (SELECT n FROM records WHERE id = ?)", tag, string(r.ID))
			}
			l.also("DELETE FROM records WHERE id = ? AND NOT shared", string(r.ID))
			l.also("UPDATE records SET private = 0 WHERE id = ?", string(r.ID))
		}
		l.dropGoneSessions()
		if l.err != nil {
			return l.err
		}
		l.tips.Private, err = restart()
		return err
	})
}
