package depmap

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

func python() language {
	return language{name: "Python", extensions: ".py .pyi", scan: scanPython, resolve: resolvePython,
		syntax: syntax{lineComments: []string{"#"}, quotes: []string{`"""`, `'''`, `"`, `'`}}}
}

var pythonImport = plain.Pattern(`(?m)(?:^|[;:])[ \t]*(?:from\b((?:[\pL\w. \t]|\\\r?\n)+?))?\bimport\b[ \t]*(?:\(([^)]*)\)|((?:[^\n;\\]|\\\r?\n)+))`)

func scanPython(s source) (f facts) {
	for _, m := range s.find(pythonImport()) {
		names := firstWords(strings.ReplaceAll(m.group(2)+m.group(3), `\`, " "))
		if module := strings.Join(strings.Fields(strings.ReplaceAll(m.group(1), `\`, " ")), ""); module != "" {
			f.Imports = append(f.Imports, ref{Spec: module, Symbols: names})
			continue
		}
		for _, module := range names {
			f.Imports = append(f.Imports, ref{Spec: module})
		}
	}
	return f
}

func resolvePython(r *resolver, f facts) {
	moduleAt := func(base string) string {
		if base == "." {
			return r.first("__init__.py")
		}
		return r.first(base+"/__init__.py", base+".py", base+"/__init__.pyi", base+".pyi")
	}
	for _, imp := range f.Imports {
		r.imports(imp.Spec, func() bool {
			return slices.ContainsFunc(r.pythonBases(imp.Spec), func(base string) bool {
				// Each name is a module of the package if there is one, and otherwise something that it defines.
				linked := len(imp.Symbols) == 0 && r.link(moduleAt(base))
				for _, name := range imp.Symbols {
					if r.link(moduleAt(path.Join(base, name))) || r.link(moduleAt(base), name) {
						linked = true
					}
				}
				return linked
			})
		})
	}
}

// pythonBases returns the paths, without an extension, at which a module may be.
func (r *resolver) pythonBases(module string) (bases []string) {
	name := strings.TrimLeft(module, ".")
	rest := strings.ReplaceAll(name, ".", "/")
	if dots := len(module) - len(name); dots > 0 {
		return []string{path.Join(r.dir, strings.Repeat("../", dots-1), rest)}
	}
	// A directory can be on Python's path unless it is in a package.
	isRoot := func(dir string) bool {
		return !slices.ContainsFunc(above(dir)[:min(2, len(above(dir)))], func(d string) bool { return d != "." && r.first(d+"/__init__.py") != "" })
	}
	for _, dir := range above(r.dir) {
		if isRoot(dir) && (dir != "." || r.first("__init__.py") == "") {
			bases = append(bases, path.Join(dir, rest), path.Join(dir, "src", rest))
		}
	}
	top, inside, _ := strings.Cut(rest, "/")
	if r.first("__init__.py") != "" && top == filepath.Base(r.repo.Root()) { // the repository is itself the package
		bases = append(bases, path.Clean(inside))
	}
	// Another project of a monorepo. A fixture must not pass for the library that it imitates.
	for _, init := range r.ending(top + "/__init__.py") {
		if root := path.Dir(path.Dir(init)); isRoot(root) && !strings.Contains(root, "test") {
			bases = append(bases, path.Join(root, rest))
		}
	}
	return bases
}
