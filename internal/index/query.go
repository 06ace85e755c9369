package index

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
	"github.com/git-know/git-know/internal/turn"
)

// An Entry is a record, with what the other records say of it.
type Entry struct {
	gitstore.Record
	Row        Row    // its number in the index
	Short      string // the shortest usual prefix that is unique here
	Private    bool   // the shared store lacks it
	ReplacedBy []gitstore.ID
	Forgotten  bool
	Contested  bool // another live record replaces the same one
	Standing   Standing
	Confirmed  bool // a person vouched for it; for a rule, on this machine
	Fetched    bool // it came from the remote, though its author may not show that
}

// Live reports whether the record says something, and nothing has replaced it.
func (e Entry) Live() bool { return e.Text != "" && len(e.ReplacedBy) == 0 }

// A Query selects the records that meet all of its conditions. The zero Query
// selects every live record that is in force.
type Query struct {
	IDs           []gitstore.ID // nil for any; empty for none
	Rows          []Row         // nil for any
	Prefix        string        // of the id
	Kinds         []gitstore.Kind
	Session       string
	SessionPrefix string // the start of a session's id; its subagents count too
	Branch        string
	NotOn         []string // not made on one of these branches
	OfBranch      string   // Branch, and also what was made on it under an earlier name
	Author        string   // an e-mail address
	AuthorPart    string   // of a name or an address, in any case
	Keys          []string // with one of these keys; nil for any
	Files         []string // anchored at one of these; nil for any
	Under         string   // anchored at this path, or inside it
	Touching      string   // Under, or a turn that edited or read such a file
	Tags          []string // turns with one of these; nil for any
	After         time.Time
	Before        time.Time
	Blank         bool     // only those that forget another; it needs Ended
	Private       bool     // only those in the private store, which no fetch can add to
	AllWords      []string // these two order the result by relevance; they find no message, turn or log entry
	AnyWords      []string
	Replaced      bool // only the replaced and the forgotten; it needs Ended
	Bound         bool // only those that belong to a branch
	Noted         bool // without the snapshots that have no note
	Inferred      bool // only those that nobody recorded on purpose
	Native        bool // not imported
	Anywhere      bool // also those that are not in force here
	Ended         bool // the same, and the replaced, the forgotten and the blank
	Limit         int
}

func (q Query) hasNarrowWayIn() bool {
	hasList := q.IDs != nil || q.Rows != nil || q.Files != nil || q.Keys != nil || q.Tags != nil
	return hasList || q.Inferred || q.Under != "" || q.Touching != "" || q.Prefix != ""
}

const newestFirst = " ORDER BY r.time DESC, r.id DESC"

func (q Query) limit() string { return cachedb.Limit(cmp.Or(max(q.Limit, 0), -1)) }

// Without returns a view of the index in which these records were never written.
func (ix *Index) Without(ids []gitstore.ID) *Index {
	view := *ix
	view.hidden = slices.Concat(ix.hidden, ids)
	return &view
}

// Unbound returns a view of the index in which every record is in force, whatever its branch.
func (ix *Index) Unbound() *Index {
	view := *ix
	view.tree = ""
	return &view
}

// statement collects SQL conditions and their numbered arguments.
type statement struct {
	from       string
	conditions []string
	args       []any
	hidden     string // the placeholder of the hidden ids, if there are any
	ranked     bool
	tree       string // the placeholder of the work tree
}

func (s *statement) arg(value any) string {
	s.args = append(s.args, value)
	return fmt.Sprintf("?%d", len(s.args))
}

func (s *statement) where(condition string) { s.conditions = append(s.conditions, condition) }

// visible is the condition that the record with this id is not hidden.
func (s *statement) visible(id string) string {
	if s.hidden == "" {
		return "1"
	}
	return id + " NOT IN (SELECT value FROM json_each(" + s.hidden + "))"
}

func (s *statement) standing(id string) string {
	return "ifnull((SELECT standing FROM standings WHERE tree = " + s.tree + " AND id = " + id + "), '')"
}

// counts is the condition that replacement x has effect here. A decision on
// another branch leaves standing the one that holds on this.
func (s *statement) counts() string {
	return s.visible("x.new") + " AND (" + s.standing("x.new") + " NOT IN ('elsewhere', 'doubtful') OR " +
		s.standing("x.old") + " NOT IN " + sureStandings + ")"
}

