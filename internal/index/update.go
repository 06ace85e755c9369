package index

import (
	"context"
	"errors"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
)

// CatchUp reads what the stores have gained. With nothing new it starts no process.
func (ix *Index) CatchUp(ctx context.Context) error {
	if now, err := ix.storeTips(ctx); err != nil || now == ix.tips {
		return err
	}
	return ix.update(ctx, func(l *loader) error {
		// Read again inside the transaction, so that the index never moves backwards.
		now, err := ix.storeTips(ctx)
		if err != nil {
			return err
		}
		if err = l.read(ctx, ix.repo, now); errors.Is(err, gitstore.ErrRewritten) {
			if err := l.clear(); err != nil {
				return err
			}
			return l.read(ctx, ix.repo, now)
		}
		return err
	})
}

// Add takes in the records that moved the stores from before to after, and
// saves reading them back from git.
func (ix *Index) Add(ctx context.Context, before, after Tips, shared, private []gitstore.Record) error {
	err := ix.update(ctx, func(l *loader) error {
		if l.tips != before {
			return nil
		}
		l.tips = after
		for i, r := range append(shared[:len(shared):len(shared)], private...) {
			if err := l.insert(r, i >= len(shared)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return ix.CatchUp(ctx)
}

func (ix *Index) storeTips(ctx context.Context) (Tips, error) {
	shared, err := ix.repo.Shared().Tip(ctx)
	if err != nil {
		return Tips{}, err
	}
	private, err := ix.repo.Private().Tip(ctx)
	return Tips{shared, private}, err
}

// update runs work and stores the tips that it reached, in one transaction.
func (ix *Index) update(ctx context.Context, work func(*loader) error) error {
	var l loader
	err := ix.db.Update(ctx, func(tx *cachedb.Tx) (err error) {
		l.Tx = tx
		if l.tips, err = readTips(ctx, tx); err != nil {
			return err
		}
		if err := work(&l); err != nil {
			return err
		}
		_, err = tx.Exec("UPDATE tips SET shared = ?, private = ?", l.tips.Shared, l.tips.Private)
		return err
	})
	if err == nil {
		ix.tips = l.tips
	}
	return err
}

// A loader fills the index inside one transaction.
type loader struct {
	*cachedb.Tx
	tips Tips
}

func (l *loader) clear() error {
	l.tips = Tips{}
	return l.Script(`DELETE FROM records; DELETE FROM replaces; DELETE FROM anchors;
		DELETE FROM notes; DELETE FROM skipped; INSERT INTO words (words) VALUES ('delete-all')`)
}

func (l *loader) read(ctx context.Context, repo *gitstore.Repo, to Tips) error {
	load := func(store *gitstore.Store, from, to string, private bool) error {
		skipped, err := store.Read(ctx, from, to, func(r gitstore.Record) error { return l.insert(r, private) })
		for _, s := range skipped {
			if _, err := l.Exec("INSERT OR REPLACE INTO skipped VALUES (?, ?)", s.Path, s.Reason); err != nil {
				return err
			}
		}
		return err
	}
	if err := load(repo.Shared(), l.tips.Shared, to.Shared, false); err != nil {
		return err
	}
	err := load(repo.Private(), l.tips.Private, to.Private, true)
	l.tips = to
	return err
}

func (l *loader) insert(r gitstore.Record, private bool) error {
	id := string(r.ID)
	result, err := l.Exec("INSERT OR IGNORE INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		id, string(r.Kind), private, r.Time.UnixMicro(), r.Session, r.Branch, r.Key, r.Text == "", r.File())
	if err != nil {
		return err
	}
	if added, err := result.RowsAffected(); added == 0 {
		return err
	}
	n, err := result.LastInsertId()
	also := func(query string, args ...any) {
		if err == nil {
			_, err = l.Exec(query, args...)
		}
	}
	for _, old := range r.Replaces {
		also("INSERT OR IGNORE INTO replaces VALUES (?, ?)", string(old), id)
	}
	anchors := r.Files
	if r.Kind == gitstore.Snapshot { // it lists the files, and says nothing about them
		anchors = nil
	}
	for _, path := range anchors {
		also("INSERT OR IGNORE INTO anchors VALUES (?, ?)", path, n)
	}
	if !private && Noted(r) {
		also("INSERT INTO notes VALUES (?, ?, ?, ?)", r.Head, r.Time.UnixMicro(), id, r.Line())
	}
	if r.Text != "" && r.Kind != gitstore.Activity && r.Kind != gitstore.Link && r.Kind != gitstore.Receipt {
		also("INSERT INTO words (rowid, body) VALUES (?, ?)", n, r.Text+"\n"+r.Reason+"\n"+strings.Join(anchors, "\n"))
	}
	return err
}

// Noted reports whether a shared record is named in the note on its commit.
func Noted(r gitstore.Record) bool {
	switch r.Kind {
	case gitstore.Decision, gitstore.Rejection, gitstore.Lesson, gitstore.Snapshot:
		return r.Head != "" && r.Text != "" && !r.Imported
	default:
		return false
	}
}
