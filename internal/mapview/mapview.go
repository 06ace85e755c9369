// Package mapview chooses a part of the dependency map, and draws it as text.
package mapview

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/plain"
)

// A View is the whole map, or the part that a walk reaches from some files.
type View struct {
	*depmap.Map
	Edges []depmap.Edge // those in view

	path    string // that was asked about
	roots   []string
	reverse bool
	steps   map[string][]depmap.Edge // each file's edges, in the direction of the walk
	parent  map[string]string        // the file that reached each one first, under which it is expanded
	beyond  map[string]int           // how many edges of a file lie beyond the depth
}

// Whole returns a view of all of a map.
func Whole(m *depmap.Map) View { return View{Map: m, Edges: m.Edges, path: "."} }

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

// At returns a walk from the mapped file at a path, or from those below it. The path is taken from the current directory.
func At(repo *gitstore.Repo, m *depmap.Map, path string, reverse bool, maxDepth int) (View, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return View{}, err
	}
	rel, inside := repo.Rel(abs)
	if !inside {
		return View{}, fmt.Errorf("%s is outside the work tree", path)
	}
	roots := filesAt(m, rel)
	if len(roots) > 0 {
		v := Walk(m, roots, reverse, maxDepth)
		v.path = rel
		return v, nil
	}
	info, err := os.Lstat(abs)
	if err != nil {
		return View{}, fmt.Errorf("there is no file %s; the path is taken from the current directory", path)
	}
	return View{}, fmt.Errorf("%s %s", path, m.WhyAbsent(rel, info.IsDir()))
}

func filesAt(m *depmap.Map, path string) []string {
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(m.Needs)), func(file string) bool { return !isAt(path, file) })
	if len(files) == 0 && len(m.NeededBy()[path]) > 0 { // data or a style sheet
		return []string{path}
	}
	return files
}

// isAt reports whether a file is at a path, or below it.
func isAt(path, file string) bool {
	return file == path || path == "." || strings.HasPrefix(file, path+"/")
}

// A Printf takes what is drawn.
type Printf func(format string, args ...any)

// Tree draws a walk, with a tree for each file that it began at.
func (v View) Tree(printf Printf) {
	for _, root := range v.roots {
		var external []string
		if !v.reverse {
			external = v.External[root]
		}
		printf("%s\n", plain.Line(root))
		v.branch(printf, root, "", len(external) > 0)
		if len(external) > 0 {
			printf("└── external: %s\n", plain.Line(strings.Join(external, ", ")))
		} else if len(v.roots) == 1 && len(v.Edges) == 0 {
			printf("└── %s\n", v.noEdges(root))
		}
	}
}

func (v View) branch(printf Printf, file, indent string, moreFollows bool) {
	for i, e := range v.steps[file] {
		fork, below := "├── ", "│   "
		if i == len(v.steps[file])-1 && !moreFollows {
			fork, below = "└── ", "    "
		}
		_, far := v.ends(e)
		line := far
		if len(e.Symbols) > 0 {
			line += " (" + plain.List(e.Symbols, 4) + ")"
		}
		expand := v.parent[far] == file
		if !expand && len(v.steps[far]) > 0 {
			line += " [expanded elsewhere]"
		} else if v.beyond[far] > 0 {
			line += fmt.Sprintf(" [+%d]", v.beyond[far])
		}
		printf("%s%s%s\n", indent, fork, plain.Line(line))
		if expand {
			v.branch(printf, far, indent+below, false)
		}
	}
}

// Overview sums up the whole map in 24 lines of 80 columns.
func (v View) Overview(printf Printf) {
	const width, maxHubs, maxCycles = 76, 8, 4
	if len(v.Needs) == 0 {
		printf("%s\n", NoSource(v.Map))
		return
	}
	edges := 0
	for _, needs := range v.Needs {
		edges += len(needs)
	}
	printf("%s, %s\nLanguages: %s\n", plain.Count(len(v.Needs), "file"), plain.Count(edges, "edge"), tally(v.Languages))
	if len(v.Unsupported) > 0 {
		printf("Unsupported: %s\n", tally(v.UnsupportedCounts()))
	}
	if edges > 0 {
		printf("\nMost depended on:\n")
	}
	for _, hub := range v.Hubs(maxHubs) {
		printf("%6d  %s\n", hub.Dependents, plain.Line(hub.Path))
	}
	cycles := v.Cycles()
	if len(cycles) == 0 {
		printf("\nNo cycles.\n")
	} else {
		printf("\n%s:\n", plain.Count(len(cycles), "cycle"))
	}
	for _, cycle := range cycles[:min(len(cycles), maxCycles)] {
		printf("  %s\n", plain.Clip(plain.Count(len(cycle.Files), "file")+": "+plain.Line(strings.Join(cycle.Loop, " -> ")), width))
	}
	if len(cycles) > maxCycles {
		printf("  and %d more; --json has them all\n", len(cycles)-maxCycles)
	}
	printf("\n`git know map PATH` shows what a file needs, and --reverse what needs it.\n")
}

// tally lists languages with their numbers of files, the most first.
func tally(counts map[string]int) string {
	var languages []string
	mostFilesFirst := func(x, y string) int { return cmp.Or(counts[y]-counts[x], cmp.Compare(x, y)) }
	for _, name := range slices.SortedFunc(maps.Keys(counts), mostFilesFirst) {
		languages = append(languages, fmt.Sprint(name, " ", counts[name]))
	}
	return strings.Join(languages, ", ")
}

// Dot draws the view for Graphviz.
func (v View) Dot(printf Printf) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "&", "&amp;")
	quote := func(s string) string { return `"` + escape.Replace(plain.Text(s)) + `"` }
	printf("digraph dependencies {\n  rankdir=LR;\n  node [shape=box];\n")
	for _, root := range v.roots {
		printf("  %s [style=bold];\n", quote(root))
	}
	for _, e := range v.Edges {
		printf("  %s -> %s [label=%s];\n", quote(e.From), quote(e.To), quote(plain.List(e.Symbols, 3)))
	}
	printf("}\n")
}

// Mermaid draws the view as a flowchart.
func (v View) Mermaid(printf Printf) {
	printf("flowchart LR\n")
	ids := map[string]int{}
	node := func(file string) int {
		if ids[file] == 0 {
			ids[file] = len(ids) + 1
			printf("  n%d[%s]\n", ids[file], mermaidLabel(file))
		}
		return ids[file]
	}
	for _, root := range v.roots {
		node(root)
	}
	for _, e := range v.Edges {
		label := ""
		if len(e.Symbols) > 0 {
			label = "|" + mermaidLabel(plain.List(e.Symbols, 3)) + "|"
		}
		printf("  n%d -->%s n%d\n", node(e.From), label, node(e.To))
	}
}

// mermaidLabel writes all but plain characters as entities, since Mermaid has no escapes and reads markup in a label.
func mermaidLabel(s string) string {
	safe := " ./,-_"
	if strings.Contains("/"+s, "/_") { // an underscore that starts a name would start emphasis
		safe = " ./,-"
	}
	var out strings.Builder
	for _, r := range s {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(safe, r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return `"` + out.String() + `"`
}