func (s *statement) unreplaced(id string) string {
	return "NOT EXISTS (SELECT 1 FROM replaces x WHERE x.old = " + id + " AND " + s.counts() + ")"
}

// under is the condition that a column holds a path, or one inside it.
func (s *statement) under(column, path string) string {
	return column + " = " + s.arg(path) + " OR (" + column + " > " + s.arg(path+"/") + " AND " + column + " < " + s.arg(path+"0") + ")"
}

func (s *statement) body() string {
	return " FROM " + s.from + " WHERE " + strings.Join(s.conditions, " AND ")
}

func (ix *Index) newStatement() *statement {
	s := &statement{from: "records r"}
	if s.tree = s.arg(ix.tree); len(ix.hidden) > 0 {
		s.hidden = s.arg(cachedb.List(ix.hidden))
	}
	return s
}

func (ix *Index) compile(q Query, common ...string) *statement {
	s := ix.newStatement()
	if (q.Session != "" || q.SessionPrefix != "") && !q.hasNarrowWayIn() {
		s.from += " INDEXED BY by_session" // or SQLite walks a whole kind, to spare itself a sort
	}
	s.where(s.tree + " NOTNULL AND " + s.visible("r.id"))
	if ix.loaded != nil && ix.hasNotes {
		s.where(s.notFrom(ix.loaded))
	}
	if !q.Ended && !q.Anywhere {
		s.where(s.standing("r.id") + " IN " + holdingStandings)
	}
	if !q.Ended {
		s.where("NOT r.blank AND " + s.unreplaced("r.id"))
	}
	if q.IDs != nil {
		s.where("r.id IN (SELECT value FROM json_each(" + s.arg(cachedb.List(q.IDs)) + "))")
	}
	if q.Rows != nil {
		s.where("r.n IN (SELECT value FROM json_each(" + s.arg(cachedb.List(q.Rows)) + "))")
	}
	if q.Prefix != "" {
		s.where("r.id >= " + s.arg(q.Prefix) + " AND r.id < " + s.arg(q.Prefix+"~"))
	}
	if len(q.Kinds) > 0 {
		column := "r.kind"
		if q.hasNarrowWayIn() {
			column = "+r.kind" // keeps SQLite from walking a whole kind when it has a narrower way in
		}
		marks := make([]string, len(q.Kinds))
		for i, kind := range q.Kinds {
			marks[i] = s.arg(string(kind))
		}
		s.where(column + " IN (" + strings.Join(marks, ", ") + ")")
	}
	if q.Session != "" {
		s.where("r.session != '' AND r.session = " + s.arg(q.Session))
	}
	if q.SessionPrefix != "" {
		s.where("r.session != '' AND r.session >= " + s.arg(q.SessionPrefix) + " AND r.session < " + s.arg(q.SessionPrefix+"~"))
	}
	if q.Branch != "" {
		s.where("r.branch = " + s.arg(q.Branch))
	}
	if len(q.NotOn) > 0 {
		s.where("r.branch NOT IN (SELECT value FROM json_each(" + s.arg(cachedb.List(q.NotOn)) + "))")
	}
	if q.OfBranch != "" {
		name := s.arg(q.OfBranch)
		s.where("(r.branch = " + name + " OR r.id IN (SELECT record FROM ties JOIN links k ON k.n = link WHERE k.branch = " + name + ")" +
			" OR r.kind = 'snapshot' AND r.head IN (SELECT tip FROM links WHERE branch = " + name + ") AND r.branch IN (SELECT branch FROM links WHERE tip = r.head))")
	}
	if q.Author != "" {
		s.where("r.author = " + s.arg(strings.ToLower(q.Author)))
	}
	if q.AuthorPart != "" {
		s.where("instr(r.name || ' <' || r.author || '>', " + s.arg(strings.ToLower(q.AuthorPart)) + ")")
	}
	if q.Keys != nil {
		s.where("r.key != '' AND r.key IN (SELECT value FROM json_each(" + s.arg(cachedb.List(q.Keys)) + "))")
	}
	if q.Tags != nil {
		s.where("r.n IN (SELECT n FROM tags WHERE tag IN (SELECT value FROM json_each(" + s.arg(cachedb.List(q.Tags)) + ")))")
	}
	if q.Files != nil {
		s.where("r.n IN (SELECT n FROM anchors WHERE path IN (SELECT value FROM json_each(" + s.arg(cachedb.List(q.Files)) + ")))")
	}
	if q.Under != "" {
		s.where("r.n IN (SELECT n FROM anchors WHERE " + s.under("path", q.Under) + ")")
	}
	if q.Touching != "" {
		s.where("r.n IN (SELECT n FROM anchors WHERE " + s.under("path", q.Touching) +
			" UNION SELECT n FROM tags WHERE " + s.under("tag", turn.EditTag(q.Touching)) + " OR " + s.under("tag", turn.ReadTag(q.Touching)) + ")")
	}
	if !q.After.IsZero() {
		s.where("r.time > " + s.arg(q.After.UnixMicro()))
	}
	if !q.Before.IsZero() {
		s.where("r.time < " + s.arg(q.Before.UnixMicro()))
	}
	if q.Bound {
		s.where("r.n IN (SELECT n FROM records WHERE bound)")
	}
	if q.Replaced {
		s.where("NOT " + s.unreplaced("r.id"))
	}
	if q.Blank {
		s.where("r.n IN (SELECT n FROM records WHERE blank)")
	}
	if q.Inferred {
		s.where("r.n IN (SELECT n FROM records WHERE inferred)")
	}
	if q.Noted {
		s.where("(r.kind != 'snapshot' OR CAST(r.file AS TEXT) ->> '$.detail.noted')")
	}
	if q.Native {
		s.where("NOT r.imported") // which lets SQLite use by_author
	}
	if q.Private {
		s.where("r.private")
	}
	s.ranked = s.matchWords(q, common)
	return s
}

