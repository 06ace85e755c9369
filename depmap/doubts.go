package depmap

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

// Doubt says why a file may need more than the map shows or, in reverse, why more may need it.
// It returns "" if the map knows of no reason, and only then does no edge mean that there is none.
func (m *Map) Doubt(file string, reverse bool) string {
	l := languageOf(file)
	if !isRelevant(file) { // WhyAbsent answers for it
		return ""
	}
	if l == nil {
		return fmt.Sprintf("%s is an unsupported language: the map sees only the source files that import such a file", path.Ext(file))
	}
	var doubts []string
	if reverse {
		doubts = append(doubts, m.UnsupportedUsers(file), m.unreadUsers(l))
	} else if m.problems[file] != "" {
		doubts = append(doubts, file+" could not be read whole")
	}
	if l.unseen != "" {
		doubts = append(doubts, fmt.Sprintf("in %s the map does not see %s", l.name, l.unseen))
	}
	return strings.Join(slices.DeleteFunc(doubts, func(doubt string) bool { return doubt == "" }), "; ")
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

// unreadUsers counts the files that could use a language's files, and were not read whole.
func (m *Map) unreadUsers(l *language) string {
	unread := 0
	for file := range m.problems {
		if other := languageOf(file); other != nil && areKin(l, other) {
			unread++
		}
	}
	if unread == 0 {
		return ""
	}
	return plain.Count(unread, "source file") + " could not be read whole"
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
