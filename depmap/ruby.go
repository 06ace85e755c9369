package depmap

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

func ruby() language {
	return language{name: "Ruby", extensions: ".rb .rake .gemspec", scan: scanRuby, resolve: resolveRuby,
		syntax: syntax{lineComments: []string{"#"}, quotes: []string{`"`, `'`}, special: rubyLiteral}}
}

var (
	rubyHeredoc = plain.Pattern(`^<<[~-]?["']?([A-Z_]\w*)`)
	rubyRequire = plain.Pattern(`(?m)(?:^|[^\w.:])(require_relative|require|load|autoload)\b[ \t(]*(?::(\w+)\s*,\s*)?(File\.(?:expand_path|join)[ (]+(?:__dir__\s*,\s*)?)?["'](~+)["'](\s*,\s*__FILE__)?`)
)

func rubyLiteral(text []byte, i int) (start, end, next int) {
	switch lineStart := i == 0 || text[i-1] == '\n'; {
	case hasAt(text, i, "<<"):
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
	return f
}

func resolveRuby(r *resolver, f facts) {
	for _, imp := range f.Imports {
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
