package depmap

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

func elixir() language {
	return language{name: "Elixir", extensions: ".ex .exs", scan: scanElixir, resolve: resolveElixir, byDeclaration: true,
		syntax: syntax{lineComments: []string{"#"}, quotes: []string{`"`}, compound: elixirLiteral},
		unseen: "what macros generate, templates, or the implementation that a protocol picks"}
}

// elixirLiteral masks a string, a list of characters, a sigil, or a character such as ?".
func elixirLiteral(m *masker, i int) (next int) {
	text, t := m.text, template{hole: "#{"}
	delimiters := []string{`"""`, `'''`, `"`, `'`}
	switch {
	case text[i] == '?' && (i == 0 || !isWord(text[i-1])):
		if next = min(i+2, len(text)); hasAt(text, i+1, `\`) {
			next = min(i+3, len(text))
		}
		fill(m.code[i:next], filler)
		return next
	case text[i] == '~':
		name := i + 1
		for i = name; i < len(text) && isWord(text[i]); i++ {
		}
		if i == name {
			return 0
		}
		if text[name] < 'a' { // a capital turns interpolation off
			t.hole = ""
		}
		delimiters = append(delimiters, "/", "|", "(", "[", "{", "<")
	}
	for _, opener := range delimiters {
		if hasAt(text, i, opener) {
			if t.close = opener; strings.Contains("([{<", opener) {
				bracket := strings.Index("([{<", opener)
				t.close = ")]}>"[bracket : bracket+1]
			}
			return m.template(i+len(opener), t)
		}
	}
	return 0
}

var (
	elixirAlias = plain.Pattern(`^(?:alias|require)[\s(]+([\w.]+)(?:\{([^}]*)\}|\s*,\s*(?:warn:\s*\w+,\s*)?as:\s*(\w+))?`)
	// A scope of a Phoenix router puts its module before the names inside it.
	phoenixScope = plain.Pattern(`^scope[ (]+(?:"~*",\s*)?(?:alias:\s*)?([A-Z][\w.]*)`)
)

// An elixirBlock is what lies between do and end.
type elixirBlock struct {
	module  string
	prefix  string            // of a router's scope
	aliases map[string]string // each short name's module
}

type elixirScanner struct {
	source
	facts
	blocks   []elixirBlock
	next     elixirBlock // what the next do opens
	previous string      // word
	done     int         // where the last directive ended
	names    []string
}

func scanElixir(s source) facts {
	e := &elixirScanner{source: s, blocks: []elixirBlock{{aliases: map[string]string{}}}}
	s.words(".", func(word string, at int) {
		if at >= e.done && !e.isAtom(word, at) {
			e.visit(word, at)
		}
		e.previous = word
	})
	e.Names = nameSet(e.names)
	return e.facts
}

// isAtom is true of :do, and of the do: of a keyword list.
func (e *elixirScanner) isAtom(word string, at int) bool {
	end := at + len(word)
	isKey := hasAt(e.code, end, ":") && !hasAt(e.code, end, "::")
	if isKey && word == "do" { // which takes the place of a block
		e.next = elixirBlock{}
	}
	return isKey || hasAt(e.code, at-1, "@") || hasAt(e.code, at-1, ":") && !hasAt(e.code, at-2, "::")
}

func (e *elixirScanner) visit(word string, at int) {
	const longestDirective = 2000
	rest := e.code[at:min(len(e.code), at+longestDirective)]
	switch word {
	case "do", "fn":
		e.open()
	case "end":
		e.blocks = e.blocks[:max(1, len(e.blocks)-1)]
	case "alias", "require":
		if m := elixirAlias().FindSubmatch(rest); m != nil {
			e.addAliases(word, string(m[1]), string(m[2]), string(m[3]))
			e.done = at + len(m[0])
		}
	case "scope":
		if m := phoenixScope().FindSubmatch(rest); m != nil {
			e.next.prefix, e.done = clipName(e.block().prefix+e.expand(string(m[1])))+".", at+len(m[0])
		}
	default:
		e.visitName(word)
	}
}

func (e *elixirScanner) block() elixirBlock { return e.blocks[len(e.blocks)-1] }

func (e *elixirScanner) open() {
	outer := e.block()
	e.blocks = append(e.blocks, elixirBlock{cmp.Or(e.next.module, outer.module), cmp.Or(e.next.prefix, outer.prefix), map[string]string{}})
	e.next = elixirBlock{}
}

func (e *elixirScanner) visitName(word string) {
	name := elixirModuleIn(word)
	switch {
	case name == "":
	case e.previous == "defmodule" || e.previous == "defprotocol":
		e.define(name)
	case e.previous == "import" || e.previous == "use":
		e.Imports = append(e.Imports, ref{Spec: e.expand(name)})
	default:
		e.names = append(e.names, e.expand(name))
		if prefix := e.block().prefix; prefix != "" {
			e.names = append(e.names, prefix+name)
		}
	}
}

// elixirModuleIn returns the A.B of A.B.function, or "".
func elixirModuleIn(word string) string {
	parts := strings.Split(word, ".")
	if end := slices.IndexFunc(parts, func(part string) bool { return !isCapital(part) && part != "__MODULE__" }); end >= 0 {
		parts = parts[:end]
	}
	return strings.Join(parts, ".")
}

// define declares a module. One inside another has that one's name before its own, and an alias.
func (e *elixirScanner) define(name string) {
	first, _, _ := strings.Cut(name, ".")
	if outer := e.block(); outer.module != "" && first != "__MODULE__" && first != "Elixir" {
		outer.aliases[first] = outer.module + "." + first
	}
	e.next.module = e.expand(name)
	e.declare(elixirGroup(e.next.module), e.next.module)
}

func (e *elixirScanner) addAliases(directive, name, list, as string) {
	modules := []string{elixirModuleIn(name)}
	if list != "" {
		modules = nil
		for _, item := range firstWords(list) {
			modules = append(modules, name+item)
		}
	}
	for _, module := range modules {
		if module = e.expand(module); directive == "require" && module != "" {
			e.Imports = append(e.Imports, ref{Spec: module})
		}
		if directive == "alias" || as != "" {
			e.block().aliases[cmp.Or(as, lastPart(module, "."))] = module
		}
	}
}

// expand returns a module's whole name.
func (e *elixirScanner) expand(name string) string {
	first, _, _ := strings.Cut(name, ".")
	if first == "__MODULE__" {
		return e.block().module + name[len(first):]
	}
	for _, block := range slices.Backward(e.blocks[max(0, len(e.blocks)-maxNesting):]) {
		if module, found := block.aliases[first]; found {
			return clipName(module + name[len(first):])
		}
	}
	return strings.TrimPrefix(name, "Elixir.")
}

func elixirGroup(module string) string { return "ex:" + module }

func resolveElixir(r *resolver, f facts) {
	link := func(module string) bool { return r.linkName(module, module, elixirGroup(module)) }
	for _, imp := range f.Imports {
		r.imports(imp.Spec, func() bool { return link(imp.Spec) })
	}
	for module := range strings.FieldsSeq(f.Names) {
		r.try(func() bool { return link(module) })
	}
}
