package depmap

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"gopkg.in/yaml.v3"

	"github.com/git-know/git-know/internal/plain"
)

// jsProjects holds the manifests that have been read.
type jsProjects struct {
	manifests  map[string]*jsManifest
	packages   map[string][]string // the package.json files of each name
	workspaces map[string][]string // the patterns of each directory
}

// A jsManifest has the fields that matter of a package.json or a tsconfig.json.
type jsManifest struct {
	Name, Source, Module, Main, Types string
	Exports, Imports                  json.RawMessage
	Workspaces, Packages              json.RawMessage
	Dependencies, DevDependencies     map[string]string

	Extends         json.RawMessage
	References      []struct{ Path string }
	CompilerOptions struct {
		BaseURL *string
		Paths   map[string][]string
	}
}

func (r *resolver) jsManifest(file string) *jsManifest {
	if r.js.manifests[file] == nil {
		r.js.manifests[file] = &jsManifest{}
		if data, err := hujson.Standardize(append(slices.Clip(r.manifestText(file)), '\n')); err == nil {
			_ = json.Unmarshal(data, r.js.manifests[file]) // a field of another shape is left empty
		}
	}
	return r.js.manifests[file]
}

// manifestProblem says so if a manifest in JSON or YAML is malformed.
func manifestProblem(file string, data []byte) string {
	data = bytes.TrimSpace(data)
	if !isManifest(file) || len(data) == 0 {
		return ""
	}
	var err error
	switch path.Ext(file) {
	case ".json":
		_, err = hujson.Parse(append(slices.Clip(data), '\n')) // a last comment needs its newline
	case ".yaml":
		err = yaml.Unmarshal(data, new(yaml.Node))
	}
	if err != nil {
		return "with malformed settings, ignored"
	}
	return ""
}

// tsOptions are the path settings of a tsconfig, with those that it inherits.
type tsOptions struct {
	baseURL  string // "" if it is not set
	paths    map[string][]string
	pathsDir string
}

func (r *resolver) tsOptions(file string, depth int) (options tsOptions) {
	config, dir := r.jsManifest(file), path.Dir(file)
	for _, parent := range leaves(config.Extends) {
		inherited := r.first(path.Join(dir, parent), path.Join(dir, parent+".json"))
		if !strings.HasPrefix(parent, ".") {
			inherited = r.jsPackage(parent)
		}
		if inherited != "" && depth < 10 {
			from := r.tsOptions(inherited, depth+1)
			if options.baseURL = cmp.Or(from.baseURL, options.baseURL); from.paths != nil {
				options.paths, options.pathsDir = from.paths, from.pathsDir
			}
		}
	}
	if base := config.CompilerOptions.BaseURL; base != nil {
		options.baseURL = path.Join(dir, *base)
	}
	if paths := config.CompilerOptions.Paths; paths != nil {
		options.paths, options.pathsDir = paths, dir
	}
	return options
}

// jsAlias resolves a name by the nearest tsconfig, or by the imports of the nearest package.json.
func (r *resolver) jsAlias(spec string) string {
	if config := r.nearest("tsconfig.json", "jsconfig.json"); config != "" {
		configs := []string{config}
		for _, reference := range r.jsManifest(config).References { // such as a tsconfig.app.json beside it
			if file := r.first(path.Join(path.Dir(config), reference.Path)); file != "" {
				configs = append(configs, file)
			}
		}
		for _, config := range configs {
			options := r.tsOptions(config, 0)
			key, starred := bestPattern(slices.Collect(maps.Keys(options.paths)), spec)
			targets := slices.Clone(options.paths[key])
			if options.baseURL != "" {
				targets = append(targets, spec)
			}
			for _, target := range targets {
				if file := r.jsPath(path.Join(cmp.Or(options.baseURL, options.pathsDir), strings.Replace(target, "*", starred, 1)), false); file != "" {
					return file
				}
			}
		}
	}
	manifest := r.nearest("package.json")
	if strings.HasPrefix(spec, "#") && manifest != "" {
		return r.jsSource(path.Dir(manifest), subpathTargets(r.jsManifest(manifest).Imports, spec))
	}
	// These are set in a bundler's configuration, which is a program.
	switch alias, rest, _ := strings.Cut(spec, "/"); alias {
	case "$lib":
		return r.jsPath(path.Join(path.Dir(manifest), "src/lib", rest), false)
	case "@", "~":
		return cmp.Or(r.jsPath(path.Join(path.Dir(manifest), "src", rest), false), r.jsPath(path.Join(path.Dir(manifest), rest), false))
	}
	return ""
}

// bestPattern returns the most specific key that matches, and what its * stands for.
func bestPattern(keys []string, spec string) (best, starred string) {
	if slices.Contains(keys, spec) {
		return spec, ""
	}
	for _, key := range slices.Sorted(slices.Values(keys)) {
		prefix, suffix, hasStar := strings.Cut(key, "*")
		rest, starts := strings.CutPrefix(spec, prefix)
		if middle, ends := strings.CutSuffix(rest, suffix); hasStar && starts && ends && (best == "" || len(middle) < len(starred)) {
			best, starred = key, middle
		}
	}
	return best, starred
}

// jsEntry returns the file behind a package's subpath, which is "." or starts with "./".
func (r *resolver) jsEntry(manifest, subpath string) string {
	m := r.jsManifest(manifest)
	targets := subpathTargets(m.Exports, subpath)
	if subpath == "." {
		targets = append(append([]string{m.Source}, targets...), m.Main, m.Module, m.Types)
	}
	return r.jsSource(path.Dir(manifest), append(targets, subpath, path.Join("src", subpath)))
}

// jsSource returns the first target that exists. One in a build directory stands for its source.
func (r *resolver) jsSource(dir string, targets []string) string {
	for _, target := range slices.DeleteFunc(targets, func(target string) bool { return target == "" }) {
		bases := []string{path.Join(dir, target)}
		if built := buildOutput().FindStringSubmatch(path.Clean(target)); built != nil {
			bases = append(bases, path.Join(dir, "src", built[1]))
		}
		for _, base := range bases {
			if file := r.jsFile(base + "/index"); target == "." && file != "" {
				return file
			} else if file = cmp.Or(r.jsFile(base), file); target != "." && file != "" {
				return file
			}
		}
	}
	return ""
}

var buildOutput = plain.Pattern(`^(?:(?:dist|lib|build|out|esm|cjs|types)/)+(.*?)(?:\.d)?(?:\.[cm]?[jt]s)?$`)

// subpathTargets looks a subpath up in the exports or imports of a package.json, under any condition.
func subpathTargets(table json.RawMessage, subpath string) (targets []string) {
	var entries map[string]json.RawMessage
	_ = json.Unmarshal(table, &entries) // it may be a string or a list, which have no subpaths
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(entries)), func(key string) bool { return strings.IndexAny(key, ".#") != 0 })
	if len(keys) == 0 && subpath == "." {
		return leaves(table)
	}
	key, starred := bestPattern(keys, subpath)
	for _, target := range leaves(entries[key]) {
		targets = append(targets, strings.ReplaceAll(target, "*", starred))
	}
	return targets
}

// leaves returns the strings in a JSON value, without the names of objects, in order.
func leaves(value json.RawMessage) (found []string) {
	for decoder := json.NewDecoder(bytes.NewReader(value)); ; {
		token, err := decoder.Token()
		if err != nil {
			return found
		}
		if s, ok := token.(string); ok && !bytes.HasPrefix(bytes.TrimSpace(value[decoder.InputOffset():]), []byte(":")) {
			found = append(found, s)
		}
	}
}
