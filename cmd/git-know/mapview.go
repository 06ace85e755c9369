package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/internal/plain"
)

// A mapView is the whole map, or the part that can be reached from some files.
type mapView struct {
	*depmap.Map
	edges []depmap.Edge
	roots []string
	// For a walk: each file's edges in the direction of the walk, and the file
	// under which it is expanded, which is the one that reached it first.
	steps  map[string][]depmap.Edge
	parent map[string]string
	cut    map[string]int // how many edges of a file lie beyond the depth
}

func far(e depmap.Edge, reverse bool) string {
	if reverse {
		return e.From
	}
	return e.To
}

// walk goes breadth first, so that the depth is that of the shortest way.
func walk(m *depmap.Map, roots []string, opts mapOptions) mapView {
	all := map[string][]depmap.Edge{}
	for _, e := range m.Edges {
		all[far(e, !opts.reverse)] = append(all[far(e, !opts.reverse)], e)
	}
	v := mapView{Map: m, edges: []depmap.Edge{}, roots: roots, steps: map[string][]depmap.Edge{}, parent: map[string]string{}, cut: map[string]int{}}
	for _, root := range roots {
		v.parent[root] = ""
	}
	for level, depth := roots, 0; len(level) > 0; depth++ {
		var next []string
		for _, file := range level {
			if depth == opts.depth && opts.depth > 0 {
				v.cut[file] = len(all[file])
				continue
			}
			v.steps[file], v.edges = all[file], append(v.edges, all[file]...)
			for _, e := range all[file] {
				if _, reached := v.parent[far(e, opts.reverse)]; !reached {
					v.parent[far(e, opts.reverse)], next = file, append(next, far(e, opts.reverse))
				}
			}
		}
		level = next
	}
	return v
}

func (a *cli) printTree(v mapView, reverse bool) {
	var branch func(file, indent string)
	branch = func(file, indent string) {
		var external []string
		if indent == "" && !reverse {
			external = v.External[file]
		}
		for i, e := range v.steps[file] {
			fork, below := "├── ", "│   "
			if i == len(v.steps[file])-1 && len(external) == 0 {
				fork, below = "└── ", "    "
			}
			other := far(e, reverse)
			line, expand := other, v.parent[other] == file
			if len(e.Symbols) > 0 {
				line += " (" + plain.List(e.Symbols, 4) + ")"
			}
			if !expand && len(v.steps[other]) > 0 {
				line += " [expanded elsewhere]"
			} else if v.cut[other] > 0 {
				line += fmt.Sprintf(" [+%d]", v.cut[other])
			}
			if a.printf("%s%s%s\n", indent, fork, plain.Line(line)); expand {
				branch(other, indent+below)
			}
		}
		if len(external) > 0 {
			a.printf("└── external: %s\n", plain.Line(strings.Join(external, ", ")))
		}
	}
	for _, root := range v.roots {
		a.printf("%s\n", plain.Line(root))
		if branch(root, ""); len(v.roots) == 1 && len(v.edges) == 0 && (reverse || len(v.External[root]) == 0) {
			a.printf("└── (nothing)\n")
		}
	}
}

// printOverview fits in 24 lines of 80 columns.
func (a *cli) printOverview(m *depmap.Map) {
	const width, maxHubs, maxCycles = 76, 8, 4
	if len(m.Needs) == 0 {
		a.printf("There are no source files in a language that the map knows.\n")
		return
	}
	edges := 0
	for _, needs := range m.Needs {
		edges += len(needs)
	}
	var languages []string
	for _, name := range slices.SortedFunc(maps.Keys(m.Languages), func(x, y string) int { return cmp.Or(m.Languages[y]-m.Languages[x], cmp.Compare(x, y)) }) {
		languages = append(languages, fmt.Sprint(name, " ", m.Languages[name]))
	}
	a.printf("%s, %s\nLanguages: %s\n", plain.Count(len(m.Needs), "file"), plain.Count(edges, "edge"), strings.Join(languages, ", "))
	if edges > 0 {
		a.printf("\nMost depended on:\n")
	}
	for _, hub := range m.Hubs(maxHubs) {
		a.printf("%6d  %s\n", hub.Dependents, plain.Line(hub.Path))
	}
	cycles := m.Cycles()
	if len(cycles) == 0 {
		a.printf("\nNo cycles.\n")
	} else {
		a.printf("\n%s:\n", plain.Count(len(cycles), "cycle"))
	}
	for _, cycle := range cycles[:min(len(cycles), maxCycles)] {
		a.printf("  %s\n", plain.Clip(plain.Count(len(cycle.Files), "file")+": "+plain.Line(strings.Join(cycle.Loop, " -> ")), width))
	}
	if len(cycles) > maxCycles {
		a.printf("  and %d more; --json has them all\n", len(cycles)-maxCycles)
	}
	a.printf("\n`git know map PATH` shows what a file needs, and --reverse what needs it.\n")
}

type mapJSON struct {
	Edges     []depmap.Edge       `json:"edges"`
	Files     []string            `json:"files"`
	External  map[string][]string `json:"external"`
	Languages map[string]int      `json:"languages"`
	Cycles    []depmap.Cycle      `json:"cycles"`
	Notices   []string            `json:"notices"`
}

func (v mapView) toJSON() mapJSON {
	result := mapJSON{v.edges, v.files(), map[string][]string{}, v.Languages, v.Cycles(), list(v.Notices)}
	for _, file := range result.Files {
		if external := v.External[file]; external != nil {
			result.External[file] = external
		}
	}
	return result
}

func (v mapView) files() []string {
	if v.roots != nil {
		return slices.Sorted(maps.Keys(v.parent))
	}
	files := slices.AppendSeq([]string{}, maps.Keys(v.Needs))
	for _, e := range v.edges {
		if _, isSource := v.Needs[e.To]; !isSource {
			files = append(files, e.To)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (a *cli) printDot(v mapView) {
	quote := func(s string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "&", "&amp;").Replace(plain.Text(s)) + `"`
	}
	a.printf("digraph dependencies {\n  rankdir=LR;\n  node [shape=box];\n")
	for _, root := range v.roots {
		a.printf("  %s [style=bold];\n", quote(root))
	}
	for _, e := range v.edges {
		a.printf("  %s -> %s [label=%s];\n", quote(e.From), quote(e.To), quote(plain.List(e.Symbols, 3)))
	}
	a.printf("}\n")
}

func (a *cli) printMermaid(v mapView) {
	// Mermaid has no backslash escapes, and reads markup in a label, so all but plain characters are entities.
	quote := func(s string) string {
		var out strings.Builder
		for _, r := range s {
			if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ./,-", r) || r == '_' && !strings.Contains("/"+s, "/_") {
				out.WriteRune(r)
			} else {
				fmt.Fprintf(&out, "#%d;", r)
			}
		}
		return `"` + out.String() + `"`
	}
	a.printf("flowchart LR\n")
	ids := map[string]int{}
	node := func(file string) int {
		if ids[file] == 0 {
			ids[file] = len(ids) + 1
			a.printf("  n%d[%s]\n", ids[file], quote(file))
		}
		return ids[file]
	}
	for _, root := range v.roots {
		node(root)
	}
	for _, e := range v.edges {
		from, to, label := node(e.From), node(e.To), ""
		if len(e.Symbols) > 0 {
			label = "|" + quote(plain.List(e.Symbols, 3)) + "|"
		}
		a.printf("  n%d -->%s n%d\n", from, label, to)
	}
}
