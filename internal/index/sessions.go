package index

import (
	"cmp"
	"context"
	"strings"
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

// RecentSessions returns the names of the sessions that q selects, the one with the newest message or turn first.
// It walks back from the newest of each, so a short list costs the same however many sessions there are.
func (ix *Index) RecentSessions(ctx context.Context, q SessionQuery) ([]string, error) {
	s := &statement{from: "records r INDEXED BY by_kind"}
	s.where("r.private AND NOT r.blank AND r.session != '' AND NOT instr(r.session, '+')")
	if !q.Since.IsZero() {
		s.where("r.time >= " + s.arg(q.Since.UnixMicro()))
	}
	if q.Branch != "" {
		s.where("r.branch = " + s.arg(q.Branch))
	}
	with := ""
	if q.Changed != "" {
		with = "WITH changed AS MATERIALIZED (" + s.sessionsThatChanged(q.Changed) + ") "
		s.from = "records r INDEXED BY by_session"
		s.where("r.session IN changed")
	}
	limit := cachedb.Limit(cmp.Or(q.Limit, -1))
	newestBy := func(kind gitstore.Kind) string {
		isKind := "kind = " + s.arg(string(kind))
		names := "SELECT DISTINCT r.session who" + s.body() + " AND r." + isKind + " ORDER BY r.time DESC" + limit
		latest := "SELECT max(time) FROM records INDEXED BY by_session WHERE session != '' AND session = who AND " + isKind
		return "SELECT who, (" + latest + ") latest FROM (" + names + ")"
	}
	both := newestBy(gitstore.Message) + " UNION ALL " + newestBy(gitstore.Turn)
	return cachedb.Column[string](ctx, ix.db, with+"SELECT who FROM ("+both+") GROUP BY who ORDER BY max(latest) DESC"+limit, s.args...)
}

// sessionsThatChanged asks the turns' tags, and also the activities. Those alone
// know what a command changed, and what was changed before turns were kept.
func (s *statement) sessionsThatChanged(path string) string {
	inside := path + "/"
	isEdit := s.under("tag", turn.EditTag(path))
	if path == "." {
		inside = ""
		isEdit = "tag GLOB " + s.arg(turn.EditTag("*"))
	}
	byTag := "SELECT session FROM tags JOIN records USING (n) WHERE " + isEdit

	field := func(value string) string { return `"path":` + strings.Trim(cachedb.List([]string{value}), "[]") }
	asFile := s.arg([]byte(field(path)))
	asDirectory := s.arg([]byte(strings.TrimSuffix(field(inside), `"`)))
	// A subagent's activity counts as its session's.
	const session = "substr(session, 1, instr(session || '+', '+') - 1)"
	byActivity := "SELECT " + session + " FROM records WHERE kind = 'activity'" +
		" AND (instr(file, " + asFile + ") OR instr(file, " + asDirectory + "))"
	return byTag + " UNION " + byActivity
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

// Stubs returns the records that these sessions and their subagents have made, oldest first.
// It leaves out links, which are derived, and the records that only forget another.
func (ix *Index) Stubs(ctx context.Context, sessions []string) ([]Stub, error) {
	type row struct {
		Stub
		micros int64
	}
	s := ix.compile(Query{Ended: true})
	s.from = "json_each(" + s.arg(cachedb.List(sessions)) + ") wanted CROSS JOIN records r INDEXED BY by_session"
	// A subagent's name is its session's, a plus sign and its own. No other name sorts between those.
	s.where("r.session != '' AND r.session >= wanted.value AND r.session < wanted.value || ','")
	s.where("r.kind != 'link' AND NOT r.blank")
	rows, err := cachedb.Select(ctx, ix.db, func(r *row) []any {
		return []any{&r.ID, &r.Kind, &r.Session, &r.Branch, &r.micros, &r.Size}
	}, "SELECT r.id, r.kind, r.session, r.branch, r.time, length(r.file)"+s.body()+" ORDER BY r.time", s.args...)
	stubs := make([]Stub, len(rows))
	for i, r := range rows {
		stubs[i] = r.Stub
		stubs[i].Time = time.UnixMicro(r.micros)
	}
	return stubs, err
}

// SessionsStartingWith returns the agents whose name has one of some prefixes, and who have a message, a turn or an activity.
func (ix *Index) SessionsStartingWith(ctx context.Context, prefixes []string) ([]string, error) {
	return cachedb.Column[string](ctx, ix.db, `SELECT DISTINCT session FROM json_each(?) prefix CROSS JOIN records INDEXED BY by_session
		WHERE session != '' AND session >= prefix.value AND session < prefix.value || '~' AND +kind IN ('message', 'turn', 'activity')`,
		cachedb.List(prefixes))
}
