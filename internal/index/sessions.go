package index

import (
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

// RecentSessions returns the names of the sessions that q selects, the one with the newest record first.
// It walks back from the newest record, so a short list costs the same however many sessions there are.
func (ix *Index) RecentSessions(ctx context.Context, q SessionQuery) ([]string, error) {
	s := &statement{from: "records r INDEXED BY by_time"}
	// An imported activity has the time of its import, which says nothing of the session.
	s.where("(r.kind IN ('message', 'turn') OR (r.kind = 'activity' AND NOT r.imported))")
	s.where("r.private AND NOT r.blank AND r.session != '' AND NOT instr(r.session, '+')")
	if !q.Since.IsZero() {
		s.where("r.time >= " + s.arg(q.Since.UnixMicro()))
	}
	if q.Branch != "" {
		s.where("r.branch = " + s.arg(q.Branch))
	}
	if q.Changed != "" {
		s.where("r.session IN (" + s.sessionsThatChanged(q.Changed) + ")")
	}
	limit := -1
	if q.Limit > 0 {
		limit = q.Limit
	}
	return cachedb.Column[string](ctx, ix.db, "SELECT DISTINCT r.session"+s.body()+" ORDER BY r.time DESC"+cachedb.Limit(limit), s.args...)
}

// sessionsThatChanged asks the turns' tags, and also the activities. Those alone
// know what a command changed, and what was changed before turns were kept.
func (s *statement) sessionsThatChanged(path string) string {
	inside := path + "/"
	if path == "." {
		inside = ""
	}
	const lastCharacter = "\U0010FFFF"
	byTag := "SELECT session FROM tags JOIN records USING (n) WHERE tag = " + s.arg(turn.EditTag(path)) +
		" OR tag BETWEEN " + s.arg(turn.EditTag(inside)) + " AND " + s.arg(turn.EditTag(inside+lastCharacter))

	field := func(value string) string { return `"path":` + strings.Trim(cachedb.List([]string{value}), "[]") }
	asFile := s.arg([]byte(field(path)))
	asDirectory := s.arg([]byte(strings.TrimSuffix(field(inside), `"`)))
	byActivity := "SELECT session FROM records WHERE kind = 'activity' AND (instr(file, " + asFile + ") OR instr(file, " + asDirectory + "))"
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
