package index

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/git-know/git-know/gitstore"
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
			if err := l.clear(ctx); err != nil {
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
			if err := l.insert(ctx, r, i >= len(shared)); err != nil {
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
	err := whenFree(ctx, func() error {
		return ix.transact(ctx, func(tx *sql.Tx) (err error) {
			l = loader{tx: tx, statements: map[string]*sql.Stmt{}}
			if l.tips, err = readTips(ctx, tx); err != nil {
				return err
			}
			if err := work(&l); err != nil {
				return err
			}
			_, err = l.exec(ctx, "UPDATE tips SET shared = ?, private = ?", l.tips.Shared, l.tips.Private)
			return err
		})
	})
	if err == nil {
		ix.tips = l.tips
	}
	return ix.check(err)
}

// A loader fills the index inside one transaction.
type loader struct {
	tx         *sql.Tx
	tips       Tips
	statements map[string]*sql.Stmt // closed with the transaction
}

func (l *loader) exec(ctx context.Context, query string, args ...any) (sql.Result, error) {
	// The transaction already ends with ctx, and the driver starts a goroutine
	// for each statement that could be cancelled.
	ctx = context.WithoutCancel(ctx)
	if l.statements[query] == nil {
		statement, err := l.tx.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		l.statements[query] = statement
	}
	return l.statements[query].ExecContext(ctx, args...)
}

func (l *loader) clear(ctx context.Context) error {
	l.tips = Tips{}
	_, err := l.tx.ExecContext(ctx, `DELETE FROM records; DELETE FROM replaces; DELETE FROM anchors;
		DELETE FROM notes; DELETE FROM skipped; INSERT INTO words (words) VALUES ('delete-all')`)
	return err
}

func (l *loader) read(ctx context.Context, repo *gitstore.Repo, to Tips) error {
	load := func(store *gitstore.Store, from, to string, private bool) error {
		skipped, err := store.Read(ctx, from, to, func(r gitstore.Record) error { return l.insert(ctx, r, private) })
		for _, s := range skipped {
			if _, err := l.exec(ctx, "INSERT OR REPLACE INTO skipped VALUES (?, ?)", s.Path, s.Reason); err != nil {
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

func (l *loader) insert(ctx context.Context, r gitstore.Record, private bool) error {
	id := string(r.ID)
	result, err := l.exec(ctx, "INSERT OR IGNORE INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
		id, string(r.Kind), private, r.Time.UnixMicro(), r.Session, r.Branch, r.Text == "", r.File())
	if err != nil {
		return err
	}
	if added, err := result.RowsAffected(); added == 0 {
		return err
	}
	n, err := result.LastInsertId()
	also := func(query string, args ...any) {
		if err == nil {
			_, err = l.exec(ctx, query, args...)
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
	if r.Text != "" && r.Kind != gitstore.Activity {
		also("INSERT INTO words (rowid, body) VALUES (?, ?)", n, r.Text+"\n"+r.Reason+"\n"+strings.Join(anchors, "\n"))
	}
	return err
}

// Noted reports whether a shared record is named in the note on its commit.
func Noted(r gitstore.Record) bool {
	switch r.Kind {
	case gitstore.Decision, gitstore.Rejection, gitstore.Lesson, gitstore.Snapshot:
		return r.Head != "" && r.Text != ""
	default:
		return false
	}
}
