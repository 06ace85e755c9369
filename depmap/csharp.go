package depmap

import (
	"maps"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

func csharp() language {
	s := cLike(`"""`, `"`, `'`)
	s.special = func(text []byte, i int) (start, end, next int) {
		if !hasAt(text, i, `@"`) {
			return 0, 0, 0
		}
		_, start = until(text, i, `"`) // a verbatim string, in which only a doubled quote is special
		for end, next = until(text, start, `"`); hasAt(text, next, `"`); {
			end, next = until(text, next+1, `"`)
		}
		return start, end, next
	}
	s.compound = func(m *masker, i int) (next int) {
		if hasAt(m.text, i, `$@"`) || hasAt(m.text, i, `@$"`) {
			return m.template(i+3, template{close: `"`, hole: "{", doubled: true, raw: true})
		} else if hasAt(m.text, i, `$"`) && !hasAt(m.text, i, `$"""`) {
			return m.template(i+2, template{close: `"`, hole: "{", doubled: true, oneLine: true})
		}
		return 0
	}
	return language{name: "C#", extensions: ".cs", syntax: s, scan: scanCSharp, resolve: resolveCSharp, byDeclaration: true,
		unseen: "extension methods, reflection or injection"}
}

var csharpItem = plain.Pattern(`\bnamespace\s+([\w.]+)\s*([;{])|(partial\s+)?\b(?:record\s+(?:class|struct)|class|interface|struct|enum|record|delegate\s+[\w.\[\]?]+(?:<[^(]*?>)?)\s+([A-Z]\w*)` +
	`|\b(global\s+)?using\s+(static\s+|\w+\s*=\s*)?(global::)?([\w.]+)\s*[;<]`)

// A global using is declared in this group, as this mark and the namespace.
const globalUsing = "global:"

func csharpGroup(namespace string) string { return "cs:" + namespace }

// scanCSharp gives each using the namespace that it is inside as its symbol, since its name may be relative to that.
func scanCSharp(s source) (f facts) {
	var directives []match
	depth := s.depths()
	open := []string{""} // the namespace at each depth of braces
	nested := map[string]bool{}
	for _, m := range s.find(csharpItem()) {
		at := depth(m.at[0])
		open = open[:max(1, min(len(open), at+1))]
		namespace := open[len(open)-1]
		switch inner := strings.TrimPrefix(namespace+"."+m.group(1), "."); {
		case m.group(2) == ";":
			open[len(open)-1], f.Scopes, directives = inner, append(f.Scopes, inner), append(directives, m)
		case m.group(2) == "{":
			open, f.Scopes, directives = append(open, inner), append(f.Scopes, inner), append(directives, m)
		case m.group(8) != "" && at == len(open)-1:
			using := ref{Spec: m.group(8)}
			if m.group(7) == "" && namespace != "" {
				using.Symbols = []string{namespace}
			}
			if m.group(6) != "" {
				using.Kind = "type"
			} else if m.group(5) != "" {
				f.declare(globalUsing, globalUsing+using.Spec)
			}
			f.Imports, directives = append(f.Imports, using), append(directives, m)
		case at == len(open)-1:
			f.declare(csharpGroup(namespace), m.group(4))
			f.Traits.Partial = f.Traits.Partial || m.group(3) != ""
		default:
			nested[m.group(4)] = true
		}
	}
	for _, m := range directives {
		m.blank()
	}
	var names []string
	s.words(".", func(word string, at int) {
		first, _, _ := strings.Cut(word, ".")
		// A name before => , = or { get is a member's, which is often also a type's.
		after := strings.TrimLeft(string(s.code[at+len(word):min(len(s.code), at+len(word)+8)]), " ")
		isMember := strings.HasPrefix(after, "=") || strings.HasPrefix(after, "{ get")
		if isCapital(word) && !isMember && !nested[first] {
			if names = append(names, word); at > 0 && s.code[at-1] == '[' {
				names = append(names, word+"Attribute")
			}
		}
	})
	f.Names = nameSet(names)
	return f
}

// outwards returns each of some namespaces and those around it, without the global one.
func outwards(namespaces []string) (all []string) {
	for _, namespace := range namespaces {
		for cut := len(namespace); cut > 0; cut = strings.LastIndexByte(namespace[:cut], '.') {
			all = append(all, namespace[:cut])
		}
	}
	return all
}

// globalUsings returns the namespaces that the current file's project opens in all of its files.
func (r *resolver) globalUsings() []string {
	project := r.projectOf(r.file)
	namespaces := slices.Clone(r.projects[project].usings)
	holds := func(d declaration) bool {
		// With no project file, the project is taken to be the directory of the using.
		return r.projectOf(d.path) == project && (project != "" || r.nearness(d.path) == strings.Count(d.path, "/"))
	}
	for _, name := range slices.Sorted(maps.Keys(r.group(globalUsing))) {
		if slices.ContainsFunc(r.declaring(globalUsing, name), holds) {
			namespaces = append(namespaces, strings.TrimPrefix(name, globalUsing))
		}
	}
	return namespaces
}

func resolveCSharp(r *resolver, f facts) {
	enclosing := outwards(f.Scopes)
	var groups []string
	for _, namespace := range append(enclosing, "") {
		groups = append(groups, csharpGroup(namespace))
	}
	for _, imp := range f.Imports {
		var meanings []string
		for _, outer := range outwards(imp.Symbols) {
			meanings = append(meanings, outer+"."+imp.Spec)
		}
		r.imports(imp.Spec, func() bool {
			return slices.ContainsFunc(append(meanings, imp.Spec), func(name string) bool {
				if len(r.group(csharpGroup(name))) > 0 {
					groups = append(groups, csharpGroup(name))
					return true
				}
				return imp.Kind != "" && r.linkQualified(name, csharpGroup)
			})
		})
	}
	for _, namespace := range r.globalUsings() {
		groups = append(groups, csharpGroup(namespace))
	}
	for name := range strings.FieldsSeq(f.Names) {
		first, _, dotted := strings.Cut(name, ".")
		r.try(func() bool {
			return r.linkName(first, first, groups...) || dotted && (r.linkQualified(name, csharpGroup) ||
				slices.ContainsFunc(enclosing, func(outer string) bool { return r.linkQualified(outer+"."+name, csharpGroup) }))
		})
	}
}
