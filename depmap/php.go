package depmap

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strconv"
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
	return language{name: "PHP", extensions: ".php", syntax: s, scan: scanPHP, resolve: resolvePHP,
		unseen: "functions, constants, or classes and views that a framework finds by name"}
}

var (
	phpHeredoc = plain.Pattern(`<<<\s*["']?(\w+)`)
	phpItem    = plain.Pattern(`(?:^|[^\w$>:\\])(?:namespace\s+([\w\\]+)\s*([;{])|use\s+(?:function\s+|const\s+)?([\w\\][\w\\\s,{}]*);|` +
		`(?:class|interface|trait|enum)\s+([A-Z]\w*)|(?:require|include)(?:_once)?\b([^;"'~={]*)["'](~+)["'])`)
	phpLevels = plain.Pattern(`,\s*(\d\d?)\s*\)`)
)

func phpGroup(namespace string) string { return "php:" + namespace }

// scanPHP writes names with dots. An import's Kind is "file", "beside" for a file that is named from its own directory, or "use" with the local name as its symbol.
func scanPHP(s source) (f facts) {
	dotted := strings.NewReplacer(`\`, ".").Replace
	namespace, top, depth := "", 0, s.depths()
	var headers []match
	for _, m := range s.find(phpItem()) {
		switch level := depth(m.at[0] + 1); {
		case m.group(1) != "":
			namespace, top, headers = dotted(m.group(1)), strings.Count(m.group(2), "{"), append(headers, m)
			f.Scopes = append(f.Scopes, namespace)
		case m.group(3) != "" && level == top: // inside a class it names a trait, like any other class
			headers = append(headers, m)
			for _, item := range expandList(dotted(m.group(3))) {
				f.Imports = append(f.Imports, ref{Spec: strings.TrimPrefix(item.path, "."), Symbols: []string{item.boundAs(".")}, Kind: "use"})
			}
		case m.group(4) != "":
			f.declare(phpGroup(namespace), m.group(4))
		case m.group(6) != "":
			if rest := bytes.TrimLeft(s.code[m.at[1]:], " \t\r\n)"); !hasAt(rest, 0, ".") && !hasAt(rest, 0, "]") { // or it is only part of the name
				f.Imports = append(f.Imports, phpInclude(m.group(5), m.literal(6)))
			}
		}
	}
	for _, m := range headers {
		m.blank()
	}
	var names []string
	s.words(`\`, func(word string, at int) {
		before := string(s.code[max(0, at-2):at])
		isMember := strings.HasSuffix(before, "$") || before == "->" || before == "::"
		if isCapital(strings.TrimPrefix(word, `\`)) && !isMember {
			names = append(names, dotted(word))
		}
	})
	f.Names = nameSet(names)
	return f
}

// phpInclude reads the path in an include such as dirname(__DIR__, 2) . '/file.php'.
func phpInclude(prefix, file string) ref {
	file = strings.TrimPrefix(file, "/")
	if !strings.Contains(prefix, "__DIR__") && !strings.Contains(prefix, "__FILE__") {
		return ref{Spec: file, Kind: "file"}
	}
	up := strings.Count(prefix, "dirname") - strings.Count(prefix, "__FILE__")
	for _, m := range phpLevels().FindAllStringSubmatch(prefix, -1) {
		levels, _ := strconv.Atoi(m[1]) // two digits
		up += levels - 1
	}
	return ref{Spec: cmp.Or(strings.Repeat("../", max(0, up)), "./") + file, Kind: "beside"}
}

func resolvePHP(r *resolver, f facts) {
	class := func(name string) bool {
		cut := strings.LastIndexByte(name, '.')
		return r.linkName(name[cut+1:], name[cut+1:], phpGroup(name[:max(0, cut)]))
	}
	aliases := map[string]string{}
	for _, imp := range f.Imports {
		if imp.Kind != "use" {
			dirs := above(r.dir)
			if imp.Kind == "beside" {
				dirs = dirs[:1]
			}
			r.imports(imp.Spec, func() bool {
				return slices.ContainsFunc(dirs, func(dir string) bool { return r.link(r.first(path.Join(dir, imp.Spec))) })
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
