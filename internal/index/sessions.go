package index

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
	"github.com/git-know/git-know/internal/turn"
)

// A SessionQuery selects the sessions of the private store. Like all questions here, it reads no record.
type SessionQuery struct {
	Since   time.Time // with a record from then on
	Branch  string    // with a record that was made on it
	Changed string    // that changed this file, or one inside this directory
	Limit   int       // 0 for all
}

// Two tables spare a list of sessions the walk through their records. A visit is a session's
// last message or turn on a branch, and a change is a file that it or its subagents have changed.

func (l *loader) insertVisit(r gitstore.Record) {
	isMainAgents := r.Session != "" && r.Session == SessionOf(r)
	if (r.Kind == gitstore.Message || r.Kind == gitstore.Turn) && r.Text != "" && isMainAgents {
		l.also(`INSERT INTO visits VALUES (?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET time = excluded.time, id = excluded.id WHERE excluded.time > time`,
			r.Session, r.Branch, r.Time.UnixMicro(), string(r.ID))
	}
}

// insertEdits takes a turn's tags.
func (l *loader) insertEdits(r gitstore.Record, tags string) {
	l.also("INSERT OR IGNORE INTO changes SELECT substr(value, length(?1) + 1), ?2 FROM json_each(?3) WHERE value GLOB ?1 || '*'",
		turn.EditTag(""), SessionOf(r), tags)
}

// insertChanges takes an activity, which alone knows what a command changed, and what was changed before turns were kept.
func (l *loader) insertChanges(r gitstore.Record) {
	var activity struct{ Files []struct{ Path string } }
	_ = json.Unmarshal(r.Detail, &activity) // it then changed nothing
	var paths []string
	for _, file := range activity.Files {
		paths = append(paths, file.Path)
	}
	l.also("INSERT OR IGNORE INTO changes SELECT value, ? FROM json_each(?)", SessionOf(r), cachedb.List(paths))
}

func (l *loader) dropGoneSessions() {
	l.also("DELETE FROM visits WHERE NOT EXISTS (SELECT 1 FROM records WHERE id = visits.id AND private)")
	l.also("DELETE FROM changes WHERE session NOT IN (SELECT session FROM visits)")
}

// RecentSessions returns the names of the sessions that q selects, the one with the newest message or turn first.
// A short list costs the same however many sessions there are.
func (ix *Index) RecentSessions(ctx context.Context, q SessionQuery) ([]string, error) {
	s := &statement{from: "visits v"}
	if !q.Since.IsZero() {
		s.where("time >= " + s.arg(q.Since.UnixMicro()))
	}
	if q.Branch != "" {
		s.where("branch = " + s.arg(q.Branch))
	} else {
		s.where("NOT EXISTS (SELECT 1 FROM visits WHERE session = v.session AND (time, branch) > (v.time, v.branch))")
	}
	if q.Changed == "." {
		s.where("session IN (SELECT session FROM changes)")
	} else if q.Changed != "" {
		s.where("session IN (SELECT session FROM changes WHERE " + s.under("path", q.Changed) + ")")
	}
	return cachedb.Column[string](ctx, ix.db, "SELECT session"+s.body()+" ORDER BY time DESC"+cachedb.Limit(cmp.Or(q.Limit, -1)), s.args...)
}

// A Stub is what the index knows of a record without reading it.
type Stub struct {
	ID      gitstore.ID
	Kind    gitstore.Kind
	Session string // the name of the agent, which may be a subagent
	Branch  string
	Time    time.Time
	Size    int64 // in bytes
}

// A session's middle lies between its eighth message and its eighth last. The spans are the stretches of by_session
// on either side of its middle messages and of its middle turns, so the cost does not grow with a session's length.
// A subagent's name is its session's, a plus sign and its own, and no other name sorts between those.
const stubsQuery = `WITH
	ends AS MATERIALIZED (SELECT value who,
		ifnull((SELECT time FROM records WHERE session != '' AND session = value AND kind = 'message' ORDER BY time LIMIT 1 OFFSET 7), 0) early,
		ifnull((SELECT time FROM records WHERE session != '' AND session = value AND kind = 'message' ORDER BY time DESC LIMIT 1 OFFSET 7), 0) late
		FROM json_each(?)),
	spans(who, first_kind, first_time, last_kind, last_time) AS MATERIALIZED (
		SELECT who, '', 0, 'message', early FROM ends
		UNION ALL SELECT who, 'message', max(late, early + 1), 'turn', early FROM ends
		UNION ALL SELECT who, 'turn', max(late, early + 1), '~', 0 FROM ends)
	SELECT id, kind, session, branch, time, length(file) FROM spans CROSS JOIN records INDEXED BY by_session
		WHERE session != '' AND session = who AND (kind, time) BETWEEN (+first_kind, +first_time) AND (+last_kind, +last_time)
		AND kind != 'link' AND NOT blank
	UNION ALL SELECT id, kind, session, branch, time, length(file) FROM ends CROSS JOIN records INDEXED BY by_session
		WHERE session != '' AND session > who || '+' AND session < who || ',' AND kind = 'activity' AND NOT blank
	UNION ALL SELECT r.id, kind, who, r.branch, r.time, length(file) FROM ends CROSS JOIN visits v ON v.session = who CROSS JOIN records r ON r.id = v.id
		WHERE v.time > early AND v.time < late`

// Stubs returns the records that these sessions have made, and the activities of their subagents, oldest first.
// Of a long session's messages and turns it has only those at either end, and the last on each branch.
// It leaves out links, which are derived, and the records that only forget another.
func (ix *Index) Stubs(ctx context.Context, sessions []string) ([]Stub, error) {
	type row struct {
		Stub
		micros int64
	}
	rows, err := cachedb.Select(ctx, ix.db, func(r *row) []any {
		return []any{&r.ID, &r.Kind, &r.Session, &r.Branch, &r.micros, &r.Size}
	}, stubsQuery, cachedb.List(sessions))
	stubs := make([]Stub, len(rows))
	for i, r := range rows {
		stubs[i] = r.Stub
		stubs[i].Time = time.UnixMicro(r.micros)
	}
	stubs = slices.DeleteFunc(stubs, func(s Stub) bool { return slices.Contains(ix.hidden, s.ID) })
	slices.SortStableFunc(stubs, func(a, b Stub) int { return a.Time.Compare(b.Time) })
	return stubs, err
}

// SessionsStartingWith returns the agents whose name has one of some prefixes, and who have a message, a turn or an activity.
func (ix *Index) SessionsStartingWith(ctx context.Context, prefixes []string) ([]string, error) {
	// It steps from each name to the next, and so does not walk through a long session's records.
	return cachedb.Column[string](ctx, ix.db, `WITH RECURSIVE names(who, past) AS (
			SELECT (SELECT min(session) FROM records WHERE session != '' AND session >= value), value || '~' FROM json_each(?)
			UNION SELECT (SELECT min(session) FROM records WHERE session != '' AND session > who), past FROM names WHERE who < past)
		SELECT DISTINCT who FROM names WHERE who < past
			AND EXISTS (SELECT 1 FROM records WHERE session != '' AND session = who AND kind IN ('message', 'turn', 'activity'))`,
		cachedb.List(prefixes))
}
