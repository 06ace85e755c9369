package depmap

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"math/bits"
	"path"
	"slices"
	"strconv"
	"strings"
)

func golang() language {
	return language{name: "Go", extensions: ".go", scan: scanGo, resolve: resolveGo, byDeclaration: true}
}

// member starts the name of a method or a field, in declarations and in uses.
const member = "."

func goGroup(dir string) string { return "go:" + dir }

func scanGo(s source) (f facts) {
	// With an error the parser still returns what it understood.
	file, err := parser.ParseFile(token.NewFileSet(), s.path, s.text, 0)
	if err != nil {
		f.Problem = "with Go syntax errors, parsed as far as possible"
	}
	if file == nil || file.Name == nil || file.Name.Name == "" {
		return f
	}
	f.Traits = traits{Package: file.Name.Name, Platforms: platformsOf(s.path, s.text[:max(0, int(file.Package)-1)])}
	group := goGroup(path.Dir(s.path))
	f.declare(group, packageMark(path.Dir(s.path)))
	for _, decl := range file.Decls {
		declareGo(&f, group, decl)
	}
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // "" if it is malformed
		r := ref{Spec: importPath}
		if spec.Name != nil {
			r.Kind = spec.Name.Name
		}
		f.Imports = append(f.Imports, r)
	}
	f.Names = nameSet(usedInGo(file))
	return f
}

// packageMark is declared by every file of the package in dir.
func packageMark(dir string) string {
	if dir == "." || strings.Contains(dir, " ") {
		return wildcard
	}
	return wildcard + path.Base(dir)
}

func declareGo(f *facts, group string, decl ast.Decl) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv != nil {
			f.declare(group, member+decl.Name.Name)
		} else {
			f.declare(group, decl.Name.Name)
		}
	case *ast.GenDecl:
		ast.Inspect(decl, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.TypeSpec:
				f.declare(group, node.Name.Name)
			case *ast.ValueSpec:
				for _, name := range node.Names {
					f.declare(group, name.Name)
				}
			case *ast.Field:
				for _, name := range node.Names {
					f.declare(group, member+name.Name)
				}
			case *ast.FuncType, *ast.FuncLit:
				return false
			}
			return true
		})
	}
}

// usedInGo returns the names that the file uses and does not declare: Name,
// x.Name where x may be a package, and .Name for any other selector.
//
//nolint:staticcheck // the parser's own resolution is deprecated for being syntactic, which is the point here
func usedInGo(file *ast.File) (names []string) {
	seen := map[string]bool{}
	for _, ident := range file.Unresolved {
		seen[ident.Name] = true
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			if x, ok := node.X.(*ast.Ident); ok && x.Obj == nil {
				seen[x.Name+"."+node.Sel.Name] = true
			} else {
				seen[member+node.Sel.Name] = true
			}
		case *ast.CompositeLit: // the parser cannot tell a constant key from a field's name, but these have no fields
			_, isMap := node.Type.(*ast.MapType)
			_, isArray := node.Type.(*ast.ArrayType)
			for _, element := range node.Elts {
				if pair, ok := element.(*ast.KeyValueExpr); ok && (isMap || isArray) {
					if key, ok := pair.Key.(*ast.Ident); ok && key.Obj == nil {
						seen[key.Name] = true
					}
				}
			}
		}
		return true
	})
	delete(seen, "_")
	return slices.Collect(maps.Keys(seen))
}

// A goFile resolves one file's names.
type goFile struct {
	*resolver
	traits traits
}

// visible returns the declarations of a name in the package in dir that this file can be built with.
func (g goFile) visible(dir, name string, imported bool) []declaration {
	return slices.DeleteFunc(g.declaring(goGroup(dir), name), func(d declaration) bool {
		if strings.HasSuffix(d.path, "_test.go") && (!strings.HasSuffix(g.file, "_test.go") || dir != g.dir()) {
			return true
		}
		if imported {
			ignored := g.traits.Platforms == 0 // a generator, which may run anywhere
			return d.traits.Package == "main" && dir != g.dir() || strings.HasSuffix(d.traits.Package, "_test") ||
				d.traits.Platforms == 0 || !ignored && d.traits.Platforms&g.traits.Platforms == 0
		}
		return d.traits.Package != g.traits.Package || d.traits.Platforms&g.traits.Platforms == 0
	})
}

func (g goFile) use(dir, name string, imported bool) bool {
	return g.try(func() bool {
		found := g.visible(dir, name, imported)
		if g.ghosts && types.Universe.Lookup(name) != nil {
			return false
		}
		for _, d := range found {
			g.link(d.path, name)
		}
		return len(found) > 0
	})
}

func resolveGo(r *resolver, f facts) {
	g := goFile{r, f.Traits}
	packages := map[string]string{} // the directory behind each name; "" for a package outside
	var dotted, imported []string
	for _, imp := range f.Imports {
		dir, name := r.goPackageDir(imp.Spec), imp.Kind
		files := g.visible(dir, packageMark(dir), true)
		if dir == "" || len(files) == 0 && !r.try(func() bool { files = g.visible(dir, packageMark(dir), true); return len(files) > 0 }) {
			if imp.Spec != "C" {
				r.external = append(r.external, imp.Spec)
			}
			packages[cmp.Or(name, path.Base(imp.Spec))] = ""
			continue
		}
		if name == "." {
			dotted = append(dotted, dir)
		}
		packages[cmp.Or(name, files[0].traits.Package)], imported = dir, append(imported, dir)
	}
	var members []string
	for name := range strings.FieldsSeq(f.Names) {
		x, selected, isSelector := strings.Cut(name, ".")
		dir, isPackage := packages[x]
		switch {
		case isSelector && !isPackage:
			members = append(members, selected)
		case isSelector && dir != "":
			g.use(dir, selected, true)
		case !isPackage && !g.use(r.dir(), name, false):
			_ = slices.ContainsFunc(dotted, func(dir string) bool { return isCapital(name) && g.use(dir, name, true) })
		}
	}
	for _, dir := range imported {
		g.linkPackage(dir)
	}
	for _, name := range members {
		g.guessMember(name, imported)
	}
}

// linkPackage makes sure of an edge to an imported package of which no name is used.
func (g goFile) linkPackage(dir string) {
	for key := range g.found {
		if path.Dir(key.to) == dir {
			return
		}
	}
	files := g.visible(dir, "init", true)
	if all := g.visible(dir, packageMark(dir), true); len(files) == 0 && len(all) > 0 {
		// The file that builds on the most platforms stands for the package.
		files = []declaration{slices.MaxFunc(all, func(a, b declaration) int {
			return bits.OnesCount64(a.traits.Platforms) - bits.OnesCount64(b.traits.Platforms)
		})}
	}
	for _, d := range files {
		g.link(d.path)
	}
}

// guessMember links a method or a field without knowing its type, if only one
// file in sight declares that name. An exported one may belong to a package
// that is out of sight, so it must also be too long to be a common word.
func (g goFile) guessMember(name string, imported []string) {
	found := g.visible(g.dir(), member+name, false)
	if isCapital(name) {
		if strings.ToLower(name[1:]) == name[1:] {
			return
		}
		for _, dir := range imported {
			found = append(found, g.visible(dir, member+name, true)...)
		}
	}
	var platforms uint64
	for _, d := range found {
		if platforms&d.traits.Platforms != 0 { // not just one declaration for each platform
			return
		}
		platforms |= d.traits.Platforms
	}
	for _, d := range found {
		g.link(d.path, name)
	}
}
