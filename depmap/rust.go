package depmap

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

func rust() language {
	s := cLike(`"`)
	s.nested, s.special = true, rustLiteral
	return language{name: "Rust", extensions: ".rs", syntax: s, scan: scanRust, resolve: resolveRust, indirect: true}
}

// rustLiteral finds strings, which may span lines or be raw, and characters, which a lifetime resembles.
func rustLiteral(text []byte, i int) (start, end, next int) {
	switch {
	case text[i] == '"':
		return quoted(text, i+1, `"`, true)
	case text[i] == '\'':
		return character(text, i)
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
	`|\b(use|extern\s+crate)\s|\b([a-z_]\w*(?:::\w+)+)|((?:!|\]|"\s)\s*\{)|(\{)|(\})` +
	`|\b(?:fn|struct|enum|union|trait|type|macro_rules!)\s+(?:r#)?(\w+)|\b(?:const|static)\s+(?:mut\s+|ref\s+)?([A-Z_]\w*)\s*:[^:]`)

// A file declares each mod that is a file of its own as this mark and its name.
const rustModule = "mod:"

// A rustBlock is what lies between braces.
type rustBlock struct {
	inline     string // the path of the inline module that it is in
	holdsItems bool   // of that module, as the block of a macro may, and that of a function does not
}

type rustScanner struct {
	facts
	file    string
	blocks  []rustBlock
	seen    map[[2]string]bool
	hasGlob bool
}

// scanRust gives each import the inline modules that it is inside as its Kind,
// since those change what self and super mean. The Spec of a mod is its file.
func scanRust(s source) facts {
	r := &rustScanner{file: s.path, blocks: []rustBlock{{holdsItems: true}}, seen: map[[2]string]bool{}}
	useEnd := 0
	for _, m := range s.find(rustItem()) {
		switch block, module := r.block(), m.group(2); {
		case m.at[0] < useEnd:
		case m.group(3) == "{":
			r.addItem(module)
			r.Scopes = append(r.Scopes, module)
			r.declare(ownGroup(s.path), module)
			r.blocks = append(r.blocks, rustBlock{clipName(path.Join(block.inline, module)), true})
		case m.group(6) != "":
			r.blocks = append(r.blocks, block)
		case m.group(7) != "":
			r.blocks = append(r.blocks, rustBlock{inline: block.inline})
		case m.group(8) != "":
			r.blocks = r.blocks[:max(1, len(r.blocks)-1)]
		case m.group(9)+m.group(10) != "":
			r.addItem(m.group(9) + m.group(10))
		case m.group(1) != "":
			r.addImport(rustPathAttribute + m.literal(1))
			r.declare(ownGroup(s.path), module)
		case module != "":
			r.addImport("self::" + module)
			r.declare(ownGroup(s.path), rustModule+module)
		case m.group(5) != "":
			r.addImport(rustExpression + m.group(5))
		default:
			list := rustUseList(s.code[m.at[1]:])
			useEnd = m.at[1] + len(list)
			if hasAt(s.code, useEnd, ";") { // and not the pattern of a macro
				r.addUses(string(list))
				fill(list, ' ')
			}
		}
	}
	if r.hasGlob {
		r.Names = nameSet(usedInRust(s))
	}
	return r.facts
}

func (r *rustScanner) block() rustBlock { return r.blocks[len(r.blocks)-1] }

func (r *rustScanner) addImport(spec string) {
	if key := [2]string{spec, r.block().inline}; !r.seen[key] {
		r.seen[key], r.Imports = true, append(r.Imports, ref{Spec: spec, Kind: r.block().inline})
	}
}

func (r *rustScanner) addItem(name string) {
	if r.block().holdsItems {
		r.declare(rustGroup(r.file), path.Join(r.block().inline, name))
		r.addOwn(name)
	}
}

// addOwn declares a name that could have taken the place of a child module.
func (r *rustScanner) addOwn(name string) {
	if r.block() == r.blocks[0] && !isCapital(name) && name != "*" && name != "" {
		r.declare(ownGroup(r.file), name)
	}
}

// rustUseList returns the paths that follow a use.
func rustUseList(code []byte) []byte {
	for i, c := range code {
		if !isWord(c) && strings.IndexByte(":{} \t\n,*#$", c) < 0 {
			return code[:i]
		}
	}
	return code
}

var rustMarks = strings.NewReplacer("r#", "", "$", "")

func (r *rustScanner) addUses(list string) {
	for _, item := range expandList(rustMarks.Replace(list)) {
		item.path = strings.TrimPrefix(item.path, "::")
		r.addImport(item.path)
		item.path = strings.TrimSuffix(item.path, "::self")
		name := item.boundAs("::")
		r.addOwn(name)
		r.hasGlob = r.hasGlob || name == "*"
		r.declare(rustGroup(r.file), path.Join(r.block().inline, name)+"="+strings.TrimSuffix(item.path, "::*"))
	}
}

// usedInRust returns the types, constants and functions that a glob may have brought in.
func usedInRust(s source) (names []string) {
	previous := ""
	s.words("", func(word string, at int) {
		isMember := hasAt(s.code, at-2, "::") || hasAt(s.code, at-1, ".") && !hasAt(s.code, at-2, "..")
		isCalled := hasAt(s.code, at+len(word), "(") && previous != "fn"
		if previous = word; !isMember && (isCapital(word) || isCalled) {
			names = append(names, word)
		}
	})
	return names
}

// Marks at the start of a Spec.
const (
	rustPathAttribute = "#" // a file that #[path] names
	rustExpression    = "&" // a path outside a use, which is not external just because it leads nowhere
)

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
	file := rustPlace{root: root, file: r.file, dir: own}
	r.linkRustGlobbed(file, f.Names)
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
		file.inline = imp.Kind
		linked := r.try(func() bool { return r.linkRustPath(file, strings.Split(spec, "::")) })
		if !linked { // its first name may be one that a use brought in
			r.linkRustOrigin(file, strings.Split(spec, "::"))
		}
		if !linked && !isExpression && !isCapital(first) && !local[first] {
			r.external = append(r.external, first)
		}
	}
}

