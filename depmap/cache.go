package depmap

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
	"github.com/git-know/git-know/internal/plain"
)

// version changes with the schema, and with anything that a scanner or a resolver finds. Each version has its own cache.
const version = 5

// files is kept narrow, because an overview reads all of it. Its needs are paths, a NUL after each.
const schema = `
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, base TEXT, stamp TEXT, hash TEXT, state TEXT, problem TEXT, needs BLOB);
CREATE INDEX IF NOT EXISTS by_base ON files (base);
CREATE TABLE IF NOT EXISTS facts (path TEXT PRIMARY KEY, facts BLOB);
CREATE TABLE IF NOT EXISTS resolved (path TEXT PRIMARY KEY, resolved BLOB);
CREATE TABLE IF NOT EXISTS dependents (needed TEXT, path TEXT, broken INTEGER, PRIMARY KEY (needed, path)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS declarations (grp TEXT, path TEXT, names TEXT, ghosts TEXT, traits TEXT, PRIMARY KEY (grp, path));
CREATE INDEX IF NOT EXISTS by_file ON declarations (path);
CREATE TABLE IF NOT EXISTS summary (one INTEGER PRIMARY KEY, summary TEXT)`

// The states of a file.
const (
	present = "present"
	skipped = "skipped" // binary, too large, unreadable, not a regular file, or on its way out and no ghost
	gone    = "gone"    // a ghost
)

// A summary is what the cache knows of itself.
type summary struct {
	Built             bool     `json:"built"` // every file has been scanned at least once
	gitstore.Position          // at that time
	Files             int      `json:"files"`
	Key               []string `json:"key"`               // the most depended-on files
	Configs           []string `json:"configs,omitempty"` // files that are manifests only because another names them
	Pending           pending  `json:"pending"`
	Go                goList   `json:"go"`
}

// pending is what has changed that files other than the changed ones may depend on.
type pending struct {
	Names     []string `json:"names,omitempty"` // declarations that came or went
	Paths     bool     `json:"paths,omitempty"` // files did
	Manifests bool     `json:"manifests,omitempty"`
}

func (p pending) empty() bool { return len(p.Names) == 0 && !p.Paths && !p.Manifests }

// A cache is one work tree's map on disk.
type cache struct {
	empty   bool // it had no files when this refresh began
	db      *cachedb.DB
	repo    *gitstore.Repo
	summary summary

	// As of the last whole refresh:
	goModules   []string // their directories
	misnamed    []string // the quoted names that were not UTF-8
	unsupported map[string]string
}

// openCache calls use, and again with a fresh cache if it turns out to be damaged.
func openCache(ctx context.Context, repo *gitstore.Repo, use func(*cache) error) (*cache, error) {
	c := &cache{repo: repo}
	_, err := cachedb.Open(ctx, filepath.Join(repo.TreeStateDir(), "cache", fmt.Sprintf("map-%d.db", version)), schema, func(db *cachedb.DB) error {
		c.db = db
		if err := c.readSummary(ctx, db); err != nil {
			return err
		}
		return use(c)
	})
	return c, err
}

func (c *cache) readSummary(ctx context.Context, from cachedb.Source) error {
	rows, err := cachedb.Column[[]byte](ctx, from, "SELECT summary FROM summary")
	if c.summary = (summary{}); len(rows) == 0 {
		return err
	}
	return c.decode(rows[0], &c.summary)
}

func (c *cache) decode(data []byte, into any) error {
	if err := json.Unmarshal(data, into); err != nil {
		return c.db.Damaged(err)
	}
	return nil
}

// A fileRow is a row of files.
type fileRow struct{ path, stamp, hash, state, problem, needs string }

