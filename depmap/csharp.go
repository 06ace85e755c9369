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
		if !hasAt(text, i, `@"`) && !hasAt(text, i, `@$"`) {
			return 0, 0, 0
		}
		_, start = until(text, i, `"`) // a verbatim string, in which only a doubled quote is special
		for end, next = until(text, start, `"`); hasAt(text, next, `"`); {
			end, next = until(text, next+1, `"`)
		}
		return start, end, next
	}
	return language{name: "C#", extensions: ".cs", syntax: s, scan: scanCSharp, resolve: resolveCSharp, byDeclaration: true}
}

var (
	csharpUsing       = plain.Pattern(`(?m)^\s*(global\s+)?using\s+(static\s+|\w+\s*=\s*)?(?:global::)?([\w.]+)\s*[;<]`)
	csharpDeclaration = plain.Pattern(`\bnamespace\s+([\w.]+)\s*([;{])|(partial\s+)?\b(?:record\s+(?:class|struct)|class|interface|struct|enum|record|delegate\s+[\w.\[\]?]+(?:<[^(]*?>)?)\s+([A-Z]\w*)`)
)

// A global using is declared in this group, as this mark and the namespace.
const globalUsing = "global:"

func csharpGroup(namespace string) string { return "cs:" + namespace }

func scanCSharp(s source) (f facts) {
	var directives [][]int
	for _, m := range s.find(csharpUsing()) {
		r := ref{Spec: m.group(3)}
		if m.group(2) != "" {
			r.Kind = "type"
		} else if m.group(1) != "" {
			f.declare(globalUsing, globalUsing+r.Spec)
		}
		f.Imports, directives = append(f.Imports, r), append(directives, m.at)
	}
	depth := s.depths()
	open := []string{""} // the namespace at each depth of braces
	var nested []string
	for _, m := range s.find(csharpDeclaration()) {
		at := depth(m.at[0])
		open = open[:max(1, min(len(open), at+1))]
		namespace := open[len(open)-1]
		switch inner := strings.TrimPrefix(namespace+"."+m.group(1), "."); {
		case m.group(2) == ";":
			open[len(open)-1], f.Scopes, directives = inner, append(f.Scopes, inner), append(directives, m.at)
		case m.group(2) == "{":
			open, f.Scopes, directives = append(open, inner), append(f.Scopes, inner), append(directives, m.at)
		case at == len(open)-1:
			f.declare(csharpGroup(namespace), m.group(4))
			f.Traits.Partial = f.Traits.Partial || m.group(3) != ""
		default:
			nested = append(nested, m.group(4))
		}
	}
	var names []string
	s.words(".", func(word string, at int) {
		first, _, _ := strings.Cut(word, ".")
		// A name before => , = or { get is a member's, which is often also a type's.
		after := strings.TrimLeft(string(s.code[at+len(word):min(len(s.code), at+len(word)+8)]), " ")
		isMember := strings.HasPrefix(after, "=") || strings.HasPrefix(after, "{ get")
		if isCapital(word) && !isMember && !slices.Contains(nested, first) && !slices.ContainsFunc(directives, func(d []int) bool { return d[0] <= at && at < d[1] }) {
			if names = append(names, word); at > 0 && s.code[at-1] == '[' {
				names = append(names, word+"Attribute")
			}
		}
	})
	f.Names = nameSet(names)
	return f
}

func resolveCSharp(r *resolver, f facts) {
	var enclosing, groups []string
	for _, namespace := range f.Scopes {
		for _, outer := range above(strings.ReplaceAll(namespace, ".", "/")) {
			if outer != "." {
				enclosing = append(enclosing, strings.ReplaceAll(outer, "/", "."))
			}
		}
	}
	for _, namespace := range append(enclosing, "") {
		groups = append(groups, csharpGroup(namespace))
	}
	for _, imp := range f.Imports {
		if len(r.group(csharpGroup(imp.Spec))) > 0 {
			groups = append(groups, csharpGroup(imp.Spec))
		} else {
			r.imports(imp.Spec, func() bool { return imp.Kind != "" && r.linkQualified(imp.Spec, csharpGroup) })
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.group(globalUsing))) {
		// It holds in its own project, which is taken to be the directory that it is in.
		if slices.ContainsFunc(r.declaring(globalUsing, name), func(d declaration) bool { return r.nearness(d.path) == strings.Count(d.path, "/") }) {
			groups = append(groups, csharpGroup(strings.TrimPrefix(name, globalUsing)))
		}
	}
	for name := range strings.FieldsSeq(f.Names) {
		first, _, dotted := strings.Cut(name, ".")
		r.try(func() bool {
			return r.linkName(first, first, groups...) || dotted && (r.linkQualified(name, csharpGroup) ||
				slices.ContainsFunc(enclosing, func(outer string) bool { return r.linkQualified(outer+"."+name, csharpGroup) }))
		})
	}
}