// Find returns the records that q selects: the newest first, or the best match.
func (ix *Index) Find(ctx context.Context, q Query) ([]Entry, error) {
	// A session's start asks for the project three times, and preparing a statement is most of its cost.
	if len(q.IDs)+len(q.Rows) > 0 || ix.hidden != nil {
		return ix.find(ctx, q)
	}
	key := fmt.Sprintf("%s %q %#v", ix.tree, ix.loaded, q)
	if entries, known := ix.found.Load(key); known {
		return slices.Clone(entries.([]Entry)), nil
	}
	entries, err := ix.find(ctx, q)
	if err == nil && len(entries) <= 200 {
		ix.found.Store(key, slices.Clone(entries))
	}
	return entries, err
}

func (ix *Index) find(ctx context.Context, q Query) ([]Entry, error) {
	common, err := ix.commonAmong(ctx, q)
	if err != nil {
		return nil, err
	}
	s := ix.compile(q, common...)
	order := newestFirst
	byWords := strings.HasPrefix(s.from, "words")
	if byWords && s.ranked {
		order = " ORDER BY words.rank, r.time DESC, r.id DESC"
	} else if byWords {
		order = " ORDER BY words.rowid DESC"
	}
	ids, err := cachedb.Column[gitstore.ID](ctx, ix.db, "SELECT r.id"+s.body()+order+q.limit(), s.args...)
	if len(ids) == 0 || err != nil {
		return []Entry{}, err
	}
	entries, err := ix.entries(ctx, ids)
	if byWords && !s.ranked {
		slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.ID, a.ID)) })
	}
	return entries, err
}

// entries reads records in the order given. Its long statement is the same for every query, and so is compiled once.
func (ix *Index) entries(ctx context.Context, ids []gitstore.ID) ([]Entry, error) {
	s := ix.newStatement()
	query := `SELECT r.n, r.time, r.file, NOT r.shared,
		ifnull((SELECT max(id) FROM records WHERE id < r.id), ''), ifnull((SELECT min(id) FROM records WHERE id > r.id), ''),
		(SELECT ifnull(group_concat(x.forgets || x.new), '') FROM replaces x WHERE x.old = r.id AND ` + s.counts() + `),
		` + s.standing("r.id") + `,
		(SELECT ifnull(group_concat(k.how), '') FROM ties t JOIN links k ON k.n = t.link JOIN records o ON o.n = k.n
			WHERE t.record = r.id AND k.how IN ('confirm', 'fetched', 'own') AND (o.private OR k.how = 'confirm' AND r.id NOT GLOB 'R*')),
		EXISTS (SELECT 1 FROM replaces a JOIN replaces b ON b.old = a.old AND b.new != a.new JOIN records o ON o.id = b.new
			WHERE a.new = r.id AND NOT a.implied AND NOT b.implied AND NOT o.blank AND ` + s.visible("o.id") + `
			AND ` + s.standing("o.id") + " IN " + sureStandings + " AND " + s.unreplaced("o.id") + `)
		FROM json_each(` + s.arg(cachedb.List(ids)) + `) wanted CROSS JOIN records r ON r.id = wanted.value`
	rows, err := cachedb.Select(ctx, ix.db, func(r *row) []any {
		return []any{&r.n, &r.micros, &r.file, &r.private, &r.previous, &r.next, &r.replacements, &r.standing, &r.hows, &r.contested}
	}, query, s.args...)
	entries := make([]Entry, len(rows))
	for i, r := range rows {
		if entries[i], err = r.entry(ix.repo); err != nil {
			return nil, ix.db.Damaged(err)
		}
	}
	return entries, err
}

