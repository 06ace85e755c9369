package depmap

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

func javascript() []language {
	js := language{name: "JavaScript", extensions: ".js .jsx .mjs .cjs", syntax: cLike(`"`, `'`), scan: scanJS, resolve: resolveJS}
	js.syntax.compound = jsxOrLiteral
	ts, tsx, vue, svelte := js, js, js, js
	ts.name, ts.extensions, ts.syntax.compound = "TypeScript", ".ts .mts .cts", jsLiteral
	tsx.name, tsx.extensions = "TypeScript", ".tsx"
	vue.name, vue.extensions, vue.syntax.keep = "Vue", ".vue", onlyScripts
	svelte.name, svelte.extensions, svelte.syntax.keep = "Svelte", ".svelte", onlyScripts
	return []language{js, ts, tsx, vue, svelte}
}

// An import of anything but one plain string, or of every file that fits a pattern.
var jsComputed = plain.Pattern(`(?:^|[^\w.$])(?:(?:import|require)\(\s*(?:[\w$]|.~*(?:\$\{|["']\s*\+))|import\.meta\.glob|require\.context\()`)

var (
	scriptBlock  = plain.Pattern(`(?is)<!--.*?-->|(<script\b(?:"[^"]*"|[^>"])*?)(?:/>|>(.*?)</script)`)
	scriptSource = plain.Pattern(`(?i)\ssrc\s*=\s*(["'][^"':/][^"':]*["'])`)
)

// onlyScripts blanks all but the scripts, and turns the src of one into an import.
func onlyScripts(text []byte) []byte {
	scripts := bytes.Repeat([]byte("\n"), len(text))
	for _, at := range scriptBlock().FindAllSubmatchIndex(text, -1) {
		if at[2] < 0 {
			continue
		}
		if src := scriptSource().FindSubmatch(text[at[2]:at[3]]); src != nil {
			copy(scripts[at[2]:], "import "+string(src[1]))
		}
		if at[4] >= 0 {
			copy(scripts[at[4]:], text[at[4]:at[5]])
		}
	}
	return scripts
}

// jsLiteral masks templates, and regular expressions, whose quotes open no string.
func jsLiteral(m *masker, i int) (next int) {
	text := m.text
	if text[i] == '`' {
		return m.template(i+1, template{close: "`", hole: "${"})
	}
	if text[i] != '/' || hasAt(text, i, "//") || hasAt(text, i, "/*") || !jsExpectsValue(m.code[:i]) {
		return 0
	}
	inClass := false
	for end := i + 1; end < len(text) && text[end] != '\n'; end++ {
		switch c := text[end]; {
		case c == '\\':
			end++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			fill(m.code[i+1:end], filler)
			return end + 1
		}
	}
	return 0
}

const jsSpec = "[\"'`](~+)[\"'`]"

var (
	jsStatement = plain.Pattern(`\b(?:import|export)\b\s*(?:((?:[\pL\w$*,\s]|\{[^{}]*\})*?)\bfrom\s*)?["'](~+)["']`)
	jsCall      = plain.Pattern(`(?:(?:const|let|var|import)\s+(\{[^{}]*\}|[\w$]+)\s*=\s*(?:await\s+)?|^|[^\w$.]|\.\.\.)(?:require|import)\s*\(\s*` + jsSpec + `\s*[,)]`)
	jsReference = plain.Pattern(`(?m)^///\s*<reference\s+path=["']([^"']+)`)
)

func scanJS(s source) (f facts) {
	for _, m := range slices.Concat(s.find(jsStatement()), s.find(jsCall())) {
		f.Imports = append(f.Imports, ref{Spec: m.literal(2), Symbols: jsNames(m.group(1))})
	}
	if s.hasAny("import(", "require(", ".glob", ".context(") && jsComputed().Match(s.code) {
		f.mark(computesImport)
	}
	if bytes.Contains(s.text, []byte("<reference")) {
		for _, m := range jsReference().FindAllSubmatch(s.text, -1) {
			f.Imports = append(f.Imports, ref{Spec: "./" + string(m[1])})
		}
	}
	return f
}

// jsNames returns the names in a clause such as "React, { type A, b as c }".
func jsNames(clause string) (names []string) {
	for item := range strings.FieldsFuncSeq(clause, func(r rune) bool { return r == ',' || r == '{' || r == '}' }) {
		words := strings.Fields(strings.NewReplacer(":", " ", "=", " ", "...", " * ", "*", " * ").Replace(item))
		if len(words) > 0 && words[0] == "type" {
			words = words[1:]
		}
		if len(words) > 0 && words[0] != "*" {
			names = append(names, words[0])
		}
	}
	return names
}

func resolveJS(r *resolver, f facts) {
	for _, imp := range f.Imports {
		spec, _, _ := strings.Cut(imp.Spec, "?") // a bundler's ?raw
		r.imports(imp.Spec, func() bool {
			if spec == "." || spec == ".." || strings.HasPrefix(spec, "./") || strings.HasPrefix(spec, "../") {
				onlyDir := strings.HasSuffix(spec, "/") || strings.HasSuffix(spec, ".")
				return r.link(r.jsPath(path.Join(r.dir, spec), onlyDir), imp.Symbols...)
			}
			return r.link(r.jsAlias(spec), imp.Symbols...) || r.link(r.jsPackage(spec), imp.Symbols...)
		})
	}
}

// jsPath returns the file that a path names, as a file or as a directory.
func (r *resolver) jsPath(base string, onlyDir bool) string {
	if file := r.jsFile(base); file != "" && !onlyDir {
		return file
	}
	if manifest := r.first(base + "/package.json"); manifest != "" {
		if file := r.jsEntry(manifest, "."); file != "" {
			return file
		}
	}
	return r.jsFile(base + "/index")
}

func (r *resolver) jsFile(base string) string {
	extensions := strings.Fields(".js .jsx .mjs .cjs .ts .tsx .d.ts .json .vue .svelte")
	if strings.Contains(path.Ext(r.file), "t") { // TypeScript looks for its own kind first
		extensions = slices.Concat(extensions[4:7], extensions)
	}
	candidates := []string{base}
	// TypeScript has an import name the file that the compiler will write.
	extension := path.Ext(base)
	if typed := strings.Replace(extension, "js", "ts", 1); typed != extension && extension != ".json" {
		stem := strings.TrimSuffix(base, extension)
		candidates = append(candidates, stem+typed, stem+".tsx", stem+".d"+typed)
	}
	for _, extension := range extensions {
		candidates = append(candidates, base+extension)
	}
	return r.first(candidates...)
}
