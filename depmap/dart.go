package depmap

import (
	"path"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

func dart() language {
	s := cLike(`"`)
	s.nested, s.compound = true, dartString
	return language{name: "Dart", extensions: ".dart", syntax: s, scan: scanDart, resolve: resolveDart}
}

func dartString(m *masker, i int) (next int) {
	t := template{hole: "${"}
	if m.text[i] == 'r' {
		t, i = template{raw: true}, i+1
	}
	for _, quote := range []string{`"""`, `'''`, `"`, `'`} {
		if hasAt(m.text, i, quote) {
			t.close, t.oneLine = quote, len(quote) == 1
			return m.template(i+len(quote), t)
		}
	}
	return 0
}

var (
	dartDirective = plain.Pattern(`(?m)(?:^|;)[ \t]*(?:@\w+(?:\([^()]*\))?\s*)*(?:(import|export|part\s+of|part)\s*(r?["'][^;]*)|(library|part\s+of)\s+([\w.]+))`)
	// A directive has one address, and one more after each condition.
	dartAddress = plain.Pattern(`(?:^|\))\s*r?["']+(~+)`)
	dartShown   = plain.Pattern(`\bshow\s+([\w$]+(?:\s*,\s*[\w$]+)*)`)
	pubspecName = plain.Pattern(`(?m)^name\s*:\s*["']?(\w+)`)
)

// dartLibraries is the group of the libraries that have names.
const dartLibraries = "dart:libraries"

func scanDart(s source) (f facts) {
	for _, m := range s.find(dartDirective()) {
		if strings.HasSuffix(m.group(1)+m.group(3), "of") {
			f.mark(isPart)
		}
		switch m.group(3) {
		case "library":
			f.declare(dartLibraries, m.group(4))
		case "":
			f.Imports = append(f.Imports, dartAddresses(m.within(2))...)
		default:
			f.Names = m.group(4)
		}
	}
	return f
}

func dartAddresses(directive source) (refs []ref) {
	var shown []string
	for _, m := range directive.find(dartShown()) {
		shown = append(shown, firstWords(m.group(1))...)
	}
	for _, m := range directive.find(dartAddress()) {
		refs = append(refs, ref{Spec: m.literal(1), Symbols: shown})
	}
	return refs
}

func resolveDart(r *resolver, f facts) {
	for _, imp := range f.Imports {
		address, inPackage := strings.CutPrefix(imp.Spec, "package:")
		if !inPackage {
			r.imports(imp.Spec, func() bool { return r.link(r.first(path.Join(r.dir, address)), imp.Symbols...) })
			continue
		}
		name, file, _ := strings.Cut(address, "/")
		r.imports("package:"+name, func() bool { return r.link(r.inDartPackage(name, file), imp.Symbols...) })
	}
	if library := f.Names; library != "" {
		r.try(func() bool { return r.linkName(library, library, dartLibraries) })
	}
}

// inDartPackage returns a file of the nearest package of a name, or "".
func (r *resolver) inDartPackage(name, file string) string {
	for _, found := range r.ending(path.Join("lib", file)) {
		dir := strings.TrimSuffix(found, path.Join("lib", file))
		if r.dartPackageIn(dir) == name {
			return found
		}
	}
	return ""
}

func (r *resolver) dartPackageIn(dir string) string {
	name, known := r.pubspecs[dir]
	if !known {
		if m := pubspecName().FindSubmatch(r.manifestText(path.Join(dir, "pubspec.yaml"))); m != nil {
			name = string(m[1])
		}
		r.pubspecs[dir] = name
	}
	return name
}
