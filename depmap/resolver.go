package depmap

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
	"github.com/git-know/git-know/internal/plain"
)

// A resolver turns facts into edges. It reads only the parts of the cache that
// it is asked about, so resolving one file costs the same in any repository.
//
// The cache remembers deleted files and declarations as ghosts. A reference
// that only a ghost satisfies is a broken edge: what a half-done refactor leaves.
type resolver struct {
	noGhosts bool // the cache was empty
	ctx      context.Context
	repo     *gitstore.Repo
	db       cachedb.Source
	err      error // the first failure of the cache

	named         map[string]map[string]bool // by base name, each path and whether it is a ghost
	groups        map[string]map[string][]declaration
	gomods        goModules
	js            jsProjects
	crates        []crate
	projects      map[string]csProject // by directory
	pubspecs      map[string]string    // the name of the Dart package in each directory
	swiftPackages map[string]map[string]string
	swiftModules  map[string]bool
	holdings      map[string]map[string]rustHolding // by file
	tests         map[string]bool
	endings       map[string][]string
	configs       []string            // the files that were read as manifests, though their names do not say so
	past          map[string]pastFile // files to be seen as a commit has them, and not as the cache does

	file     string // the one being resolved
	dir      string // that file's
	ghosts   bool   // on the second try at a reference
	found    map[edgeKey][]string
	external []string
}

type edgeKey struct {
	to     string
	broken bool
}

// A declaration is a name's place in a file.
type declaration struct {
	path   string
	traits traits
	ghost  bool
}

// resolved is what one file needs.
type resolved struct {
	Edges    []Edge   `json:"e,omitempty"` // without From
	External []string `json:"x,omitempty"`
}

func (r *resolver) resolve(file string, f facts) (result resolved) {
	r.file, r.dir, r.found, r.external = file, path.Dir(file), map[edgeKey][]string{}, nil
	if l := languageOf(file); l != nil && r.ctx.Err() == nil {
		l.resolve(r, f)
	}
	for key, symbols := range r.found {
		slices.Sort(symbols)
		result.Edges = append(result.Edges, Edge{To: key.to, Symbols: append([]string{}, slices.Compact(symbols)...), Broken: key.broken})
	}
	slices.SortFunc(result.Edges, compareEdges)
	slices.Sort(r.external)
	result.External = slices.Compact(r.external)
	return result
}

func compareEdges(a, b Edge) int {
	if order := slices.Compare([]string{a.From, a.To}, []string{b.From, b.To}); order != 0 || a.Broken == b.Broken {
		return order
	} else if a.Broken {
		return -1
	}
	return 1
}

// link adds an edge, and reports whether there was a file to add it to.
func (r *resolver) link(to string, symbols ...string) bool {
	if to != "" && to != r.file {
		key := edgeKey{to, r.ghosts}
		r.found[key] = append(r.found[key], symbols...)
	}
	return to != ""
}

// try runs an attempt to link a reference, and if that fails, runs it again with the ghosts in view.
func (r *resolver) try(attempt func() bool) bool {
	if attempt() {
		return true
	} else if r.noGhosts {
		return false
	}
	r.ghosts = true
	defer func() { r.ghosts = false }()
	return attempt()
}

// imports is try for an import, which is external if it leads nowhere.
func (r *resolver) imports(spec string, attempt func() bool) {
	if !r.try(attempt) {
		r.external = append(r.external, spec)
	}
}

func (r *resolver) filesNamed(base string) map[string]bool {
	if r.named[base] == nil {
		type row struct {
			path  string
			ghost bool
		}
		rows, err := cachedb.Select(r.ctx, r.db, func(f *row) []any { return []any{&f.path, &f.ghost} },
			"SELECT path, state = 'gone' FROM files WHERE base = ? AND state != 'skipped'", base)
		r.err, r.named[base] = errors.Join(r.err, err), map[string]bool{}
		for _, f := range rows {
			r.named[base][f.path] = f.ghost
		}
		r.rewindFiles(base, r.named[base])
	}
	return r.named[base]
}

// filesLike returns the files whose base name matches a pattern.
func (r *resolver) filesLike(pattern string) []string {
	files, err := cachedb.Column[string](r.ctx, r.db, "SELECT path FROM files WHERE base GLOB ? AND state = 'present' ORDER BY path", pattern)
	r.err = errors.Join(r.err, err)
	return files
}

// first returns the first of these paths that is a file of the map, or "".
func (r *resolver) first(paths ...string) string {
	for _, file := range paths {
		file = path.Clean(file)
		if ghost, known := r.filesNamed(path.Base(file))[file]; known && (!ghost || r.ghosts) {
			return file
		}
	}
	return ""
}

// ending returns the files whose path ends in suffix, the nearest to the current one first.
func (r *resolver) ending(suffix string) (files []string) {
	all, known := r.endings[suffix]
	if !known {
		for file := range r.filesNamed(path.Base(suffix)) {
			if file == suffix || strings.HasSuffix(file, "/"+suffix) {
				all = append(all, file)
			}
		}
		r.endings[suffix] = all
	}
	files = slices.DeleteFunc(slices.Clone(all), func(file string) bool { return r.first(file) == "" })
	slices.SortFunc(files, func(a, b string) int {
		return cmp.Or(r.nearness(b)-r.nearness(a), len(a)-len(b), strings.Compare(a, b))
	})
	return files
}

