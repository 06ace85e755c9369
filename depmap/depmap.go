// Package depmap finds which file depends on which.
//
// Each file is scanned on its own for its facts: what it declares and what it
// refers to. Those are cached by content, and resolved to edges against the
// other files' declarations and names. A change to one file is followed by
// resolving only the files that could be affected.
//
// A language is one file here, and one line in the table in language.go.
package depmap

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
)

// An Edge says that one file needs another. Paths are relative to the repository's root.
type Edge struct {
	From    string   `json:"from"`
	To      string   `json:"to"`
	Symbols []string `json:"symbols"`
	// Broken means that To, or these symbols of it, are gone, and From still uses them.
	Broken bool `json:"broken,omitempty"`
}

// A Map is the dependency graph of a work tree.
type Map struct {
	Languages map[string]int      // how many files each has
	Needs     map[string][]string // for each source file, the files that it needs
	Notices   []string            // what could not be read, or was only parsed
	// Unsupported has the language of each source file that the map cannot read.
	Unsupported map[string]string

	// With Options.Details:
	Edges    []Edge
	External map[string][]string // for each file, its imports from outside the repository

	problems map[string]string        // of the files that were not read whole
	marked   map[mark]map[string]bool // the files that have each mark
	pages    int                      // HTML files, which may load scripts
}

// Options say how much of a map is wanted.
type Options struct {
	Details  bool                  // the symbols of each edge, and external imports
	Types    bool                  // type-check Go, to resolve methods and fields exactly; implies Details
	Progress func(done, total int) // called as files are scanned; may be nil
}

// Build brings the work tree's cached map up to date, and returns it.
func Build(ctx context.Context, repo *gitstore.Repo, opts Options) (*Map, error) {
	var m *Map
	c, err := openCache(ctx, repo, func(c *cache) error {
		files, err := c.refreshAll(ctx, refreshOptions{askGo: true, progress: opts.Progress})
		if err != nil {
			return err
		}
		m, err = c.load(ctx, files, opts.Details || opts.Types)
		return err
	})
	if err != nil {
		return nil, err
	}
	if opts.Types {
		m.addTypes(ctx, repo, c.goModules)
		delete(m.marked, hasMethods)
	}
	return m, errors.Join(ctx.Err(), c.db.Close())
}

// NeededBy returns, for each file, the files that need it.
func (m *Map) NeededBy() map[string][]string {
	reverse := map[string][]string{}
	for _, from := range slices.Sorted(maps.Keys(m.Needs)) {
		for _, to := range m.Needs[from] {
			reverse[to] = append(reverse[to], from)
		}
	}
	return reverse
}

// A Hub is a file that many need.
type Hub struct {
	Path       string `json:"path"`
	Dependents int    `json:"dependents"`
}

// Hubs returns the most depended-on files, most first.
func (m *Map) Hubs(limit int) []Hub {
	counts := map[string]int{}
	for _, needs := range m.Needs {
		for _, to := range needs {
			counts[to]++
		}
	}
	hubs := make([]Hub, 0, len(counts))
	for path, n := range counts {
		hubs = append(hubs, Hub{path, n})
	}
	slices.SortFunc(hubs, func(a, b Hub) int { return cmp.Or(b.Dependents-a.Dependents, strings.Compare(a.Path, b.Path)) })
	return hubs[:min(limit, len(hubs))]
}

// A Cycle is a set of files that all reach each other.
type Cycle struct {
	Files []string `json:"files"`
	Loop  []string `json:"loop"` // a shortest way from the first file back to itself
}

// Cycles returns the cycles, largest first. Go and Swift have none: their compilers
// forbid them between packages, and within one they mean nothing.
func (m *Map) Cycles() []Cycle {
	// Tarjan's algorithm.
	order, low, onStack := map[string]int{}, map[string]int{}, map[string]bool{}
	var stack []string
	cycles := []Cycle{}
	var visit func(file string)
	visit = func(file string) {
		order[file] = len(order) + 1
		low[file], onStack[file] = order[file], true
		base := len(stack)
		stack = append(stack, file)
		for _, to := range m.inCycles(file) {
			if order[to] == 0 {
				visit(to)
			}
			if onStack[to] {
				low[file] = min(low[file], low[to])
			}
		}
		if low[file] != order[file] {
			return
		}
		files := slices.Sorted(slices.Values(stack[base:]))
		for _, member := range files {
			onStack[member] = false
		}
		if stack = stack[:base]; len(files) > 1 {
			cycles = append(cycles, Cycle{files, m.shortestLoop(files[0])})
		}
	}
	for file := range m.Needs {
		if order[file] == 0 {
			visit(file)
		}
	}
	slices.SortFunc(cycles, func(a, b Cycle) int {
		return cmp.Or(len(b.Files)-len(a.Files), strings.Compare(a.Files[0], b.Files[0]))
	})
	return cycles
}

// inCycles returns the files that one needs, without those that a language always ties both ways:
// a C file and its header, or a Dart library and its part.
func (m *Map) inCycles(file string) []string {
	if strings.HasSuffix(file, ".go") || strings.HasSuffix(file, ".swift") || m.marked[isPart][file] {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.Needs[file]), isCompiled)
}

func (m *Map) shortestLoop(start string) []string {
	cameFrom := map[string]string{}
	for queue := []string{start}; cameFrom[start] == ""; queue = queue[1:] {
		for _, to := range m.inCycles(queue[0]) {
			if cameFrom[to] == "" {
				cameFrom[to], queue = queue[0], append(queue, to)
			}
		}
	}
	loop := []string{start}
	for file := cameFrom[start]; file != start; file = cameFrom[file] {
		loop = append(loop, file)
	}
	loop = append(loop, start)
	slices.Reverse(loop)
	return loop
}
