package depmap

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/git-know/git-know/internal/plain"
)

func rust() language {
	s := cLike(`"`)
	s.nested, s.special = true, rustLiteral
	return language{name: "Rust", extensions: ".rs", syntax: s, scan: scanRust, resolve: resolveRust}
}

// rustLiteral finds strings, which may span lines or be raw, and characters, which a lifetime resembles.
func rustLiteral(text []byte, i int) (start, end, next int) {
	switch {
	case text[i] == '"':
		return quoted(text, i+1, `"`, true)
	case text[i] == '\'':
		if _, size := utf8.DecodeRune(text[i+1:]); hasAt(text, i+1, `\`) || hasAt(text, i+1+size, "'") {
			return quoted(text, i+1, "'", false)
		}
	case text[i] == 'r' || hasAt(text, i, "br"):
		rest := bytes.TrimPrefix(text[i:], []byte("b"))[1:]
		if hashes := len(rest) - len(bytes.TrimLeft(rest, "#")); hasAt(rest, hashes, `"`) {
			start = len(text) - len(rest) + hashes + 1
			end, next = until(text, start, `"`+strings.Repeat("#", hashes))
		}
	}
	return start, end, next
}

var rustItem = plain.Pattern(`(?:#\[\s*path\s*=\s*"(~+)"\s*\]\s*(?:#\[[^\]]*\]\s*)*(?:pub(?:\([^)]*\))?\s+)?)?\bmod\s+(?:r#)?(\w+)\s*([;{])` +
	`|\b(?:use|extern\s+crate)\s+([\w:{}\s,*#$]+);|\b([a-z_]\w*(?:::\w+)+)|(\{)|(\})|\bfn\s+(\w+)`)

var rustAlias = plain.Pattern(`\bas\s+(\w+)`)

// A file declares each mod that is a file of its own as this mark and its name.
const rustModule = "mod:"

// scanRust gives each import the inline modules that it is inside as its Kind,
// since those change what self and super mean. The Spec of a mod is its file.
func scanRust(s source) (f facts) {
	var blocks []string // a module's name, or "" for any other block
	seen := map[[2]string]bool{}
	for _, m := range s.find(rustItem()) {
		inside := path.Join(blocks...)
		add := func(spec string) {
			if !seen[[2]string{spec, inside}] {
				seen[[2]string{spec, inside}], f.Imports = true, append(f.Imports, ref{Spec: spec, Kind: inside})
			}
		}
		switch {
		case m.group(3) == "{" || m.group(6) != "":
			if blocks = append(blocks, m.group(2)); m.group(2) != "" {
				f.Scopes = append(f.Scopes, m.group(2))
				f.declare(ownGroup(s.path), m.group(2))
			}
		case m.group(8) != "":
			if len(blocks) == 0 {
				f.declare(ownGroup(s.path), m.group(8))
			}
		case m.group(7) != "":
			blocks = blocks[:max(0, len(blocks)-1)]
		case m.group(1) != "":
			add(rustPathAttribute + m.literal(1))
			f.declare(ownGroup(s.path), m.group(2))
		case m.group(2) != "":
			add("self::" + m.group(2))
			f.declare(ownGroup(s.path), rustModule+m.group(2))
		case m.group(5) != "":
			add(rustExpression + m.group(5))
		default:
			for _, spec := range expandList(strings.NewReplacer("r#", "", "$", "").Replace(m.group(4))) {
				add(strings.TrimPrefix(spec, "::"))
				if name := spec[strings.LastIndexByte(spec, ':')+1:]; len(blocks) == 0 && !isCapital(name) && name != "*" && name != "" {
					f.declare(ownGroup(s.path), name)
				}
			}
			for _, alias := range rustAlias().FindAllStringSubmatch(m.group(4), -1) {
				f.declare(ownGroup(s.path), alias[1])
			}
		}
	}
	return f
}

// Marks at the start of a Spec.
const (
	rustPathAttribute = "#" // a file that #[path] names
	rustExpression    = "&" // a path outside a use, which is not external just because it leads nowhere
)

// expandList turns a::{b, c::{d as e}} into a::b and a::c::d.
func expandList(list string) (paths []string) {
	prefixes, start := []string{""}, 0
	for i, c := range list + "," {
		if c != '{' && c != '}' && c != ',' {
			continue
		}
		words, prefix := strings.Fields(list[start:i]), prefixes[len(prefixes)-1]
		if start = i + 1; c == '{' {
			prefixes = append(prefixes, prefix+strings.Join(words, ""))
		} else if len(words) > 0 {
			paths = append(paths, prefix+words[0])
		}
		if c == '}' && len(prefixes) > 1 {
			prefixes = prefixes[:len(prefixes)-1]
		}
	}
	return paths
}

// A crate is a library of the repository, or without a name, another target whose path a manifest gives.
type crate struct{ name, root string }

var cargoSetting = plain.Pattern(`(?m)^\s*(?:\[+([^\]]+)\]|(name|path)\s*=\s*["']([^"']+))`)

