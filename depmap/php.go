package depmap

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

func php() language {
	s := cLike(`"`, `'`)
	s.lineComments = append(s.lineComments, "#")
	s.special = func(text []byte, i int) (start, end, next int) {
		switch {
		case text[i] == '"' || text[i] == '\'': // which may span lines
			return quoted(text, i+1, string(text[i]), true)
		case hasAt(text, i, "#["): // an attribute, and no comment
			return i, i, i + 2
		case hasAt(text, i, "<<<"):
			return heredoc(text, i, phpHeredoc())
		case hasAt(text, i, "?>"), i == 0 && !bytes.HasPrefix(text, []byte("<?")): // markup
			end, _ = until(text, i, "<?")
		}
		return i, end, end
	}
	return language{name: "PHP", extensions: ".php", syntax: s, scan: scanPHP, resolve: resolvePHP}
}

var (
	phpHeredoc = plain.Pattern(`^<<<\s*["']?(\w+)`)
	phpItem    = plain.Pattern(`(?:^|[^\w$>:\\])(?:namespace\s+([\w\\]+)\s*([;{])|use\s+(?:function\s+|const\s+)?([\w\\][\w\\\s,{}]*);|` +
		`(?:class|interface|trait|enum)\s+([A-Z]\w*)|(?:require|include)(?:_once)?\b[^;"']*["'](~+)["']\s*\)?\s*;)`)
	phpAlias = plain.Pattern(`(\w+)\s+as\s+(\w+)`)
	phpUp    = plain.Pattern(`dirname\s*\(\s*(?:__DIR__|dirname)`)
)

func phpGroup(namespace string) string { return "php:" + namespace }

// scanPHP writes names with dots. An import's Kind is "file", or "use" with the local name as its symbol.
func scanPHP(s source) (f facts) {
	dotted := strings.NewReplacer(`\`, ".").Replace
	namespace, top, depth := "", 0, s.depths()
	var headers [][]int
	for _, m := range s.find(phpItem()) {
		switch level := depth(m.at[0] + 1); {
		case m.group(1) != "":
			namespace, top, headers = dotted(m.group(1)), strings.Count(m.group(2), "{"), append(headers, m.at)
			f.Scopes = append(f.Scopes, namespace)
		case m.group(3) != "" && level == top: // inside a class it names a trait, like any other class
			headers = append(headers, m.at)
			for _, name := range expandList(dotted(m.group(3))) {
				local := name[strings.LastIndexByte(name, '.')+1:]
				for _, alias := range phpAlias().FindAllStringSubmatch(m.group(3), -1) {
					if alias[1] == local {
						local = alias[2]
					}
				}
				f.Imports = append(f.Imports, ref{Spec: strings.TrimPrefix(name, "."), Symbols: []string{local}, Kind: "use"})
			}
		case m.group(4) != "":
			f.declare(phpGroup(namespace), m.group(4))
		case m.group(5) != "":
			up := strings.Repeat("../", len(phpUp().FindAllString(m.group(0), -1)))
			f.Imports = append(f.Imports, ref{Spec: up + strings.TrimPrefix(m.literal(5), "/"), Kind: "file"})
		}
	}
	var names []string
	s.words(`\`, func(word string, at int) {
		before := string(s.code[max(0, at-2):at])
		isMember := strings.HasSuffix(before, "$") || before == "->" || before == "::"
		if isCapital(strings.TrimPrefix(word, `\`)) && !isMember && !slices.ContainsFunc(headers, func(h []int) bool { return h[0] <= at && at < h[1] }) {
			names = append(names, dotted(word))
		}
	})
	f.Names = nameSet(names)
	return f
}

func resolvePHP(r *resolver, f facts) {
	class := func(name string) bool {
		cut := strings.LastIndexByte(name, '.')
		return r.linkName(name[cut+1:], name[cut+1:], phpGroup(name[:max(0, cut)]))
	}
	aliases := map[string]string{}
	for _, imp := range f.Imports {
		if imp.Kind == "file" {
			r.imports(imp.Spec, func() bool {
				return slices.ContainsFunc(above(r.dir), func(dir string) bool { return r.link(r.first(path.Join(dir, imp.Spec))) })
			})
			continue
		}
		aliases[imp.Symbols[0]] = imp.Spec
		r.imports(strings.ReplaceAll(imp.Spec, ".", `\`), func() bool { return class(imp.Spec) || len(r.group(phpGroup(imp.Spec))) > 0 })
	}
	for name := range strings.FieldsSeq(f.Names) {
		first, _, _ := strings.Cut(name, ".")
		whole, aliased := aliases[first]
		r.try(func() bool {
			switch {
			case aliased:
				return class(whole + strings.TrimPrefix(name, first))
			case first == "" || len(f.Scopes) == 0:
				return class(strings.TrimPrefix(name, "."))
			}
			return slices.ContainsFunc(f.Scopes, func(namespace string) bool { return class(namespace + "." + name) })
		})
	}
}