// rows returns the files at these paths, or all for nil.
func (c *cache) rows(ctx context.Context, from cachedb.Source, paths []string) (map[string]fileRow, error) {
	query, args := "SELECT path, stamp, hash, state, problem, needs FROM files", []any{}
	if paths != nil {
		query, args = query+" WHERE path IN (SELECT value FROM json_each(?))", append(args, cachedb.List(paths))
	}
	rows, err := cachedb.Select(ctx, from, func(f *fileRow) []any { return []any{&f.path, &f.stamp, &f.hash, &f.state, &f.problem, &f.needs} }, query, args...)
	files := make(map[string]fileRow, len(rows))
	for _, f := range rows {
		files[f.path] = f
	}
	return files, err
}

func (f fileRow) needed() []string {
	paths := strings.Split(f.needs, "\x00")
	return paths[:len(paths)-1]
}

type blobRow struct {
	path string
	blob []byte
}

func blobs(ctx context.Context, from cachedb.Source, query string, args ...any) ([]blobRow, error) {
	return cachedb.Select(ctx, from, func(r *blobRow) []any { return []any{&r.path, &r.blob} }, query, args...)
}

// resolvedOf returns what the files at these paths need, or all for nil.
func (c *cache) resolvedOf(ctx context.Context, from cachedb.Source, paths []string) (map[string]resolved, error) {
	query, args := "SELECT path, resolved FROM resolved", []any{}
	if paths != nil {
		query, args = query+" WHERE path IN (SELECT value FROM json_each(?))", append(args, cachedb.List(paths))
	}
	rows, err := blobs(ctx, from, query, args...)
	all := make(map[string]resolved, len(rows))
	for _, row := range rows {
		var r resolved
		if err := c.decode(row.blob, &r); err != nil {
			return nil, err
		}
		for i := range r.Edges {
			r.Edges[i].From = row.path
		}
		all[row.path] = r
	}
	return all, err
}

func outline(files map[string]fileRow) *Map {
	m := &Map{Languages: map[string]int{}, Needs: make(map[string][]string, len(files))}
	for _, f := range files {
		if l := languageOf(f.path); l != nil && f.state == present {
			m.Languages[l.name]++
			m.Needs[f.path] = f.needed()
		}
	}
	return m
}

func (c *cache) load(ctx context.Context, files map[string]fileRow, details bool) (*Map, error) {
	m := outline(files)
	m.Notices = slices.Clone(c.summary.Go.Notices)
	m.Unsupported, m.problems = c.unsupported, map[string]string{}
	problems := map[string][]string{}
	for _, f := range files {
		if f.state == present && path.Ext(f.path) == ".html" {
			m.pages++
		}
		if f.problem != "" && f.state != gone && (languageOf(f.path) != nil || isManifest(f.path)) {
			problems[f.problem] = append(problems[f.problem], f.path)
			m.problems[f.path] = f.problem
		}
	}
	for _, problem := range slices.Sorted(maps.Keys(problems)) {
		paths := slices.Sorted(slices.Values(problems[problem]))
		m.Notices = append(m.Notices, fmt.Sprintf("%s %s: %s", plain.Count(len(paths), "file"), problem, plain.List(paths, 2)))
	}
	if len(c.misnamed) > 0 {
		m.Notices = append(m.Notices, fmt.Sprintf("%s with a name that is not UTF-8, left out: %s", plain.Count(len(c.misnamed), "file"), plain.List(c.misnamed, 2)))
	}
	err := c.loadMarks(ctx, m)
	if !details || err != nil {
		return m, err
	}
	all, err := c.resolvedOf(ctx, c.db, nil)
	m.Edges, m.External = []Edge{}, map[string][]string{}
	for _, file := range slices.Sorted(maps.Keys(all)) {
		m.Edges = append(m.Edges, slices.DeleteFunc(all[file].Edges, func(e Edge) bool { return e.Broken })...)
		if len(all[file].External) > 0 {
			m.External[file] = all[file].External
		}
	}
	return m, err
}

func (c *cache) loadMarks(ctx context.Context, m *Map) error {
	m.marked = map[mark]map[string]bool{}
	for _, kind := range []mark{isPart, hasMethods, computesImport} {
		files, err := cachedb.Column[string](ctx, c.db, "SELECT path FROM declarations WHERE grp = ? AND names != ''", string(kind))
		if err != nil {
			return err
		}
		m.marked[kind] = map[string]bool{}
		for _, file := range files {
			m.marked[kind][file] = true
		}
	}
	return nil
}

