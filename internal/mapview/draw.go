package mapview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/git-know/git-know/internal/plain"
)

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
			printf("└── (nothing)\n")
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
		printf("There are no source files in a language that the map knows.\n")
		return
	}
	edges := 0
	for _, needs := range v.Needs {
		edges += len(needs)
	}
	var languages []string
	mostFilesFirst := func(x, y string) int { return cmp.Or(v.Languages[y]-v.Languages[x], cmp.Compare(x, y)) }
	for _, name := range slices.SortedFunc(maps.Keys(v.Languages), mostFilesFirst) {
		languages = append(languages, fmt.Sprint(name, " ", v.Languages[name]))
	}
	printf("%s, %s\nLanguages: %s\n", plain.Count(len(v.Needs), "file"), plain.Count(edges, "edge"), strings.Join(languages, ", "))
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
