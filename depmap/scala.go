package depmap

import (
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

// Scala shares its packages with Java and Kotlin.
func scala() language {
	s := cLike(`"`)
	s.nested, s.compound, s.special = true, scalaString, character
	return language{name: "Scala", extensions: ".scala .sc", syntax: s, scan: scanScala, resolve: resolveScala, byDeclaration: true,
		unseen: "implicits and givens, or types that are never named"}
}

// scalaString masks a string, which has holes only after an interpolator such as s.
func scalaString(m *masker, i int) (next int) {
	if m.text[i] != '"' {
		return 0
	}
	t := template{close: `"`, oneLine: true}
	if hasAt(m.text, i, `"""`) {
		t = template{close: `"""`, raw: true}
	}
	if i > 0 && isWord(m.text[i-1]) {
		t.hole, t.names = "${", true
	}
	for next = m.template(i+len(t.close), t); t.raw && hasAt(m.text, next, `"`); {
		next++
	}
	return next
}

var scalaItem = plain.Pattern(`(?m)\bpackage\s+(object\s+)?([\w.` + "`" + `]+)[ \t]*(?:extends[^{:]{1,300})?([{:])?` +
	`|\b(?:import|export)\s+((?:[\w.*` + "`" + `]|\{[^{}]*\}|,\s*|[ \t]+as[ \t]+)+)` +
	`|\b(?:class|trait|object|enum|type|def|va[lr]|given)\s+([A-Za-z_]\w*)` +
	`|^[ \t]*case\s+([A-Z]\w*(?:,\s*[A-Z]\w*)*)(?:\([^)\n]*\))?[ \t]*(?:extends\b.*)?$`)

// Each name is looked for in each package that a file opens.
const maxScalaPackages = 100

// A scalaPackage is a package clause that is open.
type scalaPackage struct {
	name   string
	depth  int // of the braces around its members
	indent int // of its first member, or -1
}

func scanScala(s source) (f facts) {
	open := []scalaPackage{{indent: -1}}
	depth, indent := s.depths(), s.indents()
	inner := map[string]bool{} // members and locals hide a package's names
	var headers []match
	for _, m := range s.find(scalaItem()) {
		level := depth(m.at[0])
		for len(open) > 1 && open[len(open)-1].depth > level {
			open = open[:len(open)-1]
		}
		pkg := &open[len(open)-1]
		switch name := m.group(5); {
		case m.group(2) != "" && len(f.Scopes) >= maxScalaPackages:
		case m.group(2) != "":
			name = clipName(strings.TrimPrefix(pkg.name+"."+strings.ReplaceAll(m.group(2), "`", ""), "."))
			open = append(open, scalaPackage{name, level + strings.Count(m.group(3), "{"), -1})
			if f.Scopes = append(f.Scopes, name); m.group(1) == "" {
				headers = append(headers, m)
			}
		case m.group(4) != "":
			f.Imports, headers = append(f.Imports, scalaImports(m.group(4))...), append(headers, m)
		case m.group(6) != "": // the cases of an enum, and not those of a match, which have an arrow
			for _, name := range firstWords(m.group(6)) {
				inner[name] = true
			}
		case strings.HasPrefix(m.group(0), "given") && isCapital(name): // it has no name, and this is its type
		case level == pkg.depth && pkg.holds(indent(m.at[0])) && !isParameter(s.code, m.at[0]):
			f.declare(jvmGroup(pkg.name), name)
		default:
			inner[name] = true
		}
	}
	for _, m := range headers {
		m.blank()
	}
	f.Names = nameSet(usedInScala(s, inner))
	return f
}

// holds reports whether a declaration is the package's own, since Scala 3 may nest by indentation alone.
func (p *scalaPackage) holds(indent int) bool {
	if p.indent < 0 {
		p.indent = indent
	}
	return indent <= p.indent
}

// isParameter reports whether what starts at an offset is inside parentheses that opened shortly before.
func isParameter(code []byte, at int) bool {
	const longestList = 300
	for i, closed := at-1, 0; i >= max(0, at-longestList) && code[i] != '\n'; i-- {
		switch code[i] {
		case ')':
			closed++
		case '(':
			if closed--; closed < 0 {
				return true
			}
		}
	}
	return false
}

var scalaSelectors = strings.NewReplacer("`", "", "=>", " as ", "⇒", " as ")

// scalaImports gives each import the name that it binds as its symbol. A wildcard binds none, and its Spec is what it opens.
func scalaImports(clause string) (refs []ref) {
	for _, item := range expandList(scalaSelectors.Replace(clause)) {
		name, all := item.path, false
		for _, wildcard := range []string{"._", ".*", ".given"} {
			if opened, found := strings.CutSuffix(item.path, wildcard); found {
				name, all = opened, true
			}
		}
		switch {
		case all:
			refs = append(refs, ref{Spec: name})
		case item.alias != "_": // which hides the name
			refs = append(refs, ref{Spec: name, Symbols: []string{item.boundAs(".")}})
		}
	}
	return refs
}

// usedInScala returns the names that may be a package's, each up to its first capital: the a.b.C of a.b.C.d.
func usedInScala(s source, inner map[string]bool) (names []string) {
	s.words(".", func(word string, at int) {
		parts, end := strings.Split(word, "."), at+len(word)
		if isBinding := hasAt(s.code, end, ":") || hasAt(s.code, end, " <-") || hasAt(s.code, end, " =>"); isBinding && !isCapital(word) {
			inner[word] = true
		}
		if parts[0] != "" && parts[0][0] > '9' {
			names = append(names, strings.Join(parts[:max(0, slices.IndexFunc(parts, isCapital))+1], "."))
		}
	})
	return slices.DeleteFunc(names, func(name string) bool {
		first, _, _ := strings.Cut(name, ".")
		return inner[first]
	})
}

// A scalaScope has the packages whose names a file can use bare.
type scalaScope struct {
	*resolver
	packages []string          // the one that wins first
	bound    map[string]string // each imported name's path
}

func resolveScala(r *resolver, f facts) {
	s := scalaScope{r, append([]string{""}, f.Scopes...), map[string]string{}}
	slices.Reverse(s.packages)
	for _, imp := range f.Imports {
		s.addImport(imp)
	}
	for name := range strings.FieldsSeq(f.Names) {
		if _, imported := s.bound[name]; !imported {
			r.try(func() bool { return s.linkPath(name) })
		}
	}
}

func (s *scalaScope) addImport(imp ref) {
	meanings := s.meanings(imp.Spec)
	isPackage := func(name string) bool { return len(s.group(jvmGroup(name))) > 0 }
	at := slices.IndexFunc(meanings, isPackage)
	linked := s.try(func() bool { return s.linkPath(imp.Spec) || at >= 0 })
	if first, _, dotted := strings.Cut(imp.Spec, "."); !linked && dotted && !isCapital(first) {
		s.external = append(s.external, imp.Spec)
	}
	switch {
	case len(imp.Symbols) > 0 && at >= 0:
		s.bound[imp.Symbols[0]] = meanings[at]
	case len(imp.Symbols) > 0:
		s.bound[imp.Symbols[0]] = imp.Spec
	case at >= 0 && !slices.Contains(s.packages, meanings[at]):
		s.packages = slices.Insert(s.packages, 0, meanings[at])
	}
}

// meanings returns the whole names that a path may stand for.
func (s *scalaScope) meanings(name string) (all []string) {
	first, rest, dotted := strings.Cut(name, ".")
	if first == "_root_" {
		return []string{rest}
	}
	if path, imported := s.bound[first]; imported && dotted {
		return []string{path + "." + rest}
	}
	for _, pkg := range s.packages {
		all = append(all, strings.TrimPrefix(pkg+"."+name, "."))
	}
	return all
}

func (s *scalaScope) linkPath(name string) bool {
	return slices.ContainsFunc(s.meanings(name), func(whole string) bool {
		if s.linkQualified(whole, jvmGroup) {
			return true
		}
		first, _, _ := strings.Cut(whole, ".")
		return whole == name && s.linkName(first, first, jvmGroup(""))
	})
}