func (r *resolver) rustCrates() []crate {
	if r.crates != nil {
		return r.crates
	}
	r.crates = []crate{}
	for _, manifest := range slices.Sorted(maps.Keys(r.filesNamed("Cargo.toml"))) {
		table, settings := "", map[string]string{}
		var targets []crate
		for _, m := range cargoSetting().FindAllStringSubmatch(string(r.manifestText(manifest)), -1) {
			table = cmp.Or(strings.TrimSpace(m[1]), table)
			if settings[table+"."+m[2]] = m[3]; m[2] == "path" && slices.Contains([]string{"bin", "test", "example", "bench"}, table) {
				targets = append(targets, crate{root: path.Join(path.Dir(manifest), m[3])})
			}
		}
		name := strings.ReplaceAll(cmp.Or(settings["lib.name"], settings["package.name"]), "-", "_")
		r.crates = append(r.crates, crate{name, path.Join(path.Dir(manifest), cmp.Or(settings["lib.path"], "src/lib.rs"))})
		r.crates = append(r.crates, targets...)
	}
	return r.crates
}

// rustRoot returns the root file of the crate that the current file is in.
func (r *resolver) rustRoot() string {
	top := path.Dir(r.nearest("Cargo.toml"))
	for _, dir := range above(r.dir) {
		isTargets := slices.Contains([]string{"tests", "examples", "benches", "src/bin"}, strings.TrimPrefix(dir, top+"/"))
		if name := path.Base(r.file); dir == r.dir && (isTargets || name == "main.rs" || name == "lib.rs" || name == "build.rs" && dir == top) {
			return r.file
		}
		roots := []string{path.Join(dir, "lib.rs"), path.Join(dir, "main.rs")}
		for _, c := range r.rustCrates() {
			if c.root == r.file {
				return r.file
			} else if path.Dir(c.root) == dir {
				roots = append(roots, c.root)
			}
		}
		if roots = slices.DeleteFunc(roots, func(root string) bool { return r.first(root) == "" }); len(roots) > 0 {
			// Of several roots in one directory, it is the one that has this file's top module.
			module, _, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(r.file, dir+"/"), ".rs"), "/")
			return roots[max(0, slices.IndexFunc(roots, func(root string) bool { return r.defines(root, rustModule+module) }))]
		}
		if dir == top || isTargets {
			break
		}
	}
	return ""
}

func resolveRust(r *resolver, f facts) {
	root := r.rustRoot()
	// A module is known by the directory that its children are in.
	own := strings.TrimSuffix(strings.TrimSuffix(r.file, ".rs"), "/mod")
	if r.file == root {
		own = r.dir
	}
	local := map[string]bool{"self": true, "super": true, "crate": true} // what a path can start with that is no crate
	for _, module := range f.Scopes {
		local[module] = true
	}
	for _, imp := range f.Imports {
		if cut := strings.LastIndex(imp.Spec, "::"); cut > 0 && !strings.HasPrefix(imp.Spec, imp.Spec[cut+2:]) && !strings.HasPrefix(imp.Spec, rustExpression) {
			local[imp.Spec[cut+2:]] = true
		}
	}
	for _, imp := range f.Imports {
		if file, found := strings.CutPrefix(imp.Spec, rustPathAttribute); found {
			r.imports(file, func() bool { return r.link(r.first(path.Join(r.dir, file))) })
			continue
		}
		spec, isExpression := strings.CutPrefix(imp.Spec, rustExpression)
		first, _, _ := strings.Cut(spec, "::")
		linked := r.try(func() bool { return r.linkRustPath(strings.Split(spec, "::"), root, own, imp.Kind) })
		if !linked && !isExpression && !isCapital(first) && !local[first] {
			r.external = append(r.external, first)
		}
	}
}

// linkRustPath links to the last module of a path that is a file of its own.
func (r *resolver) linkRustPath(segments []string, root, own, inline string) bool {
	fileOf := func(module string) string {
		if module == path.Dir(root) && root != "" {
			return root
		}
		return r.first(module+".rs", module+"/mod.rs")
	}
	module, file := path.Join(own, inline), ""
	// The next segment is a file, or an inline module in which the one after it is.
	leadsOn := func(rest []string) bool {
		return fileOf(path.Join(module, rest[0])) != "" || len(rest) > 1 && fileOf(path.Join(module, rest[0], rest[1])) != ""
	}
	switch first := segments[0]; {
	case first == "crate":
		module, file, segments = path.Dir(root), root, segments[1:]
	case first == "self" || first == "super" || leadsOn(segments):
	default:
		i := slices.IndexFunc(r.rustCrates(), func(c crate) bool { return c.name == first && first != "" })
		if i < 0 {
			return false
		}
		root = r.first(r.crates[i].root)
		module, file, segments = path.Dir(root), root, segments[1:]
	}
	for i, segment := range segments {
		switch child := path.Join(module, segment); {
		case segment == "self":
		case segment == "super":
			module = path.Dir(module)
			file = fileOf(module)
		case leadsOn(segments[i:]) && (root == "" || root != fileOf(child)):
			module, file = child, cmp.Or(fileOf(child), file)
		default:
			r.linkLostModule(cmp.Or(file, r.file), segment, []string{child + ".rs", child + "/mod.rs"}, segments[i+1:min(i+2, len(segments))]...)
			return r.link(file, segment)
		}
	}
	return r.link(file)
}
