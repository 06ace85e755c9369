package index

import (
	"context"
	"encoding/json"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
)

// A Standing says whether a record holds in this work tree.
type Standing string

// The standings.
const (
	InForce   Standing = ""
	Doubtful  Standing = "doubtful"  // its branch is gone, and its work may have arrived
	Elsewhere Standing = "elsewhere" // a decision whose work has not arrived, or an alternative that lost to it
	Unmerged  Standing = "unmerged"  // a lesson or a dead end from work that has not arrived
	Reverted  Standing = "reverted"  // a decision whose commit was reverted, or an alternative that lost to it
	Away      Standing = "away"      // a task or a step of another branch, which may yet follow its session
	Over      Standing = "over"      // a task or a step whose branch was merged, or is another of the same name
)

// Holds reports whether such a record is shown as part of the present context.
func (s Standing) Holds() bool { return s.IsSure() || s == Doubtful }

// IsSure reports whether such a record is known to count here, though it may need a remark.
func (s Standing) IsSure() bool { return s == InForce || s == Unmerged || s == Reverted }

// The same two, in SQL.
const (
	holdingStandings = "('', 'unmerged', 'reverted', 'doubtful')"
	sureStandings    = "('', 'unmerged', 'reverted')"
)

// isBound reports whether a record belongs to a branch.
func isBound(r gitstore.Record) bool {
	switch r.Kind {
	case gitstore.Decision:
		return r.Text != "" && !r.Global
	case gitstore.Rejection, gitstore.Lesson:
		return r.Text != "" && !r.Imported
	case gitstore.Task, gitstore.Step:
		return r.Text != ""
	default:
		return false
	}
}

// A Bound record belongs to a branch.
type Bound struct {
	ID   gitstore.ID
	Kind gitstore.Kind
	gitstore.Position
	Author     string // an e-mail address, in lower case
	Time       time.Time
	ReplacedBy []gitstore.ID // not counting what forgot it
	LostTo     gitstore.ID   // for an alternative, its decision, if that is here
}

// Bound returns the findings that belong to a branch, and the live tasks and steps.
// Of the default branch, which may be "", it returns only the decisions.
func (ix *Index) Bound(ctx context.Context, defaultBranch string) ([]Bound, error) {
	type row struct {
		Bound
		micros     int64
		replacedBy string
	}
	rows, err := cachedb.Select(ctx, ix.db, func(r *row) []any {
		return []any{&r.ID, &r.Kind, &r.Branch, &r.Head, &r.Author, &r.micros, &r.LostTo, &r.replacedBy}
	},
		`SELECT id, kind, branch, head, author, time,
			ifnull((SELECT d.id FROM alternatives a JOIN records d ON d.id >= a.decision AND d.id < a.decision || '~' WHERE a.id = r.id), ''),
			(SELECT json_group_array(new) FROM replaces JOIN records n ON n.id = new WHERE old = r.id AND NOT n.blank)
		FROM records r WHERE bound AND (branch != ? OR branch = '' OR kind = 'decision')
			AND (kind NOT IN ('task', 'step') OR NOT EXISTS (SELECT 1 FROM replaces WHERE old = r.id))`, defaultBranch)
	bound := make([]Bound, len(rows))
	for i, r := range rows {
		bound[i], bound[i].Time = r.Bound, time.UnixMicro(r.micros)
		if err := json.Unmarshal([]byte(r.replacedBy), &bound[i].ReplacedBy); err != nil {
			return nil, err
		}
	}
	return bound, err
}

// Rows says how far the index has grown in the records that can change what is in force.
type Rows struct {
	Link  int64 `json:"link"`
	Other int64 `json:"other"` // fetched, or made on another branch
}

// Progress returns the present Rows for a work tree on a branch, and what was last given to Settle.
func (ix *Index) Progress(ctx context.Context, branch string) (now Rows, settled []byte, err error) {
	_, err = cachedb.Select(ctx, ix.db, func(*struct{}) []any { return []any{&now.Link, &now.Other, &settled} }, `SELECT
		ifnull((SELECT max(n) FROM links), 0),
		max(ifnull((SELECT max(n) FROM last_bound WHERE branch != ?), 0), (SELECT merged_row FROM tips)),
		(SELECT progress FROM trees WHERE tree = ?)`, branch, ix.tree)
	return now, settled, err
}

// Reverts returns what was last given to KeepReverts in this work tree.
func (ix *Index) Reverts(ctx context.Context) (known []byte, err error) {
	_, err = cachedb.Select(ctx, ix.db, func(*struct{}) []any { return []any{&known} }, "SELECT known FROM reverts WHERE tree = ?", ix.tree)
	return known, err
}

// KeepReverts stores the reverts that the caller has found. They are kept apart from its progress, which every hook reads.
func (ix *Index) KeepReverts(ctx context.Context, known []byte) error {
	return ix.db.Update(ctx, func(tx *cachedb.Tx) error {
		_, err := tx.Exec("INSERT OR REPLACE INTO reverts VALUES (?, ?)", ix.tree, known)
		return err
	})
}

// A Rename is a file's change of path.
type Rename struct{ From, To string }

// Settled is what a work tree's last look at the code left for the next.
type Settled struct {
	Progress []byte // which every hook reads
	Seen     []byte // which grows with the number of branches
}

// Seen returns that part of what was last given to Settle.
func (ix *Index) Seen(ctx context.Context) (seen []byte, err error) {
	_, err = cachedb.Select(ctx, ix.db, func(*struct{}) []any { return []any{&seen} }, "SELECT seen FROM trees WHERE tree = ?", ix.tree)
	return seen, err
}

