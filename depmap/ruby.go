package depmap

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

func ruby() []language {
	ruby := language{name: "Ruby", extensions: ".rb .rake .gemspec .ru .jbuilder .builder", scan: scanRuby, resolve: resolveRuby,
		syntax: syntax{lineComments: []string{"#"}, quotes: []string{"`"}, special: rubyBlock, compound: rubyString},
		unseen: "names that are made at run time, as Rails makes those of controllers, helpers and views"}
	erb := ruby
	erb.extensions, erb.syntax.keep = ".erb", onlyRubyTags
	return []language{ruby, erb}
}

// onlyRubyTags blanks all of a template but its code, and ends each tag with a new line.
func onlyRubyTags(text []byte) []byte {
	kept := slices.Clone(text)
	fill(kept, ' ')
	for _, start := until(text, 0, "<%"); start < len(text); _, start = until(text, start, "<%") {
		end, _ := until(text, start, "%>")
		if text[start] != '#' && text[start] != '%' && end < len(text) {
			copy(kept[start:end], text[start:end])
			kept[end] = '\n'
		}
		start = end
	}
	return kept
}

var (
	rubyHeredoc = plain.Pattern(`<<[~-]?["']?([A-Za-z_]\w*)`)
	rubyRequire = plain.Pattern(`(?m)(?:^|[^\w.:])(require_relative|require|load|autoload)\b[ \t(]*(?::(\w+)\s*,\s*)?(File\.(?:expand_path|join)[ (]+(?:__dir__\s*,\s*)?)?["'](~+)["'](\s*,\s*__FILE__)?`)
)

// rubyString masks a string, a regular expression or a % literal, all of which may span lines.
func rubyString(m *masker, i int) (next int) {
	text, start := m.text, i+1
	if start == len(text) {
		return 0
	}
	t := template{close: string(text[i]), hole: "#{"}
	switch c := text[i]; {
	case c == '"':
	case c == '\'':
		t.hole = ""
	case c == '$' && !isWord(text[start]), c == '?' && strings.IndexByte("\"'`#/%{}", text[start]) >= 0 && rubyExpectsValue(m.code, i):
		return i + 2 // a global such as $', or a character
	case c == '/' && rubyExpectsValue(m.code, i):
	case c == '%' && rubyExpectsValue(m.code, i):
		if strings.IndexByte("qwis", text[start]) >= 0 {
			start, t.hole = start+1, ""
		} else if strings.IndexByte("QWIrx", text[start]) >= 0 {
			start++
		}
		if start == len(text) || isWord(text[start]) || text[start] <= ' ' || text[start] == '=' {
			return 0
		}
		t.close = string(text[start])
		if bracket := strings.Index("([{<", t.close); bracket >= 0 {
			t.open, t.close = t.close, ")]}>"[bracket:bracket+1]
		}
		start++
	default:
		return 0
	}
	next = m.template(start, t)
	if hasAt(text, start, "#{__dir__}") { // which is read as one path with the rest
		fill(m.code[start:max(start, next-1)], filler)
	}
	return next
}

// rubyExpectsValue reports whether what is at i starts a value, and is not an operator or the name of one.
func rubyExpectsValue(code []byte, i int) bool {
	before := bytes.TrimRight(code[:i], " \t")
	if len(before) == 0 {
		return true
	}
	last, spaced := before[len(before)-1], len(before) < i
	if isWord(last) { // an argument without parentheses has a space before it, and none after
		return spaced && !hasAt(code, i+1, " ") && !hasAt(code, i+1, "=") && !bytes.HasSuffix(before, []byte("def")) ||
			slices.ContainsFunc([]string{" when", " if", " unless"}, func(word string) bool { return bytes.HasSuffix(before, []byte(word)) })
	}
	return strings.IndexByte("\n([{,;=~!&|+<>?*", last) >= 0 || last == ':' && spaced
}

// rubyBlock finds here-documents, and the parts of a file that are not code.
func rubyBlock(text []byte, i int) (start, end, next int) {
	switch lineStart := i == 0 || text[i-1] == '\n'; {
	case hasAt(text, i, "<<") && (i == 0 || !isWord(text[i-1])): // list<<item appends
		return heredoc(text, i, rubyHeredoc())
	case lineStart && hasAt(text, i, "=begin"):
		end, _ = until(text, i, "\n=end")
	case lineStart && bytes.HasPrefix(text[i:], []byte("__END__")):
		end = len(text)
	}
	return i, end, end
}

func scanRuby(s source) (f facts) {
	for _, m := range s.find(rubyRequire()) {
		r := ref{Spec: m.literal(4), Symbols: strings.Fields(m.group(2))}
		if m.group(5) != "" { // relative to the file, as if that were a directory
			r.Spec = path.Join(path.Base(s.path), r.Spec)
		}
		if rest, found := strings.CutPrefix(r.Spec, "#{__dir__}/"); found || m.group(1) == "require_relative" || m.group(3) != "" {
			r.Spec, r.Kind = rest, "relative"
		}
		if !strings.Contains(r.Spec, "#{") {
			f.Imports = append(f.Imports, r)
		}
	}
	scanRubyConstants(s, &f)
	return f
}

func resolveRuby(r *resolver, f facts) {
	for _, imp := range f.Imports {
		if imp.Kind == rubyConstant {
			r.try(func() bool { return r.linkRubyConstant(imp.Spec, imp.Symbols) })
			continue
		}
		file := path.Clean(strings.TrimSuffix(imp.Spec, ".rb") + ".rb")
		r.imports(imp.Spec, func() bool {
			if imp.Kind == "relative" || strings.HasPrefix(imp.Spec, ".") {
				return r.link(r.first(path.Join(r.dir, file), file), imp.Symbols...)
			}
			// These directories are on the load path by convention.
			return slices.ContainsFunc(r.ending(file), func(found string) bool {
				root := path.Base(strings.TrimSuffix(found, file))
				return slices.Contains([]string{".", "lib", "test", "spec"}, root) && r.link(found, imp.Symbols...)
			})
		})
	}
}