// A writer changes the cache inside a transaction, and keeps the first error.
type writer struct {
	*cache
	ctx context.Context
	tx  *cachedb.Tx
	err error
}

func (w *writer) exec(query string, args ...any) {
	if w.err == nil {
		_, w.err = w.tx.Exec(query, args...)
	}
}

func (w *writer) note(err error) { w.err = errors.Join(w.err, err) }

func (w *writer) encode(value any) []byte {
	data, err := json.Marshal(value)
	w.note(err)
	return data
}

// storeFile saves a scanned file, and notes what others may have depended on.
func (w *writer) storeFile(s scanned, old fileRow) {
	if s.sameContent {
		w.exec("UPDATE files SET stamp = ? WHERE path = ?", s.stamp, s.path)
		return
	}
	w.exec("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, x'')", s.path, path.Base(s.path), s.stamp, s.hash, s.state, s.facts.Problem)
	w.exec("INSERT OR REPLACE INTO facts VALUES (?, ?)", s.path, s.encoded)
	changes := &w.summary.Pending
	changes.Paths = changes.Paths || s.state != old.state
	changes.Manifests = changes.Manifests || isManifest(s.path) || slices.Contains(w.summary.Configs, s.path)

	type row struct{ group, names, ghosts, traits string }
	var rows []row
	if old.path != "" {
		var err error
		rows, err = cachedb.Select(w.ctx, w.tx, func(r *row) []any { return []any{&r.group, &r.names, &r.ghosts, &r.traits} },
			"SELECT grp, names, ghosts, traits FROM declarations WHERE path = ?", s.path)
		w.note(err)
	}
	groups := map[string]row{}
	for group := range s.facts.Declares {
		groups[group] = row{}
	}
	for _, r := range rows {
		groups[r.group] = r
	}
	for group, was := range groups {
		const maxGhosts = 500
		before, now, traits := strings.Fields(was.names), s.facts.Declares[group], string(w.encode(s.facts.Traits))
		if len(now) == 0 {
			traits = was.traits
		}
		if w.summary.Built && traits != was.traits {
			changes.Names = slices.Concat(changes.Names, before, now)
		} else if w.summary.Built {
			changes.Names = slices.Concat(changes.Names, without(now, before), without(before, now))
		}
		ghosts := without(append(before, strings.Fields(was.ghosts)...), now)
		if w.summary.Built && (s.facts.Problem != old.problem || s.state != old.state) { // which hides its ghosts, or shows them
			changes.Names = append(changes.Names, ghosts...)
		}
		w.exec("INSERT OR REPLACE INTO declarations VALUES (?, ?, ?, ?, ?)",
			group, s.path, strings.Join(now, " "), strings.Join(ghosts[:min(len(ghosts), maxGhosts)], " "), traits)
	}
}

// without returns the names that are not in a sorted list.
func without(names, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	})
}

// storeResolved saves what a file needs, and returns that as files.needs has it.
func (w *writer) storeResolved(file string, now, was resolved) string {
	var needs strings.Builder
	for _, e := range was.Edges {
		w.exec("DELETE FROM dependents WHERE needed = ? AND path = ?", e.To, file)
	}
	var values []any
	for _, e := range now.Edges {
		if values = append(values, e.To, file, e.Broken); !e.Broken {
			needs.WriteString(e.To + "\x00")
		}
	}
	// Of two edges to one file the broken one comes first, and stays.
	for rows := range slices.Chunk(values, 3*16) {
		w.exec("INSERT OR IGNORE INTO dependents VALUES (?, ?, ?)"+strings.Repeat(", (?, ?, ?)", len(rows)/3-1), rows...)
	}
	w.exec("INSERT OR REPLACE INTO resolved VALUES (?, ?)", file, w.encode(now))
	w.exec("UPDATE files SET needs = ? WHERE path = ?", []byte(needs.String()), file)
	return needs.String()
}