// Settle stores this work tree's standings, the renames that were seen, and the caller's own progress.
// An alternative gets the standing of its decision.
func (ix *Index) Settle(ctx context.Context, standings map[gitstore.ID]Standing, renames []Rename, settled Settled) error {
	defer ix.found.Clear()
	return ix.db.Update(ctx, func(tx *cachedb.Tx) error {
		l := loader{Tx: tx}
		l.replaceStandings(ix.tree, standings)
		for _, rename := range renames {
			l.also("INSERT OR IGNORE INTO renames VALUES (?, ?)", rename.To, rename.From)
		}
		l.also("INSERT OR REPLACE INTO trees VALUES (?, ?, ?)", ix.tree, settled.Progress, settled.Seen)
		return l.err
	})
}

func (l *loader) replaceStandings(tree string, standings map[gitstore.ID]Standing) {
	byID, _ := json.Marshal(standings) // strings always encode
	l.also("DELETE FROM standings WHERE tree = ?", tree)
	l.also("INSERT INTO standings SELECT ?, key, value FROM json_each(?)", tree, string(byID))
	l.also(`INSERT OR IGNORE INTO standings SELECT ?1, a.id, s.standing FROM alternatives a
		CROSS JOIN standings s ON s.tree = ?1 AND s.id >= a.decision AND s.id < a.decision || '~'`, tree)
}

// LastRow returns the row of the record that was indexed last.
func (ix *Index) LastRow(ctx context.Context) (Row, error) {
	p, err := readProgress(ctx, ix.db)
	return p.last, err
}

// BranchesAfter returns the branches on which the findings, tasks and steps after a row were made.
func (ix *Index) BranchesAfter(ctx context.Context, row Row) ([]string, error) {
	return cachedb.Column[string](ctx, ix.db,
		"SELECT DISTINCT branch FROM records WHERE n > ? AND +kind IN ('decision', 'rejection', 'lesson', 'task', 'step')", row)
}

// Standings returns this work tree's, of the records that are not simply in force.
func (ix *Index) Standings(ctx context.Context) (map[gitstore.ID]Standing, error) {
	rows, err := cachedb.Select(ctx, ix.db, func(row *[2]string) []any { return []any{&row[0], &row[1]} },
		"SELECT id, standing FROM standings WHERE tree = ?", ix.tree)
	standings := make(map[gitstore.ID]Standing, len(rows))
	for _, row := range rows {
		standings[gitstore.ID(row[0])] = Standing(row[1])
	}
	return standings, err
}

// Renames returns the renames that lead to a path and away from it, through any number of steps.
func (ix *Index) Renames(ctx context.Context, paths []string) ([]Rename, error) {
	return cachedb.Select(ctx, ix.db, func(r *Rename) []any { return []any{&r.From, &r.To} }, `WITH RECURSIVE
		back(origin, path) AS (SELECT value, value FROM json_each(?1) UNION SELECT origin, old FROM renames JOIN back ON new = path),
		ahead(origin, path) AS (SELECT value, value FROM json_each(?1) UNION SELECT origin, new FROM renames JOIN ahead ON old = path)
		SELECT path, origin FROM back WHERE path != origin UNION SELECT origin, path FROM ahead WHERE path != origin`, cachedb.List(paths))
}

// OldestAnchored returns the position and time of the oldest record with an anchor that was indexed after a row.
func (ix *Index) OldestAnchored(ctx context.Context, after int64) (head string, when time.Time, last int64, err error) {
	var micros int64
	_, err = cachedb.Select(ctx, ix.db, func(*struct{}) []any { return []any{&head, &micros, &last} },
		`SELECT ifnull(head, ''), ifnull(min(+time), 0), (SELECT ifnull(max(n), 0) FROM records) FROM records WHERE n > ? AND anchored`, after)
	if micros != 0 {
		when = time.UnixMicro(micros)
	}
	return head, when, last, err
}

// Answers returns the stored answers to these questions about a commit.
func (ix *Index) Answers(ctx context.Context, commit string, questions []string) (map[string]string, error) {
	rows, err := cachedb.Select(ctx, ix.db, func(row *[2]string) []any { return []any{&row[0], &row[1]} },
		"SELECT question, answer FROM answers WHERE hash = ? AND question IN (SELECT value FROM json_each(?))", commit, cachedb.List(questions))
	answers := map[string]string{}
	for _, row := range rows {
		answers[row[0]] = row[1]
	}
	return answers, err
}

// KeepAnswers stores answers about this work tree's commit, in place of those about its last one.
func (ix *Index) KeepAnswers(ctx context.Context, commit string, answers map[string]string) error {
	return ix.db.Update(ctx, func(tx *cachedb.Tx) error {
		l := loader{Tx: tx}
		l.also("DELETE FROM answers WHERE tree = ? AND hash != ?", ix.tree, commit)
		for question, answer := range answers {
			l.also("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?)", commit, question, answer, ix.tree)
		}
		return l.err
	})
}

// Merged returns the fetched commit that was last given to KeepMerged.
func (ix *Index) Merged() string { return ix.merged }

// KeepMerged notes that the shared store has all that it will take from a fetched commit.
func (ix *Index) KeepMerged(ctx context.Context, commit string, gained bool) error {
	ix.merged = commit
	return ix.db.Update(ctx, func(tx *cachedb.Tx) error {
		_, err := tx.Exec("UPDATE tips SET merged = ?, merged_row = iif(?, (SELECT ifnull(max(n), 0) FROM records), merged_row)", commit, gained)
		return err
	})
}
