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
	js.syntax.special = jsLiteral
	ts, vue, svelte := js, js, js
	ts.name, ts.extensions = "TypeScript", ".ts .tsx .mts .cts"
	vue.name, vue.extensions, vue.syntax.keep = "Vue", ".vue", onlyScripts
	svelte.name, svelte.extensions, svelte.syntax.keep = "Svelte", ".svelte", onlyScripts
	return []language{js, ts, vue, svelte}
}

var scriptBlock = plain.Pattern(`(?is)<!--.*?-->|<script\b(?:"[^"]*"|[^>"])*>(.*?)</script`)

func onlyScripts(text []byte) []byte {
	scripts := bytes.Repeat([]byte("\n"), len(text))
	for _, at := range scriptBlock().FindAllSubmatchIndex(text, -1) {
		if at[2] >= 0 {
			copy(scripts[at[2]:], text[at[2]:at[3]])
		}
	}
	return scripts
}

// jsLiteral finds templates, and regular expressions, whose quotes open no string.
func jsLiteral(text []byte, i int) (start, end, next int) {
	if text[i] == '`' {
		end = templateEnd(text, i+1, 0)
		return i + 1, end, min(end+1, len(text))
	}
	if text[i] != '/' || hasAt(text, i, "//") || hasAt(text, i, "/*") || hasAt(text, i, "/>") && !hasAt(text, i-1, "(") {
		return 0, 0, 0
	}
	// After a value, a slash divides.
	before := bytes.TrimRight(text[:i], " \t\r\n")
	if len(before) > 0 && !bytes.ContainsAny(before[len(before)-1:], "(,=:[!&|?{;>") && !bytes.HasSuffix(before, []byte("return")) {
		return 0, 0, 0
	}
	inClass := false
	for end = i + 1; end < len(text) && text[end] != '\n'; end++ {
		switch c := text[end]; {
		case c == '\\':
			end++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return i + 1, end, end + 1
		}
	}
	return 0, 0, 0
}

// templateEnd returns where the backtick is that closes a template, which may hold others.
func templateEnd(text []byte, i, nesting int) int {
	for depth := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '`' && (depth == 0 || nesting > 20):
			return i
		case c == '`':
			i = templateEnd(text, i+1, nesting+1)
		case depth > 0 && (c == '"' || c == '\''):
			_, _, next := quoted(text, i+1, string(c), false)
			i = next - 1
		case c == '{' && (depth > 0 || text[i-1] == '$'):
			depth++
		case c == '}' && depth > 0:
			depth--
		}
	}
	return len(text)
}

const jsSpec = "[\"'`](~+)[\"'`]"

var (
	jsStatement = plain.Pattern(`\b(?:import|export)\b\s*(?:((?:[\pL\w$*,\s]|\{[^{}]*\})*?)\bfrom\s*)?["'](~+)["']`)
	jsCall      = plain.Pattern(`(?:(?:const|let|var|import)\s+(\{[^{}]*\}|[\w$]+)\s*=\s*(?:await\s+)?|^|[^\w$.]|\.\.\.)(?:require|import)\s*\(\s*` + jsSpec + `\s*[,)]`)
	jsReference = plain.Pattern(`(?m)^///\s*<reference\s+path=["']([^"']+)`)
)

func scanJS(s source) (f facts) {
	for _, m := range slices.Concat(s.find(jsStatement()), s.find(jsCall())) {
		if spec := m.literal(2); !strings.Contains(spec, "${") {
			f.Imports = append(f.Imports, ref{Spec: spec, Symbols: jsNames(m.group(1))})
		}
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
