package depmap

import (
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

func cFamily() []language {
	c := language{name: "C", extensions: ".c .h", syntax: cLike(`"`, `'`), scan: scanC, resolve: resolveC,
		unseen: "definitions that macros make, operators, or calls through a base class"}
	c.syntax.special = func(text []byte, i int) (start, end, next int) {
		if !hasAt(text, i, `R"`) {
			return 0, 0, 0
		}
		open, start := until(text, i, "(") // a raw string of C++
		end, next = until(text, start, ")"+string(text[i+2:open])+`"`)
		return start, end, next
	}
	cpp := c
	cpp.name, cpp.extensions = "C++", ".cc .cpp .cxx .hh .hpp .hxx .inl .ipp .tcc"
	return []language{c, cpp}
}

var cInclude = plain.Pattern(`(?m)^[ \t]*#[ \t]*(?:include|import)[ \t]*(?:"(~+)"|<([^>\n]+)>)`)

func scanC(s source) (f facts) {
	for _, m := range s.find(cInclude()) {
		if m.group(1) != "" {
			f.Imports = append(f.Imports, ref{Spec: m.literal(1)})
		} else {
			f.Imports = append(f.Imports, ref{Spec: m.literal(2), Kind: "system"})
		}
	}
	scanCDefinitions(s, &f)
	return f
}

// resolveC does not know the compiler's include path, so it takes the nearest file that fits.
func resolveC(r *resolver, f facts) {
	for _, imp := range f.Imports {
		r.imports(imp.Spec, func() bool {
			if imp.Kind == "" && r.link(r.first(path.Join(r.dir, imp.Spec))) {
				return true
			}
			name := path.Clean(imp.Spec)
			return slices.ContainsFunc(r.ending(name), func(file string) bool {
				// <string.h> is the system's, unless the project has one where the compiler would look.
				root := path.Base(strings.TrimSuffix(file, name))
				onPath := root == "." || root == "include" || root == "inc" || root == "src"
				return (imp.Kind == "" || onPath || strings.Contains(name, "/") && !strings.HasPrefix(name, "sys/")) && r.link(file)
			})
		})
	}
	r.linkCDefinitions(f)
}
