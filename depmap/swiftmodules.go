package depmap

import (
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

var swiftTargetSetting = plain.Pattern(`[()]|\b(name|path)\s*:\s*"(~+)"`)

// swiftTargets returns, by its directory, the name of each target whose path a Package.swift gives.
func (r *resolver) swiftTargets(manifest string) map[string]string {
	if targets, known := r.swiftPackages[manifest]; known {
		return targets
	}
	targets := map[string]string{}
	names := []string{""} // of the call at each depth of parentheses
	for _, m := range newSource(manifest, r.manifestText(manifest), swiftSyntax()).find(swiftTargetSetting()) {
		switch last := len(names) - 1; {
		case m.group(1) == "name":
			names[last] = m.literal(2)
		case m.group(1) == "path" && names[last] != "":
			targets[path.Join(path.Dir(manifest), m.literal(2))] = names[last]
		case m.group(0) == "(":
			names = append(names, "")
		case m.group(0) == ")":
			names = names[:max(1, last)]
		}
	}
	r.swiftPackages[manifest] = targets
	return targets
}

// swiftModuleOf returns the target of a Swift package that a file is in. For any other, such as an Xcode project's, it returns "".
func (r *resolver) swiftModuleOf(file string) string {
	dirs := above(path.Dir(file))
	for i, top := range dirs {
		manifest := path.Join(top, "Package.swift")
		if ghost, known := r.filesNamed("Package.swift")[manifest]; !known || ghost {
			continue
		}
		name := ""
		if i >= 2 && slices.Contains([]string{"Sources", "Source", "src", "srcs", "Tests", "Plugins"}, path.Base(dirs[i-1])) {
			name = path.Base(dirs[i-2])
		}
		targets := r.swiftTargets(manifest)
		if at := slices.IndexFunc(dirs, func(dir string) bool { return targets[dir] != "" }); at >= 0 && at <= i {
			name = targets[dirs[at]]
		}
		return strings.NewReplacer("-", "_", " ", "_").Replace(name)
	}
	return ""
}

// A swiftScope has the modules whose names a file can use.
type swiftScope struct {
	*resolver
	own      string
	imported map[string]bool
}

// swiftScope also notes the imports that are external.
func (r *resolver) swiftScope(imports []ref) swiftScope {
	s := swiftScope{r, r.swiftModuleOf(r.file), map[string]bool{}}
	for _, imp := range imports {
		if s.imported[imp.Spec] = true; !r.isSwiftModule(imp.Spec) {
			r.external = append(r.external, imp.Spec)
		}
	}
	for before := -1; before < len(s.imported); {
		before = len(s.imported)
		for module := range r.group(swiftExported) {
			if slices.ContainsFunc(r.declaring(swiftExported, module), func(d declaration) bool { return s.sees(d.path) }) {
				s.imported[module] = true
			}
		}
	}
	return s
}

// isSwiftModule reports whether a directory or a target here has a module's name.
func (r *resolver) isSwiftModule(name string) bool {
	if r.swiftModules == nil {
		r.swiftModules = map[string]bool{}
		for _, file := range r.filesLike("*.swift") {
			r.swiftModules[r.swiftModuleOf(file)] = true
			if r.swiftModuleOf(file) == "" {
				top, _, _ := strings.Cut(file, "/")
				r.swiftModules[top] = true
			}
		}
	}
	return r.swiftModules[name]
}

// sees reports whether a file is in the current one's module, or in one that it imports.
func (s swiftScope) sees(file string) bool {
	module := s.swiftModuleOf(file)
	return module == s.own || s.imported[module]
}

// link links to the nearest of the declarations that are in sight. The file's own module hides the others.
func (s swiftScope) link(found []declaration, symbol string) bool {
	modules := map[bool][]declaration{}
	for _, d := range s.withoutTests(found) {
		if s.sees(d.path) {
			isOwn := s.swiftModuleOf(d.path) == s.own
			modules[isOwn] = append(modules[isOwn], d)
		}
	}
	return s.linkNearest(modules[true], symbol) || s.linkNearest(modules[false], symbol)
}
