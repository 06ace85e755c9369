package depmap

import (
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

// Doubt says why a file may need more than the map shows or, in reverse, why more may need it. It returns ""
// if the map knows of no reason, and only then does no edge mean that there is none. It needs Options.Details.
func (m *Map) Doubt(file string, reverse bool) string {
	if !isRelevant(file) { // WhyAbsent answers for it
		return ""
	}
	l := languageOf(file)
	if l == nil {
		return fmt.Sprintf("%s is an unsupported language: the map sees only the source files that import such a file", path.Ext(file))
	}
	var doubts []string
	add := func(applies bool, doubt string) {
		if applies && doubt != "" {
			doubts = append(doubts, doubt)
		}
	}
	if reverse {
		add(true, m.UnsupportedUsers(file))
		add(true, ofKin(l, maps.Keys(m.problems), "could not be read whole"))
		add(true, ofKin(l, maps.Keys(m.marked[computesImport]), "may import it by a name that is made at run time"))
		add(true, ofKin(l, m.unresolvedUsers(file), "may mean it by an import that the map took for external"))
		add(m.pages > 0 && (l.name == "JavaScript" || l.name == "TypeScript"), "HTML is an unsupported language, and a page may load it")
		add(m.marked[hasMethods][file], "without --types the map does not see every use of a Go method")
	} else {
		add(m.problems[file] != "", "it could not be read whole")
		add(m.marked[computesImport][file], "it imports by a name that is made at run time")
	}
	add(l.unseen != "", fmt.Sprintf("in %s the map does not see %s", l.name, l.unseen))
	return strings.Join(doubts, "; ")
}

// ofKin says something of those files that could use a language's, or returns "" if there are none.
func ofKin(l *language, files iter.Seq[string], predicate string) string {
	var kin []string
	for file := range files {
		if other := languageOf(file); other != nil && areKin(l, other) {
			kin = append(kin, file)
		}
	}
	if kin == nil {
		return ""
	}
	slices.Sort(kin)
	return plain.List(kin, 2) + " " + predicate
}

// unresolvedUsers yields the files with an import that leads nowhere and ends in a file's name, as one through an unknown alias does.
func (m *Map) unresolvedUsers(file string) iter.Seq[string] {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if stem == "index" || stem == "__init__" {
		stem = path.Base(path.Dir(file))
	}
	endsInName := func(spec string) bool {
		last := path.Base(spec)
		return last == stem || last == path.Base(file) || lastPart(last, ".") == stem
	}
	return func(yield func(string) bool) {
		for user, specs := range m.External {
			if user != file && !strings.HasSuffix(user, ".go") && slices.ContainsFunc(specs, endsInName) && !yield(user) {
				return
			}
		}
	}
}

// UnsupportedUsers names the unsupported languages here whose files could use a file, or returns "".
func (m *Map) UnsupportedUsers(file string) string {
	l := languageOf(file)
	if l == nil {
		return ""
	}
	var names []string
	for other, name := range m.Unsupported {
		if slices.Contains(strings.Fields(unsupportedOf(other).uses), l.name) {
			names = append(names, name)
		}
	}
	if names == nil {
		return ""
	}
	slices.Sort(names)
	return fmt.Sprintf("%s in an unsupported language may use %s files: %s",
		plain.Count(len(names), "file"), l.name, strings.Join(slices.Compact(names), ", "))
}

// areKin reports whether files of two languages can use each other.
func areKin(a, b *language) bool {
	return a == b || slices.ContainsFunc([]string{cLanguages, jvmLanguages, webLanguages}, func(family string) bool {
		names := strings.Fields(family)
		return slices.Contains(names, a.name) && slices.Contains(names, b.name)
	})
}

// WhyAbsent says why the map has nothing at the path of a file or a directory that exists. It is a sentence without its subject.
func (m *Map) WhyAbsent(at string, isDir bool) string {
	below := map[string]bool{}
	for file, name := range m.Unsupported {
		if at == "." || strings.HasPrefix(file, at+"/") {
			below[name] = true
		}
	}
	switch {
	case len(below) > 0:
		return "has no source that the map can read, and these languages are unsupported: " + strings.Join(slices.Sorted(maps.Keys(below)), ", ")
	case isDir && isVendored(at+"/"), !isDir && isVendored(at):
		return "is vendored or minified, so the map leaves it out"
	case isDir:
		return "has no source file that git tracks or would, in a language that the map supports"
	case UnsupportedLanguage(at) != "":
		return "is in " + UnsupportedLanguage(at) + ", an unsupported language, so the map cannot say what it needs or what needs it"
	case m.problems[at] != "":
		return "is not in the map (" + m.problems[at] + ")"
	case languageOf(at) == nil:
		return "is in an unsupported language, or is not source, so the map cannot say what it needs or what needs it"
	}
	return "is not in the map, because git ignores it, or it is a link or in another repository"
}
