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

var pythonProjectFiles = []string{"pyproject.toml", "setup.py", "setup.cfg"}

var pythonDefinition = plain.Pattern(`(?m)\b(?:def|class|as)[ \t]+(\w+)|^[ \t]*(\w+)[ \t]*[:=]`)

var pythonImport = plain.Pattern(`(?m)(?:^|[;:])[ \t]*(?:from\b((?:[\pL\w. \t]|\\\r?\n)+?))?\bimport\b[ \t]*(?:\(([^)]*)\)|((?:[^\n;\\]|\\\r?\n)+))`)

func scanPython(s source) (f facts) {
	if s.hasAny("import_module(", "__import__(", "import_string(", "spec_from_file_location(", "INSTALLED_APPS") { // the last is Django's
		f.mark(computesImport)
	}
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
	if strings.HasPrefix(path.Base(s.path), "__init__.") {
		for _, m := range s.find(pythonDefinition()) {
			f.declare(ownGroup(s.path), m.group(1)+m.group(2))
		}
		for _, imp := range f.Imports {
			for _, name := range imp.Symbols {
				if imp.Spec != "." && name != "*" {
					f.declare(ownGroup(s.path), name)
				}
			}
		}
	}
	return f
}

// pythonFiles returns the files in which the module at a path may be.
func pythonFiles(base string) []string {
	if base == "." {
		return []string{"__init__.py"}
	}
	return []string{base + "/__init__.py", base + ".py", base + "/__init__.pyi", base + ".pyi"}
}

func resolvePython(r *resolver, f facts) {
	for _, imp := range f.Imports {
		linkAt := func(base string) bool {
			module := r.first(pythonFiles(base)...)
			linked := len(imp.Symbols) == 0 && r.link(module)
			// Each name is a module of the package if there is one, and otherwise something that it defines.
			for _, name := range imp.Symbols {
				if files := pythonFiles(path.Join(base, name)); r.link(r.first(files...)) {
					linked = true
				} else {
					r.linkLostModule(module, name, files)
					linked = r.link(module, name) || linked
				}
			}
			return linked
		}
		r.imports(imp.Spec, func() bool {
			return slices.ContainsFunc(r.pythonBases(imp.Spec), linkAt) || slices.ContainsFunc(r.pythonBasesElsewhere(imp), linkAt)
		})
	}
}

// isPythonRoot reports whether a directory can be on Python's path, which it cannot if it is in a package.
func (r *resolver) isPythonRoot(dir string) bool {
	return !slices.ContainsFunc([]string{dir, path.Dir(dir)}, func(d string) bool { return d != "." && r.first(d+"/__init__.py") != "" })
}

// pythonBases returns the paths, without an extension, at which a module may be.
func (r *resolver) pythonBases(module string) (bases []string) {
	name := strings.TrimLeft(module, ".")
	rest := strings.ReplaceAll(name, ".", "/")
	if dots := len(module) - len(name); dots > 0 {
		return []string{path.Join(r.dir, strings.Repeat("../", dots-1), rest)}
	}
	for _, dir := range above(r.dir) {
		if r.isPythonRoot(dir) && (dir != "." || r.first("__init__.py") == "") {
			bases = append(bases, path.Join(dir, rest), path.Join(dir, "src", rest))
		}
	}
	top, inside, _ := strings.Cut(rest, "/")
	if r.first("__init__.py") != "" && top == filepath.Base(r.repo.Root()) { // the repository is itself the package
		bases = append(bases, path.Clean(inside))
	}
	return bases
}

// pythonBasesElsewhere is pythonBases in the other projects of a monorepo.
func (r *resolver) pythonBasesElsewhere(imp ref) (bases []string) {
	if strings.HasPrefix(imp.Spec, ".") {
		return nil
	}
	rest := strings.ReplaceAll(imp.Spec, ".", "/")
	add := func(suffix string, fits func(root string) bool) {
		for _, file := range r.ending(suffix) {
			// A fixture must not pass for the library that it imitates.
			if root := path.Clean(strings.TrimSuffix(file, suffix)); r.isPythonRoot(root) && !plain.IsTestPath(root) && fits(root) {
				bases = append(bases, path.Join(root, rest))
			}
		}
	}
	top, _, dotted := strings.Cut(rest, "/")
	add(top+"/__init__.py", func(string) bool { return true })
	// Any directory looks like a namespace package, so one counts only at the top of a project.
	isProject := func(root string) bool {
		return path.Base(root) == "src" || slices.ContainsFunc(pythonProjectFiles, func(name string) bool { return r.first(root+"/"+name) != "" })
	}
	var modules []string
	if dotted {
		modules = append(modules, rest)
	}
	for _, name := range imp.Symbols {
		modules = append(modules, rest+"/"+name)
	}
	for _, module := range modules {
		add(module+"/__init__.py", isProject)
		add(module+".py", isProject)
	}
	return bases
}
