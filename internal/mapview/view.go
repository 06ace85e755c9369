// Package mapview chooses a part of the dependency map, and draws it as text.
package mapview

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/gitstore"
)

// A View is the whole map, or the part that a walk reaches from some files.
type View struct {
	*depmap.Map
	Edges []depmap.Edge // those in view

	roots   []string
	reverse bool
	steps   map[string][]depmap.Edge // each file's edges, in the direction of the walk
	parent  map[string]string        // the file that reached each one first, under which it is expanded
	beyond  map[string]int           // how many edges of a file lie beyond the depth
}

// Whole returns a view of all of a map.
func Whole(m *depmap.Map) View { return View{Map: m, Edges: m.Edges} }

// Walk returns what some files need or, in reverse, what needs them. A depth of 0 sets no limit.
// It goes breadth first, so that a file's depth is that of the shortest way to it.
func Walk(m *depmap.Map, roots []string, reverse bool, maxDepth int) View {
	v := View{Map: m, Edges: []depmap.Edge{}, roots: roots, reverse: reverse,
		steps: map[string][]depmap.Edge{}, parent: map[string]string{}, beyond: map[string]int{}}
	edgesOf := map[string][]depmap.Edge{}
	for _, e := range m.Edges {
		near, _ := v.ends(e)
		edgesOf[near] = append(edgesOf[near], e)
	}
	for _, root := range roots {
		v.parent[root] = ""
	}
	for level, depth := roots, 0; len(level) > 0; depth++ {
		var next []string
		for _, file := range level {
			if maxDepth > 0 && depth == maxDepth {
				v.beyond[file] = len(edgesOf[file])
				continue
			}
			v.steps[file] = edgesOf[file]
			v.Edges = append(v.Edges, edgesOf[file]...)
			for _, e := range edgesOf[file] {
				_, far := v.ends(e)
				if _, reached := v.parent[far]; !reached {
					v.parent[far] = file
					next = append(next, far)
				}
			}
		}
		level = next
	}
	return v
}

// ends returns an edge's files in the order in which the walk meets them.
func (v View) ends(e depmap.Edge) (near, far string) {
	if v.reverse {
		return e.To, e.From
	}
	return e.From, e.To
}

// Files returns the files in view, sorted.
func (v View) Files() []string {
	if v.roots != nil {
		return slices.Sorted(maps.Keys(v.parent))
	}
	files := slices.AppendSeq([]string{}, maps.Keys(v.Needs))
	for _, e := range v.Edges {
		if _, isSource := v.Needs[e.To]; !isSource {
			files = append(files, e.To)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// FilesAt returns the mapped file at a path, or those below it. The path is taken from the current directory.
func FilesAt(repo *gitstore.Repo, m *depmap.Map, path string) ([]string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	rel, inside := repo.Rel(abs)
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(m.Needs)), func(file string) bool {
		return file != rel && rel != "." && !strings.HasPrefix(file, rel+"/")
	})
	switch _, err := os.Lstat(abs); {
	case !inside:
		return nil, fmt.Errorf("%s is outside the work tree", path)
	case len(files) > 0:
		return files, nil
	case len(m.NeededBy()[rel]) > 0: // data or a style sheet
		return []string{rel}, nil
	case err != nil:
		return nil, fmt.Errorf("there is no file %s; the path is taken from the current directory", path)
	}
	return nil, fmt.Errorf("%s is not in the map, which has source files that are not ignored, vendored, binary or over 1 MiB", path)
}