// linkRustPath links to the last module of a path that is a file of its own, and to the file that defines what it names.
func (r *resolver) linkRustPath(from rustPlace, segments []string) bool {
	at, rest, found := r.walkRust(from, segments)
	if !found || len(rest) == 0 {
		return found && r.link(at.file)
	}
	child := path.Join(at.dir, at.inline, rest[0])
	r.linkLostModule(at.file, rest[0], []string{child + ".rs", child + "/mod.rs"}, rest[1:min(2, len(rest))]...)
	r.linkRustOrigin(at, rest)
	return r.link(at.file, rest[0])
}

// walkRust goes along a path for as long as it names files, and returns the module that it reached and the rest of the path.
func (r *resolver) walkRust(from rustPlace, segments []string) (at rustPlace, rest []string, found bool) {
	at = from
	switch first := segments[0]; {
	case first == "crate":
		at, segments = rustTop(from.root), segments[1:]
	case first == "self" || first == "super" || r.leadsToFile(at, segments):
	default:
		i := slices.IndexFunc(r.rustCrates(), func(c crate) bool { return c.name == first && first != "" })
		if i < 0 {
			return at, nil, false
		}
		at, segments = rustTop(r.first(r.crates[i].root)), segments[1:]
	}
	for i, segment := range segments {
		switch {
		case segment == "self":
		case segment == "super":
			at = r.rustParent(at)
		case r.leadsToFile(at, segments[i:]):
			at = r.rustChild(at, segment)
		default:
			return at, segments[i:], at.file != ""
		}
	}
	return at, nil, at.file != ""
}

func rustTop(root string) rustPlace { return rustPlace{root: root, file: root, dir: path.Dir(root)} }

// rustFileOf returns the file of the module whose children are in a directory, or "".
func (r *resolver) rustFileOf(root, dir string) string {
	if file := r.first(dir+".rs", dir+"/mod.rs"); file != root {
		return file
	}
	return ""
}

// leadsToFile reports whether the next segment is a file, or an inline module in which the one after it is.
func (r *resolver) leadsToFile(at rustPlace, segments []string) bool {
	child := path.Join(at.dir, at.inline, segments[0])
	return r.rustFileOf(at.root, child) != "" || len(segments) > 1 && r.rustFileOf(at.root, path.Join(child, segments[1])) != ""
}

func (r *resolver) rustChild(at rustPlace, name string) rustPlace {
	dir := path.Join(at.dir, at.inline, name)
	if file := r.rustFileOf(at.root, dir); file != "" {
		return rustPlace{root: at.root, file: file, dir: dir}
	}
	at.inline = path.Join(at.inline, name)
	return at
}

func (r *resolver) rustParent(at rustPlace) rustPlace {
	if at.inline != "" {
		at.inline = strings.TrimSuffix(path.Dir(at.inline), ".")
		return at
	}
	dir := path.Dir(at.dir)
	if at.root != "" && dir == path.Dir(at.root) {
		return rustTop(at.root)
	}
	return rustPlace{root: at.root, file: r.rustFileOf(at.root, dir), dir: dir}
}