// nearness counts the leading directories that a file shares with the current one.
func (r *resolver) nearness(file string) (n int) {
	for i := 0; i < min(len(file), len(r.file)) && file[i] == r.file[i]; i++ {
		if file[i] == '/' {
			n++
		}
	}
	return n
}

// above returns a directory and those above it, ending with ".".
func above(dir string) []string {
	dirs := []string{dir}
	for dir != "." && dir != "/" {
		dir = path.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// nearest returns the closest file of one of these names at or above the current directory, or "".
func (r *resolver) nearest(names ...string) string {
	for _, dir := range above(r.dir) {
		for _, name := range names {
			if file := path.Join(dir, name); r.first(file) != "" && !r.filesNamed(name)[file] {
				return file
			}
		}
	}
	return ""
}

// manifestText returns a manifest's content as UTF-8. One that is not in the map, or cannot be read, says nothing.
func (r *resolver) manifestText(file string) []byte {
	if ghost, known := r.filesNamed(path.Base(file))[file]; !known || ghost {
		return nil
	}
	if !isManifest(file) {
		r.configs = append(r.configs, file)
	}
	data := r.past[file].content
	if info, err := os.Stat(r.repo.Abs(file)); data == nil && err == nil && info.Mode().IsRegular() && info.Size() <= maxFileBytes {
		data, _ = os.ReadFile(r.repo.Abs(file))
	}
	text, _ := plain.Decode(data) // scanFile has judged these bytes: only their ASCII matters, and a binary file has none
	return text
}

func (r *resolver) group(group string) map[string][]declaration {
	if r.groups[group] == nil {
		type row struct{ path, names, ghosts, traits string }
		rows, err := cachedb.Select(r.ctx, r.db, func(f *row) []any { return []any{&f.path, &f.names, &f.ghosts, &f.traits} },
			// What a file seems to have lost while it cannot be read or parsed is not known to be gone.
			`SELECT path, names, iif(state = 'skipped' OR problem != '', '', ghosts), traits
			FROM declarations CROSS JOIN files USING (path) WHERE grp = ? ORDER BY path`, group)
		names := map[string][]declaration{}
		for _, f := range rows {
			if _, changed := r.past[f.path]; changed {
				continue
			}
			d := declaration{path: f.path}
			err = errors.Join(err, json.Unmarshal([]byte(f.traits), &d.traits))
			for _, list := range []string{f.names, f.ghosts} {
				for name := range strings.FieldsSeq(list) {
					names[name] = append(names[name], d)
				}
				d.ghost = true
			}
		}
		r.rewindGroup(group, names)
		r.err, r.groups[group] = errors.Join(r.err, err), names
	}
	return r.groups[group]
}

// declaring returns the declarations of a name in a group.
func (r *resolver) declaring(group, name string) (found []declaration) {
	for _, d := range r.group(group)[name] {
		if d.ghost == r.ghosts {
			found = append(found, d)
		}
	}
	return found
}

// linkName links to a name in the first of these groups that has it.
func (r *resolver) linkName(name, symbol string, groups ...string) bool {
	return slices.ContainsFunc(groups, func(group string) bool { return r.linkNearest(r.declaring(group, name), symbol) })
}

// linkNearest links to one of a name's declarations, and reports whether it has any. If
// several projects declare it, the nearest does; a partial class has several files in one project.
func (r *resolver) linkNearest(found []declaration, symbol string) bool {
	if len(found) == 0 {
		return false
	}
	if slices.ContainsFunc(found, func(d declaration) bool { return d.path == r.file && !d.traits.Partial }) {
		return true
	}
	best := slices.MaxFunc(found, func(a, b declaration) int {
		return cmp.Or(r.reach(a.path)-r.reach(b.path), r.nearness(a.path)-r.nearness(b.path))
	})
	for _, d := range found {
		if (r.nearness(d.path) == r.nearness(best.path) || d.traits.Partial && best.traits.Partial) && r.projectOf(d.path) == r.projectOf(best.path) {
			r.link(d.path, symbol)
		}
	}
	return true
}

// withoutTests leaves out what tests declare, unless the current file is one. It is for languages whose names are global.
func (r *resolver) withoutTests(found []declaration) []declaration {
	if len(found) == 0 || r.isTest(r.file) {
		return found
	}
	return slices.DeleteFunc(slices.Clone(found), func(d declaration) bool { return r.isTest(d.path) })
}

func (r *resolver) isTest(file string) bool {
	isTest, known := r.tests[file]
	if !known {
		isTest = plain.IsTestPath(path.Dir(file)) // a model may well be called test_case.rb
		r.tests[file] = isTest
	}
	return isTest
}

// traits say which other files can see a file's declarations.
type traits struct {
	Partial   bool   `json:"r,omitempty"` // C#: other files may declare more of the same types
	Package   string `json:"p,omitempty"` // Go
	Platforms uint64 `json:"o,omitempty"` // Go: a bit for each that it builds on
}
