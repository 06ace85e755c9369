package depmap

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// jsPackage resolves a name that starts with a package of this repository.
func (r *resolver) jsPackage(spec string) string {
	for _, name := range above(spec) {
		if manifest := r.jsManifestOf(name); manifest != "" {
			return r.jsEntry(manifest, "."+strings.TrimPrefix(spec, name))
		}
	}
	return ""
}

// jsManifestOf returns the package.json that a name means in the current
// directory. Any other that has the name is an example or a fixture.
func (r *resolver) jsManifestOf(name string) string {
	if r.js.packages == nil {
		r.js.packages = map[string][]string{}
		for _, file := range slices.Sorted(maps.Keys(r.filesNamed("package.json"))) {
			name := r.jsManifest(file).Name
			r.js.packages[name] = append(r.js.packages[name], file)
		}
	}
	named := slices.Clone(r.js.packages[name])
	slices.SortStableFunc(named, func(a, b string) int { return r.nearness(b) - r.nearness(a) })
	for _, dir := range above(r.dir) {
		version := ""
		if own := r.first(dir + "/package.json"); own != "" {
			m := r.jsManifest(own)
			if version = cmp.Or(m.Dependencies[name], m.DevDependencies[name]); m.Name == name {
				return own
			}
		}
		protocol, target, _ := strings.Cut(version, ":")
		if protocol == "file" || protocol == "link" || protocol == "portal" {
			return r.first(path.Join(dir, target, "package.json"))
		}
		for _, manifest := range named {
			if protocol == "workspace" || r.inWorkspace(dir, path.Dir(manifest)) {
				return manifest
			}
		}
	}
	return ""
}

// inWorkspace reports whether npm, Yarn, pnpm or Lerna at root counts dir among its packages.
func (r *resolver) inWorkspace(root, dir string) (in bool) {
	patterns, known := r.js.workspaces[root]
	if !known {
		var pnpm struct{ Packages []string }
		_ = yaml.Unmarshal(r.manifestText(path.Join(root, "pnpm-workspace.yaml")), &pnpm) // one that is malformed lists nothing
		patterns = slices.Concat(leaves(r.jsManifest(path.Join(root, "package.json")).Workspaces), pnpm.Packages,
			leaves(r.jsManifest(path.Join(root, "lerna.json")).Packages))
		r.js.workspaces[root] = patterns
	}
	for _, pattern := range patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		if rest, below := strings.CutPrefix(dir, root+"/"); (below || root == ".") && globMatches(strings.Split(path.Clean(pattern), "/"), strings.Split(rest, "/")) {
			if in = true; excludes {
				return false
			}
		}
	}
	return in
}

// globMatches is path.Match on segments, of which ** stands for any number.
func globMatches(pattern, segments []string) bool {
	if len(pattern) == 0 {
		return len(segments) == 0
	}
	if pattern[0] == "**" {
		return globMatches(pattern[1:], segments) || len(segments) > 0 && globMatches(pattern, segments[1:])
	}
	if len(segments) == 0 {
		return false
	}
	matches, _ := path.Match(pattern[0], segments[0]) // one that is malformed matches nothing
	return matches && globMatches(pattern[1:], segments[1:])
}
