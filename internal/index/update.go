package index

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
	"github.com/git-know/git-know/internal/turn"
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
		// The cache may have the last copy of what a deleted ref held, and is about to drop it.
		cached := func() ([]string, error) {
			return cachedb.Column[string](ctx, l.Tx, "SELECT file FROM records WHERE shared")
		}
		if err := ix.repo.NoticeLoss(ctx, cached); err != nil {
			return err
		}
		if err = l.read(ctx, ix.repo, now); errors.Is(err, gitstore.ErrRewritten) {
			ix.merged = ""
			if err := l.clear(); err != nil {
				return err
			}
			return l.read(ctx, ix.repo, now)
		}
		return err
	})
}

// errOvertaken rolls a transaction back when the stores did not move as it expected.
var errOvertaken = errors.New("the stores have other new records too")

// Add takes in records as they are written, which saves reading them back from
// git. Store gets the notes that they change, and must commit both. Once it has
// succeeded so has Add, since an index that failed catches up when it is next opened.
func (ix *Index) Add(ctx context.Context, shared, private []gitstore.Record, store func(notes map[string]string) (before, after Tips, err error)) error {
	stored := false
	err := ix.update(ctx, func(l *loader) error {
		if stored {
			return errOvertaken
		}
		for i, r := range slices.Concat(shared, private) {
			if err := l.insert(r, i >= len(shared)); err != nil {
				return err
			}
		}
		commits, err := notedCommits(ctx, l.Tx, shared)
		if err != nil {
			return err
		}
		changed, err := notes(ctx, l.Tx, commits, nil)
		if err != nil {
			return err
		}
		before, after, err := store(changed)
		if stored = err == nil; stored && before != l.tips {
			return errOvertaken
		}
		l.tips = after
		return err
	})
	if !stored {
		return err
	}
	_ = ix.CatchUp(ctx)
	return nil
}

// AddSkipped notes files that were stored beside the records given to Add.
func (ix *Index) AddSkipped(ctx context.Context, skipped []gitstore.Skipped) error {
	return ix.db.Update(ctx, func(tx *cachedb.Tx) error { return (&loader{Tx: tx}).skip(skipped) })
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
	defer ix.found.Clear()
	var l loader
	err := ix.db.Update(ctx, func(tx *cachedb.Tx) (err error) {
		l = loader{Tx: tx, repo: ix.repo, stems: text.Stemmer{}}
		if l.tips, ix.merged, err = readTips(ctx, tx); err != nil {
			return err
		}
		from := l.tips
		if err := work(&l); err != nil {
			return err
		}
		if err := l.dateBack(ctx, from); err != nil {
			return err
		}
		if ix.hasNotes, err = hasNotes(ctx, tx); err != nil {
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
	repo  *gitstore.Repo
	tips  Tips
	stems text.Stemmer
	err   error // the first that also met
}

// also runs a statement, unless an earlier one has failed.
func (l *loader) also(query string, args ...any) {
	if l.err == nil {
		_, l.err = l.Exec(query, args...)
	}
}

func (l *loader) skip(skipped []gitstore.Skipped) error {
	for _, s := range skipped {
		l.also("INSERT OR REPLACE INTO skipped VALUES (?, ?)", s.Path, s.Reason)
	}
	return l.err
}

func (l *loader) clear() error {
	l.tips = Tips{}
	return l.Script(`DELETE FROM records; DELETE FROM replaces; DELETE FROM anchors; DELETE FROM tags; DELETE FROM lines; DELETE FROM skipped;
		DELETE FROM alternatives; DELETE FROM last_bound; DELETE FROM visits; DELETE FROM changes;
		DELETE FROM links; DELETE FROM ties; DELETE FROM link_files; DELETE FROM trees; UPDATE tips SET merged = '';
		INSERT INTO words (words) VALUES ('delete-all');` + renumbered)
}

func (l *loader) read(ctx context.Context, repo *gitstore.Repo, to Tips) error {
	load := func(store *gitstore.Store, from, to string, private bool) error {
		skipped, err := store.Read(ctx, from, to, func(r gitstore.Record) error { return l.insert(r, private) })
		return errors.Join(err, l.skip(skipped))
	}
	if err := load(repo.Shared(), l.tips.Shared, to.Shared, false); err != nil {
		return err
	}
	err := load(repo.Private(), l.tips.Private, to.Private, true)
	l.tips = to
	return err
}

func (l *loader) insert(r gitstore.Record, private bool) error {
	id, anchors := string(r.ID), anchorsOf(r)
	result, err := l.Exec("INSERT OR IGNORE INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		id, string(r.Kind), !private, private, r.Time.UnixMicro(), strings.ToLower(r.Author.Email),
		r.Session, r.Branch, r.Head, r.Key, r.Text == "", isBound(r), len(anchors) > 0, r.Imported, r.Inferred,
		strings.ToLower(r.Author.Name), r.File())
	if err != nil {
		return err
	}
	if private {
		l.insertVisit(r)
	} else {
		l.insertLine(r)
	}
	if added, _ := result.RowsAffected(); added == 0 { // the other store has it too
		l.also("UPDATE records SET shared = shared OR ?, private = private OR ? WHERE id = ?", !private, private, id)
		return l.err
	}
	n, _ := result.LastInsertId() // this driver always knows both
	if isBound(r) {
		l.also("INSERT OR REPLACE INTO last_bound VALUES (?, ?)", r.Branch, n)
	}
	l.insertReplacements(r)
	l.insertAlternative(r)
	for _, path := range anchors {
		l.also("INSERT OR IGNORE INTO anchors VALUES (?, ?)", meant(l.repo, path), n)
	}
	switch {
	case r.Text == "", r.Kind == gitstore.Receipt:
	case r.Kind == gitstore.Activity:
		l.insertChanges(r)
	case r.Kind == gitstore.Message, r.Kind == gitstore.LogEntry: // hooks read the words table, so history must not swell it
	case r.Kind == gitstore.Turn:
		tags := cachedb.List(turn.Of(r).Tags())
		l.also("INSERT INTO tags SELECT value, ? FROM json_each(?)", n, tags)
		l.insertEdits(r, tags)
	case r.Kind == gitstore.Link:
		l.insertLink(n, LinkOf(r))
	default:
		l.also("INSERT INTO words (rowid, body, kind) VALUES (?, ?, ?)", n, l.searchable(r), string(r.Kind))
	}
	return l.err
}

func anchorsOf(r gitstore.Record) []string {
	if r.Kind == gitstore.Snapshot { // it lists the files, and says nothing about them
		return nil
	}
	return r.Files
}

// meant returns the file that an anchor means. The first release stored `--file a.go:3` as it was typed.
func meant(repo *gitstore.Repo, anchor string) string {
	bare := plain.WithoutPosition(anchor)
	if bare == anchor || !fs.ValidPath(bare) {
		return anchor
	}
	if _, err := os.Lstat(repo.Abs(anchor)); err == nil {
		return anchor
	}
	return bare
}

// searchable returns the stems of a record's words, which is all that the full-text table is given.
func (l *loader) searchable(r gitstore.Record) string {
	words := text.Words(r.Text + "\n" + r.Reason + "\n" + strings.Join(anchorsOf(r), "\n"))
	return strings.Join(l.stems.Stems(words), " ")
}
