package depmap

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// rustGroup has what a file's modules hold. An item is there by its name, a use as NAME=PATH, and a glob as *=PATH.
// What is in an inline module has that module's path and a slash before it.
func rustGroup(file string) string { return "rs:" + file }

// A rustPlace is a module.
type rustPlace struct {
	root   string // of its crate
	file   string
	dir    string // that the children of the file's own module are in
	inline string // its path inside the file, or ""
}

// A rustHolding is what a name stands for in one module.
type rustHolding struct {
	isItem bool
	paths  []string // that it is imported from
}

func (r *resolver) rustHoldings(file string) map[string]rustHolding {
	if r.holdings[file] == nil {
		all := map[string]rustHolding{}
		for _, entry := range slices.Sorted(maps.Keys(r.group(rustGroup(file)))) {
			if !slices.ContainsFunc(r.group(rustGroup(file))[entry], func(d declaration) bool { return !d.ghost }) {
				continue
			}
			name, from, isUse := strings.Cut(entry, "=")
			holding := all[name]
			if isUse {
				holding.paths = append(holding.paths, from)
			} else {
				holding.isItem = true
			}
			all[name] = holding
		}
		r.holdings[file] = all
	}
	return r.holdings[file]
}

// A rustSearch follows one name through re-exports. It visits no module twice for a name, since globs may form a cycle.
type rustSearch struct {
	*resolver
	visited map[string]bool
}

// linkRustOrigin links to the file that defines what a path names inside a module.
func (r *resolver) linkRustOrigin(at rustPlace, segments []string) {
	rustSearch{r, map[string]bool{}}.inside(at, segments)
}

// inside reports whether a module has the first of some segments.
func (s rustSearch) inside(at rustPlace, segments []string) bool {
	if len(segments) == 0 || segments[0] == "*" {
		return true
	}
	name := segments[0]
	key := at.file + " " + path.Join(at.inline, name)
	if at.file == "" || s.visited[key] {
		return false
	}
	s.visited[key] = true
	holdings := s.rustHoldings(at.file)
	holding := holdings[path.Join(at.inline, name)]
	if holding.isItem {
		s.link(at.file, name)
		at.inline = path.Join(at.inline, name) // which holds more, if it is an inline module
		s.inside(at, segments[1:])
		return true
	}
	for _, from := range holding.paths {
		s.follow(at, append(strings.Split(from, "::"), segments[1:]...), true)
	}
	if len(holding.paths) > 0 {
		return true
	}
	found := false
	for _, from := range holdings[path.Join(at.inline, "*")].paths { // several may have it, each for one configuration
		found = s.follow(at, append(strings.Split(from, "::"), segments...), false) || found
	}
	return found
}

// follow goes where a use leads. One that names what it imports is sure, and a glob may not have it.
func (s rustSearch) follow(from rustPlace, segments []string, sure bool) bool {
	at, rest, found := s.walkRust(from, segments)
	if !found { // another crate's, or a name that this module imports in turn
		return s.inside(from, segments) && sure
	}
	if len(rest) == 0 {
		return s.link(at.file)
	}
	if s.inside(at, rest) {
		return true
	}
	return sure && s.link(at.file, rest[0]) // a macro may generate it
}

// linkRustGlobbed links to where the names that a file uses are defined, if its globs bring them in.
func (r *resolver) linkRustGlobbed(file rustPlace, names string) {
	holdings := r.rustHoldings(file.file)
	for key := range holdings {
		if path.Base(key) != "*" {
			continue
		}
		at := file
		at.inline = strings.TrimSuffix(strings.TrimSuffix(key, "*"), "/")
		for name := range strings.FieldsSeq(names) {
			r.linkRustOrigin(at, strings.Split(name, "::"))
		}
	}
}
