package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
)

const (
	maxListedEdges = 12
	// More dependents of one file than this are summed up.
	maxNamedDependents = 2
	notTouched         = "not touched yet"
)

// An urgency orders the lines of DEPENDENCIES: first what a half-done change leaves broken.
type urgency int

const (
	usesWhatIsGone urgency = iota
	usesWhatChanged
	needsTouchedFile
	joinsTouchedFiles
	isNeededByTouchedFile
)

func (u urgency) rank() int {
	return [...]int{rankFailing, rankFailing, rankDependent, rankRelated, rankRecent}[u]
}

type dependencyLine struct {
	text    string
	urgency urgency
	file    string // the touched file that it is about
	turn    int    // how many lines as urgent that file has before it
}

// listDependencies adds the edges of the touched files.
func (w *writer) listDependencies(ctx context.Context) {
	if len(w.activity.Files) == 0 && w.agent.Session != "" { // the uncommitted files are not its own
		return
	}
	touched := workFiles(w.activity, w.status)
	around, err := w.around()
	w.note(err)
	var lines []dependencyLine
	dependents := map[string][]depmap.Edge{}
	for _, e := range testsLast(around.Edges) {
		switch fromTouched := slices.Contains(touched, e.From); {
		case e.Broken && fromTouched:
			lines = append(lines, dependencyLine{text: describeEdge(e), urgency: usesWhatIsGone, file: e.To})
		case e.Broken:
			lines = append(lines, dependencyLine{text: describeEdge(e, notTouched), urgency: usesWhatIsGone, file: e.To})
		case !fromTouched:
			dependents[e.To] = append(dependents[e.To], e)
		case slices.Contains(touched, e.To):
			lines = append(lines, dependencyLine{text: describeEdge(e), urgency: joinsTouchedFiles, file: e.From})
		default:
			lines = append(lines, dependencyLine{text: describeEdge(e), urgency: isNeededByTouchedFile, file: e.From})
		}
	}
	lines = append(lines, w.dependentLines(ctx, dependents, around.Whole)...)
	sortByUrgency(lines, touched)
	if !w.inShell && len(lines) > maxListedEdges {
		w.page.unlisted += len(lines) - maxListedEdges
		lines = lines[:maxListedEdges]
	}
	for i, line := range lines {
		w.page.add(dependenciesList, line.urgency.rank()-35*i, line.text)
	}
	w.listUnsupported(touched)
}

// listUnsupported names the touched files that the map cannot read, lest their lack of lines be taken for a lack of dependents.
func (w *writer) listUnsupported(touched []string) {
	var files, languages []string
	for _, file := range touched {
		if language := depmap.UnsupportedLanguage(file); language != "" {
			files, languages = append(files, file), append(languages, language)
		}
	}
	if len(files) == 0 {
		return
	}
	slices.Sort(languages)
	text := fmt.Sprintf("unknown for %s (unsupported by the map: %s)", plain.List(files, 3), strings.Join(slices.Compact(languages), ", "))
	w.page.add(dependenciesList, rankRelated, text)
}

func testsLast(edges []depmap.Edge) []depmap.Edge {
	var code, tests []depmap.Edge
	for _, e := range edges {
		if plain.IsTestPath(e.From) {
			tests = append(tests, e)
		} else {
			code = append(code, e)
		}
	}
	return append(code, tests...)
}

// sortByUrgency gives each touched file a line before any gets a second.
func sortByUrgency(lines []dependencyLine, touched []string) {
	turns := map[dependencyLine]int{}
	for i, line := range lines {
		sort := dependencyLine{urgency: line.urgency, file: line.file}
		lines[i].turn = turns[sort]
		turns[sort]++
	}
	slices.SortStableFunc(lines, func(a, b dependencyLine) int {
		return cmp.Or(cmp.Compare(a.urgency, b.urgency), a.turn-b.turn, slices.Index(touched, a.file)-slices.Index(touched, b.file))
	})
}

// dependentLines names a file's dependents if they are few, or use something that has changed. It sums up the rest.
func (w *writer) dependentLines(ctx context.Context, dependents map[string][]depmap.Edge, whole bool) (lines []dependencyLine) {
	files := slices.Sorted(maps.Keys(dependents))
	// Reading a commit starts git, which is not worth it for dependents that are named anyway.
	hasFew := func(file string) bool { return len(dependents[file]) <= maxNamedDependents }
	redeclared := w.redeclared(ctx, slices.DeleteFunc(slices.Clone(files), hasFew))
	for _, file := range files {
		var unaffected []depmap.Edge
		for _, e := range dependents[file] {
			changed := slices.DeleteFunc(slices.Clone(e.Symbols), func(name string) bool { return !slices.Contains(redeclared[file], name) })
			if len(changed) == 0 {
				unaffected = append(unaffected, e)
				continue
			}
			text := e.From + " -> " + file + remarks("imports "+plain.List(changed, 3)+", now declared differently", notTouched)
			lines = append(lines, dependencyLine{text: text, urgency: usesWhatChanged, file: file})
		}
		if len(unaffected) > maxNamedDependents {
			lines = append(lines, dependencyLine{text: sumUp(file, unaffected, whole), urgency: needsTouchedFile, file: file})
			continue
		}
		for _, e := range unaffected {
			lines = append(lines, dependencyLine{text: describeEdge(e, notTouched), urgency: needsTouchedFile, file: file})
		}
	}
	return lines
}

// sumUp puts some of a file's dependents in one line. Unless the edges are whole, there may be more.
func sumUp(file string, edges []depmap.Edge, whole bool) string {
	count := plain.Count(len(edges), "file")
	if !whole {
		count = "at least " + count
	}
	var first []string
	for _, e := range edges[:min(len(edges), 3)] {
		first = append(first, e.From)
	}
	names := strings.Join(first, ", ")
	if len(edges) > len(first) || !whole {
		names += ", " + gap
	}
	argument := file
	if strings.HasPrefix(file, "-") {
		argument = "./" + file
	}
	command := "git know map " + session.ShellWord(argument) + " --reverse --depth 1"
	return fmt.Sprintf("%s -> %s (%s: %s; to list them, run: %s)", count, file, notTouched, names, command)
}
