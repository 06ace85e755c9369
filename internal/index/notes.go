package index

import (
	"context"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
)

// A note is rewritten whole for each new line, so it names only the newest records.
const maxNoteLines = 1000

// insertLine keeps the line with which a note would name a shared record.
func (l *loader) insertLine(r gitstore.Record) {
	head := r.Head
	switch r.Kind {
	case gitstore.Task: // it is noted only where a link puts it
		head = ""
	case gitstore.Decision, gitstore.Rejection, gitstore.Lesson, gitstore.Snapshot:
	default:
		return
	}
	if r.Text != "" && !r.Imported {
		l.also("INSERT OR IGNORE INTO lines VALUES (?, ?, ?, ?)", string(r.ID), head, r.Time.UnixMicro(), r.Line())
	}
}

// MadeAt returns the shared findings and snapshots that were made at these commits.
func (ix *Index) MadeAt(ctx context.Context, commits []string) ([]gitstore.ID, error) {
	return cachedb.Column[gitstore.ID](ctx, ix.db, "SELECT id FROM lines WHERE head != '' AND head IN (SELECT value FROM json_each(?))", cachedb.List(commits))
}

// NotedCommits returns the commits whose notes these records have a part in, or with nil every such commit.
func (ix *Index) NotedCommits(ctx context.Context, records []gitstore.Record) ([]string, error) {
	if records == nil {
		return cachedb.Column[string](ctx, ix.db, "SELECT head FROM lines WHERE head != '' UNION SELECT hash FROM links WHERE noted AND hash != ''")
	}
	return notedCommits(ctx, ix.db, records)
}

func notedCommits(ctx context.Context, from cachedb.Source, records []gitstore.Record) ([]string, error) {
	var ids []gitstore.ID
	for _, r := range records {
		if ids = append(ids, r.Replaces...); !r.Imported {
			ids = append(ids, r.ID)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	return cachedb.Column[string](ctx, from, `WITH ids AS (SELECT value FROM json_each(?))
		SELECT head FROM lines WHERE id IN ids AND head != ''
		UNION SELECT hash FROM links WHERE noted AND hash != ''
			AND n IN (SELECT link FROM ties WHERE record IN ids UNION SELECT n FROM records WHERE id IN ids)`, cachedb.List(ids))
}

// Notes derives the note of each commit from the shared records, as if the withheld ones had never been written.
func (ix *Index) Notes(ctx context.Context, commits []string, withheld []gitstore.ID) (map[string]string, error) {
	return notes(ctx, ix.db, commits, withheld)
}

func notes(ctx context.Context, from cachedb.Source, commits []string, withheld []gitstore.ID) (map[string]string, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	type noted struct{ commit, line string }
	// A task stays in the notes of its commits when a later one replaces it.
	rows, err := cachedb.Select(ctx, from, func(row *noted) []any { return []any{&row.commit, &row.line} }, `
		WITH commits AS (SELECT value FROM json_each(?)), withheld AS (SELECT value FROM json_each(?))
		SELECT hash, line FROM (
			SELECT head hash, id FROM lines WHERE head != '' AND head IN commits
			UNION SELECT k.hash, t.record FROM links k JOIN records r ON r.n = k.n JOIN ties t ON t.link = k.n
				WHERE k.hash IN commits AND k.noted AND r.shared AND r.id NOT IN withheld AND NOT EXISTS (SELECT 1 FROM replaces WHERE old = r.id)
		) JOIN lines l USING (id)
		WHERE id NOT IN withheld AND NOT EXISTS (SELECT 1 FROM replaces x JOIN records r ON r.id = x.new
			WHERE x.old = l.id AND NOT x.implied AND r.shared AND r.id NOT IN withheld AND (r.blank OR r.kind != 'task'))
		ORDER BY time, id`, cachedb.List(commits), cachedb.List(withheld))
	lines := map[string][]string{}
	for _, row := range rows {
		_, said, _ := strings.Cut(row.line, " ")
		if !strings.HasPrefix(said, "task:") || !slices.ContainsFunc(lines[row.commit], func(line string) bool { return strings.HasSuffix(line, " "+said+"\n") }) {
			lines[row.commit] = append(lines[row.commit], row.line+"\n")
		}
	}
	notes := map[string]string{}
	for _, commit := range commits {
		all := lines[commit]
		if len(all) > maxNoteLines {
			all = append([]string{"(older records are in `git know log`)\n"}, all[len(all)-maxNoteLines:]...)
		}
		notes[commit] = strings.Join(all, "")
	}
	return notes, err
}
