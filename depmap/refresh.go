package depmap

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/cachedb"
	"github.com/git-know/git-know/internal/safefile"
)

// A larger file is generated, or data.
const maxFileBytes = 1 << 20

var errTooMany = errors.New("too many files to scan now")

type refreshOptions struct {
	askGo    bool // the go command may be run
	limit    int  // the most files to scan; 0 for any number
	progress func(done, total int)
}

// A scanned file is one whose stamp differs from the cache's.
type scanned struct {
	path, stamp, hash, state string
	sameContent              bool
	facts                    facts
	encoded                  []byte // its facts, since storing has only one core
}

// inParallel calls work for 0 to n-1 on every core, until ctx ends.
func inParallel(ctx context.Context, n int, work func(i int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	group.Wait()
}

// stamps returns each file's stamp and mode, or gone. One that cannot be trusted yet is "".
func (c *cache) stamps(ctx context.Context, paths []string) []string {
	stamps := make([]string, len(paths))
	inParallel(ctx, len(paths), func(i int) {
		info, err := os.Lstat(c.repo.Abs(paths[i]))
		switch {
		case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
			stamps[i] = gone
		case err == nil:
			if stamp := safefile.StampOf(info); stamp.Settled(time.Now()) {
				stamps[i] = stamp.String() + " " + stamp.Mode.String()
			}
		}
	})
	return stamps
}

// exists is false for a file that git still tracks, and that has been deleted.
func (c *cache) exists(file string) bool {
	_, err := os.Lstat(c.repo.Abs(file))
	return err == nil
}

func outdated(paths, stamps []string, known map[string]fileRow) (todo []scanned) {
	for i, file := range paths {
		if old, cached := known[file]; cached && (stamps[i] != old.stamp || stamps[i] == "") || !cached && stamps[i] != gone {
			todo = append(todo, scanned{path: file, stamp: stamps[i]})
		}
	}
	return todo
}

// scan reads a file, and parses it unless its content is what the cache has.
func (c *cache) scan(s *scanned, old fileRow) {
	info, err := os.Lstat(c.repo.Abs(s.path))
	var data []byte
	if s.state = skipped; s.stamp != gone && err == nil && info.Mode().IsRegular() && info.Size() <= maxFileBytes {
		data, err = os.ReadFile(c.repo.Abs(s.path))
	}
	switch {
	case s.stamp == gone:
		if old.state == present && err != nil { // one that is still there is ignored now
			s.state = gone
		}
	case err != nil:
		s.stamp, s.facts.Problem = "", "could not be read"
	case info.Size() > maxFileBytes:
		s.facts.Problem = "over 1 MiB, left out"
	case info.Mode().IsRegular():
		sum := sha256.Sum256(data)
		s.hash = hex.EncodeToString(sum[:12])
		if s.hash == old.hash {
			s.sameContent = true
			return
		}
		var isText bool
		if s.facts, isText = scanFile(s.path, data); isText {
			s.state = present
		}
	}
}

// refreshAll brings the whole cache up to date, and returns its files.
func (c *cache) refreshAll(ctx context.Context, opts refreshOptions) (map[string]fileRow, error) {
	var paths, stamps []string
	listing := background.Do(func() error {
		all, err := c.repo.Files(ctx)
		c.misnamed, c.unsupported = nil, map[string]string{}
		for _, file := range all {
			if isMapped(file) {
				paths = append(paths, file)
			} else if !utf8.ValidString(file) && isRelevant(file) {
				c.misnamed = append(c.misnamed, strconv.Quote(file))
			} else if name := UnsupportedLanguage(file); name != "" && !isVendored(file) && c.exists(file) {
				c.unsupported[file] = name
			}
		}
		if opts.limit > 0 && len(paths) > opts.limit {
			return errTooMany
		}
		stamps = c.stamps(ctx, paths)
		return err
	})
	known, err := c.rows(ctx, c.db, nil)
	if listErr := listing(); err != nil || listErr != nil {
		return nil, errors.Join(listErr, err)
	}
	at, err := c.repo.Position(ctx)
	if err != nil {
		return nil, err
	}
	c.empty = len(known) == 0
	todo, listed := outdated(paths, stamps, known), make(map[string]bool, len(paths))
	for i, file := range paths {
		listed[file] = stamps[i] != gone
	}
	for file, row := range known {
		if _, still := listed[file]; !still && (row.state != gone || c.stamps(ctx, []string{file})[0] != gone) {
			todo = append(todo, scanned{path: file, stamp: gone})
		}
	}
	c.goModules = moduleDirs(listed)
	goPackages := background.Start(func() (goList, error) { return listGo(ctx, c.repo, listed, c.summary.Go, opts.askGo), nil })
	c.scanAll(ctx, todo, known, opts.progress)
	packages, _ := goPackages()
	if len(todo) == 0 && c.summary.Built && c.summary.Position == at && c.summary.Pending.empty() && packages.Key == c.summary.Go.Key {
		return known, ctx.Err()
	}
	return known, c.update(ctx, todo, known, func(w *writer, changed map[string]facts) {
		if !maps.EqualFunc(packages.Dirs, w.summary.Go.Dirs, maps.Equal) {
			w.summary.Pending.Manifests = true
		}
		w.summary.Go = packages
		w.addAffected(changed, known)
		w.resolveAll(changed, known)
		w.summary.Built, w.summary.Position, w.summary.Files, w.summary.Pending, w.summary.Key = true, at, len(paths), pending{}, nil
		for _, hub := range outline(known).Hubs(8) {
			w.summary.Key = append(w.summary.Key, hub.Path)
		}
		for file, row := range known {
			if row.stamp == gone {
				w.dropIfUnneeded(file)
			}
		}
	})
}

// refreshSome brings the files at these paths up to date, and with again set
// resolves even those that have not changed. Others wait for refreshAll.
func (c *cache) refreshSome(ctx context.Context, paths []string, again bool) error {
	paths = mappedAmong(paths)
	known, err := c.rows(ctx, c.db, paths)
	todo := outdated(paths, c.stamps(ctx, paths), known)
	if len(todo) == 0 && (!again || len(paths) == 0) || err != nil {
		return err
	}
	c.scanAll(ctx, todo, known, nil)
	return c.update(ctx, todo, known, func(w *writer, changed map[string]facts) {
		if again {
			w.note(w.addFacts(ctx, w.tx, changed, "SELECT value FROM json_each(?)", cachedb.List(paths)))
		}
		w.resolveAll(changed, known)
	})
}

// addFacts adds the cached facts of the files whose paths a query gives.
func (c *cache) addFacts(ctx context.Context, from cachedb.Source, to map[string]facts, query string, args ...any) error {
	rows, err := blobs(ctx, from, "SELECT path, facts FROM facts WHERE path IN ("+query+")", args...)
	for _, row := range rows {
		var f facts
		if err := c.decode(row.blob, &f); err != nil {
			return err
		}
		to[row.path] = f
	}
	return err
}

func (c *cache) scanAll(ctx context.Context, todo []scanned, known map[string]fileRow, progress func(done, total int)) {
	var mutex sync.Mutex
	done := 0
	inParallel(ctx, len(todo), func(i int) {
		c.scan(&todo[i], known[todo[i].path])
		todo[i].encoded, _ = json.Marshal(todo[i].facts) // strings and numbers always encode
		mutex.Lock()
		defer mutex.Unlock()
		if done++; progress != nil {
			progress(done, len(todo))
		}
	})
}

// update stores scanned files, in the cache and in known, and calls resolve with the facts of those that changed.
func (c *cache) update(ctx context.Context, todo []scanned, known map[string]fileRow, resolve func(*writer, map[string]facts)) error {
	at, err := c.repo.Position(ctx)
	if err != nil {
		return err
	}
	switched := c.switched(ctx, at)
	return c.db.Update(ctx, func(tx *cachedb.Tx) error {
		w := &writer{cache: c, ctx: ctx, tx: tx}
		w.note(c.readSummary(ctx, tx)) // another process may have written since
		if len(todo) > 500 {           // or SQLite would write each page many times over
			w.note(tx.Script("PRAGMA cache_size = -64000"))
		}
		changed := map[string]facts{}
		for _, s := range todo {
			if w.storeFile(s, known[s.path]); !s.sameContent {
				changed[s.path], known[s.path] = s.facts, fileRow{s.path, s.stamp, s.hash, s.state, s.facts.Problem, ""}
			}
		}
		if switched {
			w.dropForeignGhosts(at.Head, changed, known)
		}
		names := &w.summary.Pending.Names
		if *names = slices.Compact(slices.Sorted(slices.Values(*names))); len(*names) > maxPendingNames {
			w.summary.Pending = pending{Manifests: true}
		}
		resolve(w, changed)
		w.exec("INSERT OR REPLACE INTO summary VALUES (1, ?)", w.encode(w.summary))
		return w.err
	})
}

// Past this many changed names, resolving every file is as quick as searching for them.
const maxPendingNames = 300

// addAffected adds the files whose edges the pending changes may have altered.
// Unless its language is indirect, a file can depend on a declaration only if its facts hold that name.
func (w *writer) addAffected(changed map[string]facts, known map[string]fileRow) {
	changes := w.summary.Pending
	if changes.empty() || len(changed) == len(known) {
		return
	}
	rows, err := blobs(w.ctx, w.tx, "SELECT path, facts FROM facts")
	w.note(err)
	everything := changes.Manifests || slices.ContainsFunc(changes.Names, affectsAll)
	affected := make([]*facts, len(rows))
	inParallel(w.ctx, len(rows), func(i int) {
		l, text := languageOf(rows[i].path), string(rows[i].blob)
		mentions := func(name string) bool { return strings.Contains(text, searchedFor(name)) }
		if _, done := changed[rows[i].path]; done || l == nil {
			return
		}
		byPath := changes.Paths && !l.byDeclaration
		byName := len(changes.Names) > 0 && l.indirect || slices.ContainsFunc(changes.Names, mentions)
		if everything || byPath || byName {
			if affected[i] = new(facts); w.decode(rows[i].blob, affected[i]) != nil {
				affected[i] = nil
			}
		}
	})
	for i, f := range affected {
		if f != nil {
			changed[rows[i].path] = *f
		}
	}
}

// A declared name that starts with wildcard stands for a whole package, and is
// followed by the text that any import of that package must hold.
const wildcard = "*"

func affectsAll(name string) bool {
	return name == wildcard || strings.HasPrefix(name, globalUsing)
}

func searchedFor(name string) string { return strings.TrimLeft(name, wildcard+member) }

func (w *writer) resolveAll(changed map[string]facts, known map[string]fileRow) {
	paths := slices.Sorted(maps.Keys(changed))
	before, err := w.resolvedOf(w.ctx, w.tx, append([]string{}, paths...))
	paths = slices.DeleteFunc(paths, func(file string) bool { return languageOf(file) == nil })
	// One core resolves while another stores.
	results := make(chan resolved, 64)
	r := w.resolver(w.ctx, w.tx)
	r.noGhosts, w.empty = w.empty, false
	resolving := background.Do(func() error {
		defer close(results)
		for _, file := range paths {
			results <- r.resolve(file, changed[file])
		}
		return r.err
	})
	for _, file := range paths {
		row := known[file]
		row.needs = w.storeResolved(file, <-results, before[file])
		known[file] = row
	}
	w.note(errors.Join(err, resolving()))
	w.summary.Configs = slices.Compact(slices.Sorted(slices.Values(append(w.summary.Configs, r.configs...))))
}

func (c *cache) resolver(ctx context.Context, from cachedb.Source) *resolver {
	return &resolver{ctx: ctx, repo: c.repo, db: from, gomods: goModules{listed: c.summary.Go.Dirs, found: map[[2]string]string{}},
		named: map[string]map[string]bool{}, groups: map[string]map[string][]declaration{}, endings: map[string][]string{},
		pubspecs: map[string]string{}, swiftPackages: map[string]map[string]string{}, holdings: map[string]map[string]rustHolding{}, tests: map[string]bool{},
		js: jsProjects{manifests: map[string]*jsManifest{}, workspaces: map[string][]string{}}}
}
