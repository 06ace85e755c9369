package depmap

import (
	"cmp"
	"go/types"
	"math/bits"
	"path"
	"slices"
	"strings"
)

// A goFile resolves one file's names.
type goFile struct {
	*resolver
	traits traits
}

// visible returns the declarations of a name in the package in dir that this file can be built with.
func (g goFile) visible(dir, name string, imported bool) []declaration {
	return slices.DeleteFunc(g.declaring(goGroup(dir), name), g.hides(dir, imported))
}

// packageName returns the name of the package in dir, or "" if this file can be built with none of it.
func (g goFile) packageName(dir string) string {
	hidden := g.hides(dir, true)
	for _, d := range g.group(goGroup(dir))[packageMark(dir)] {
		if d.ghost == g.ghosts && !hidden(d) {
			return d.traits.Package
		}
	}
	return ""
}

func (g goFile) hides(dir string, imported bool) func(declaration) bool {
	return func(d declaration) bool {
		if strings.HasSuffix(d.path, "_test.go") && (!strings.HasSuffix(g.file, "_test.go") || dir != g.dir) {
			return true
		}
		if imported {
			ignored := g.traits.Platforms == 0 // a generator, which may run anywhere
			return d.traits.Package == "main" && dir != g.dir || strings.HasSuffix(d.traits.Package, "_test") ||
				d.traits.Platforms == 0 || !ignored && d.traits.Platforms&g.traits.Platforms == 0
		}
		return d.traits.Package != g.traits.Package || d.traits.Platforms&g.traits.Platforms == 0
	}
}

func (g goFile) use(dir, name string, imported bool) bool {
	return g.try(func() bool {
		found := g.visible(dir, name, imported)
		if g.ghosts && types.Universe.Lookup(name) != nil {
			return false
		}
		for _, d := range found {
			g.link(d.path, name[strings.Index(name, method)+1:])
		}
		return len(found) > 0
	})
}

func resolveGo(r *resolver, f facts) {
	g, module := goFile{r, f.Traits}, r.nearest("go.mod")
	packages := map[string]string{} // the directory behind each name; "" for a package outside
	var dotted, imported []string
	for _, imp := range f.Imports {
		dir, name := r.goPackageDir(module, imp.Spec), imp.Kind
		declared := ""
		if dir == "" || !r.try(func() bool { declared = g.packageName(dir); return declared != "" }) {
			if imp.Spec != "C" {
				r.external = append(r.external, imp.Spec)
			}
			packages[cmp.Or(name, path.Base(imp.Spec))] = ""
			continue
		}
		if name == "." {
			dotted = append(dotted, dir)
		}
		packages[cmp.Or(name, declared)], imported = dir, append(imported, dir)
	}
	var members []string
	for name := range strings.FieldsSeq(f.Names) {
		x, selected, isSelector := strings.Cut(name, ".")
		dir, isPackage := packages[x]
		_, selector, isTyped := strings.Cut(name, method)
		switch {
		case isTyped && isSelector && isPackage && dir == "": // of a type from outside
		case isTyped && isSelector && isPackage && g.use(dir, selected, true), isTyped && !isSelector && g.use(r.dir, name, false):
		case isTyped: // a field, or a method of something that the type embeds
			members = append(members, selector)
		case isSelector && !isPackage:
			members = append(members, selected)
		case isSelector && dir != "":
			g.use(dir, selected, true)
		case !isPackage && !g.use(r.dir, name, false):
			_ = slices.ContainsFunc(dotted, func(dir string) bool { return isCapital(name) && g.use(dir, name, true) })
		}
	}
	for _, dir := range imported {
		g.linkPackage(dir)
	}
	slices.Sort(members)
	var groups []map[string][]declaration
	for _, dir := range imported {
		groups = append(groups, r.group(goGroup(dir)))
	}
	for _, name := range slices.Compact(members) {
		g.guessMember(name, imported, groups)
	}
}

// linkPackage makes sure of an edge to an imported package of which no name is used.
func (g goFile) linkPackage(dir string) {
	for key := range g.found {
		if (dir == "." || strings.HasPrefix(key.to, dir)) && path.Dir(key.to) == dir {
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

// commonMembers are so widespread in the standard library that they say nothing of a type.
const commonMembers = " Add Args At Body Bytes Cap Close Context Copy Data Delete Dir Do Done Elem End Equal Err Error Field Flush Format Get Header Index IsDir IsValid " +
	"Key Kind Len Line Load Lock Log Lookup Mode Name Next Open Parse Path Pos Read Remove Reset Run Scan Seek Set Size Start Stat Stop Store " +
	"String Sum Sync Text Time Type Underlying Unlock Value Wait Write WriteByte WriteString "

// guessMember links a method or a field without knowing its type, if only one
// file in sight declares that name. An exported one may belong to a package
// that is out of sight, so it must not be a common one.
func (g goFile) guessMember(name string, imported []string, groups []map[string][]declaration) {
	key := member + name
	found := g.visible(g.dir, key, false)
	if isCapital(name) {
		if strings.Contains(commonMembers, " "+name+" ") {
			return
		}
		for i, dir := range imported {
			if groups[i][key] != nil {
				found = append(found, g.visible(dir, key, true)...)
			}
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
