package depmap

import (
	"bytes"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

func swift() language {
	return language{name: "Swift", extensions: ".swift", syntax: swiftSyntax(), scan: scanSwift, resolve: resolveSwift,
		byDeclaration: true, indirect: true, unseen: "storyboards, operators, conformances, or types that are never named"}
}

func swiftSyntax() syntax {
	s := cLike(`"`)
	s.nested, s.compound = true, swiftString
	return s
}

// swiftString masks a string. One between marks, as in #"…"#, needs as many in its escapes.
func swiftString(m *masker, i int) (next int) {
	const mostMarks = 8
	head := m.text[i:min(len(m.text), i+mostMarks)]
	marks := string(head[:len(head)-len(bytes.TrimLeft(head, "#"))])
	i += len(marks)
	for _, quote := range []string{`"""`, `"`} {
		if hasAt(m.text, i, quote) && (quote == `"` || !hasAt(m.text, i+len(quote), "#")) {
			return m.template(i+len(quote), template{close: quote + marks, hole: `\` + marks + "(", raw: marks != "", oneLine: quote == `"`})
		}
	}
	return 0
}

var swiftItem = plain.Pattern(`(@_exported\s+)?\bimport\s+(?:(?:class|struct|enum|protocol|typealias|func|var|let)\s+)?(\w+)[\w.]*` +
	`|(\b(?:file)?private\s+(?:[a-z]+\s+){0,4})?\b(?:class\s+(func|var|let)|(class|struct|enum|protocol|actor|typealias|associatedtype|macro|extension|func|var|let))` +
	"\\s+`?([A-Za-z_][\\w.]*)")

// Each name has a group of its own, since a module's names are in sight of all its files.
func swiftGroup(name string) string { return "swift:" + name }

// The group of a member has the types that extensions add it to.
func swiftMemberGroup(name string) string { return swiftGroup(member + name) }

// swiftExported is the group of the modules that a file passes on to whoever imports its own.
const swiftExported = "swift-exported"

func scanSwift(s source) (f facts) {
	depth := s.depths()
	hidden := map[string]bool{} // what the file declares hides what others do
	extended := ""              // the type, inside an extension that other files can see
	for _, m := range s.find(swiftItem()) {
		level, isPrivate, kind, name := depth(m.at[0]), m.group(3) != "", m.group(4)+m.group(5), m.group(6)
		switch {
		case hasAt(s.code, m.at[0]-1, "."):
			continue
		case m.group(2) != "":
			if f.Imports = append(f.Imports, ref{Spec: m.group(2)}); m.group(1) != "" {
				f.declare(swiftExported, m.group(2))
			}
			m.blank()
			continue
		case kind == "extension":
			if extended = ""; !isPrivate {
				extended = lastPart(name, ".")
			}
			continue
		case level == 0:
			if extended = ""; !isPrivate && !isSwiftScript(s.path, name) {
				f.declare(swiftGroup(name), name)
			}
		case level == 1 && extended != "" && !isPrivate:
			f.declare(swiftMemberGroup(name), extended)
		}
		hidden[name] = true
	}
	f.Names = nameSet(usedInSwift(s, hidden))
	return f
}

// isSwiftScript is true of what a manifest declares, and of the variables of a main file, which no other file uses.
func isSwiftScript(file, name string) bool {
	base := lastPart(file, "/")
	return base == "Package.swift" || strings.HasPrefix(base, "Package@") || base == "main.swift" && !isCapital(name)
}

// usedInSwift returns the names that other files may declare. One after a dot has the mark of a member.
func usedInSwift(s source, hidden map[string]bool) (names []string) {
	s.words("", func(word string, at int) {
		switch isLabel := hasAt(s.code, at+len(word), ":") && !isCapital(word); {
		case word[0] <= '9':
		case hasAt(s.code, at-1, ".") && !hasAt(s.code, at-2, ".."):
			names = append(names, member+word)
		case isLabel || hasAt(s.code, at+len(word), " in"):
			hidden[word] = hidden[word] || !isCapital(word) && !hasAt(s.code, at+len(word), " init")
			fallthrough
		default:
			names = append(names, word)
		}
	})
	return slices.DeleteFunc(names, func(name string) bool { return hidden[strings.TrimPrefix(name, member)] })
}

func resolveSwift(r *resolver, f facts) {
	scope := r.swiftScope(f.Imports)
	names := strings.Fields(f.Names)
	isNamed := func(name string) bool {
		_, found := slices.BinarySearch(names, name)
		return found || slices.Contains(f.Declares[swiftGroup(name)], name)
	}
	for _, name := range names {
		bare, isMember := strings.CutPrefix(name, member)
		if isMember || !r.try(func() bool { return scope.link(r.declaring(swiftGroup(name), name), name) }) {
			scope.linkMember(bare, isMember, isNamed)
		}
	}
}

// linkMember links to the extensions that add a member to a type that the file names. Since the type of a value
// is seldom written, it also links to the only one that adds a name which a library is unlikely to have.
func (s swiftScope) linkMember(name string, afterDot bool, isNamed func(string) bool) {
	group := swiftMemberGroup(name)
	var all []declaration
	linked := false
	for extended := range s.group(group) {
		found := s.declaring(group, extended)
		if all = append(all, found...); isNamed(extended) && (isCompound(name) || s.isOwnType(extended)) {
			linked = s.link(found, name) || linked
		}
	}
	if !linked && afterDot && len(all) == 1 && isCompound(name) {
		s.link(all, name)
	}
}

func (s swiftScope) isOwnType(name string) bool { return len(s.declaring(swiftGroup(name), name)) > 0 }

// The compound names that the standard library's own types have.
const swiftCommonMembers = " allCases allSatisfy compactMap debugDescription dropFirst dropLast endIndex errorDescription firstIndex flatMap forEach" +
	" hashValue hasPrefix hasSuffix isEmpty lastIndex localizedDescription makeIterator mapValues rawValue removeAll removeFirst removeLast" +
	" removeValue reserveCapacity startIndex withUnsafeBytes "

// isCompound reports whether a name is of several words, and not one of the standard library's.
func isCompound(name string) bool {
	return strings.ToLower(name[1:]) != name[1:] && !strings.Contains(swiftCommonMembers, " "+name+" ")
}