type row struct {
	n                  Row
	micros             int64 // its time, which is not its own if that was in the future
	file               []byte
	private, contested bool
	previous, next     string // the ids on either side, which say how short this one can be
	replacements       string // each an id, after 1 if it forgets this record and 0 if not
	standing           Standing
	hows               string // of the links that say who stands behind it
}

func (r row) entry(repo *gitstore.Repo) (e Entry, err error) {
	if e.Record, err = gitstore.Parse(r.file); err != nil {
		return e, err
	}
	e.Row = r.n
	if r.micros < e.Time.UnixMicro() {
		e.Time = time.UnixMicro(r.micros).UTC()
	}
	for i, anchor := range anchorsOf(e.Record) {
		e.Files[i] = meant(repo, anchor)
	}
	e.Private, e.Contested, e.Standing = r.private, r.contested, r.standing
	e.Confirmed = strings.Contains(r.hows, string(Confirms))
	e.Fetched = strings.Contains(r.hows, string(Fetched)) && !strings.Contains(r.hows, string(Own))
	for e.Short = e.ID.Short(); len(e.Short) < len(e.ID) && (strings.HasPrefix(r.previous, e.Short) || strings.HasPrefix(r.next, e.Short)); {
		e.Short = string(e.ID[:len(e.Short)+1])
	}
	for replacement := range strings.SplitSeq(r.replacements, ",") {
		if replacement != "" {
			e.ReplacedBy = append(e.ReplacedBy, gitstore.ID(replacement[1:]))
			e.Forgotten = e.Forgotten || replacement[0] == '1'
		}
	}
	return e, nil
}

// Count returns how many records q selects, whatever its limit.
func (ix *Index) Count(ctx context.Context, q Query) (int, error) { return ix.CountUpTo(ctx, q, -1) }

// CountUpTo is Count that stops at a number.
func (ix *Index) CountUpTo(ctx context.Context, q Query, most int) (int, error) {
	s := ix.compile(q)
	counts, err := cachedb.Column[int](ctx, ix.db, "SELECT count(*) FROM (SELECT 1"+s.body()+cachedb.Limit(most)+")", s.args...)
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}

// Forgotten returns the forgotten records of some kinds that came from a session, with all that they said.
func (ix *Index) Forgotten(ctx context.Context, kinds []gitstore.Kind) ([]gitstore.Record, error) {
	return ix.records(ctx, `SELECT file FROM replaces x INDEXED BY forgetting CROSS JOIN records r ON r.id = x.old
		WHERE x.forgets AND r.session != '' AND r.kind IN (SELECT value FROM json_each(?))`, cachedb.List(kinds))
}

// Authors returns the e-mail addresses that records bear. A link does not count, since a clone writes those by itself.
func (ix *Index) Authors(ctx context.Context) ([]string, error) {
	return cachedb.Column[string](ctx, ix.db, "SELECT DISTINCT author FROM records WHERE kind != 'link' ORDER BY author")
}

// Skipped returns the stored files that this version cannot use.
func (ix *Index) Skipped(ctx context.Context) ([]gitstore.Skipped, error) {
	return cachedb.Select(ctx, ix.db, func(s *gitstore.Skipped) []any { return []any{&s.Path, &s.Reason} },
		"SELECT path, reason FROM skipped ORDER BY path")
}

// Sessions returns the sessions that start with prefix and have a record of this kind.
func (ix *Index) Sessions(ctx context.Context, prefix string, kind gitstore.Kind) ([]string, error) {
	return cachedb.Column[string](ctx, ix.db,
		"SELECT DISTINCT session FROM records WHERE session != '' AND session >= ? AND session < ? AND +kind = ?", prefix, prefix+"~", string(kind))
}
