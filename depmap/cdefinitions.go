package depmap

import (
	"bytes"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

// Nothing includes a C file. Its header, and whoever includes that, need it because they name what it defines.

// The group of a function or a variable has that name. The group of a C++ class or namespace has its members.
func cGroup(name string) string { return "c:" + name }

// isCompiled is true of a C or C++ file that is not a header.
func isCompiled(file string) bool {
	return slices.Contains([]string{".c", ".cc", ".cpp", ".cxx"}, path.Ext(file))
}

var (
	cDirective = plain.Pattern(`(?m)^[ \t]*#[ \t]*(\w*)[ \t]*(\w*)(\(?)(?:.*\\\n)*.*`)
	// These braces hold more of the top level.
	cOpenScope   = plain.Pattern(`\bnamespace\b[\w:\s]*$|\bextern\s*"~+"\s*$`)
	cName        = plain.Pattern(`(?:(\w+)(?:<[^()]*>)?::~?)?(\w+)\s*$`)
	cNotDefining = plain.Pattern(`\b(?:typedef|using|operator|extern\s+\w)`)
	cStatic      = plain.Pattern(`\bstatic\b`)
)

// scanCDefinitions adds what a file defines for others, and the names that it uses.
func scanCDefinitions(s source, f *facts) {
	own := map[string]bool{"main": true}
	statements := slices.Clone(s.code)
	for _, m := range s.find(cDirective()) {
		fill(statements[m.at[0]:m.at[1]], ' ')
		if m.group(1) != "define" {
			m.blank()
		} else if name := m.group(2); m.group(3) != "" && !isCompiled(s.path) && !isMacroName(name) {
			f.declare(cGroup(name), name) // so that a function which became a macro is not taken to be gone
		}
	}
	for head, end := range cTopLevel(statements) {
		owner, name := cDefinedBy(head, end)
		switch {
		case name == "":
		case owner != "":
			f.declare(cGroup(owner), name)
		case isCompiled(s.path) && cStatic().Match(head), name == "main":
			own[name] = true
		default:
			own[name] = isCompiled(s.path)
			f.declare(cGroup(name), name)
		}
	}
	f.Names = nameSet(usedInC(s, own))
}

func isMacroName(name string) bool { return name == strings.ToUpper(name) }

// cTopLevel yields the start of each statement outside any braces, and the { or ; that ends it.
func cTopLevel(code []byte) iter.Seq2[[]byte, byte] {
	return func(yield func([]byte, byte) bool) {
		const longestHead = 2000
		depth, start := 0, 0
		for i, c := range code {
			if c != '{' && c != '}' && c != ';' {
				continue
			}
			head := code[max(start, i-longestHead):i]
			start = i + 1
			switch {
			case c == '}' && hasAt(code, i-1, "\n"): // the branches of an #if may each have opened a brace
				depth = 0
			case c == '}':
				depth = max(0, depth-1)
			case depth == 0 && c == '{' && cOpenScope().Match(head):
			case depth == 0 && !yield(head, c):
				return
			case c == '{':
				depth++
			}
		}
	}
}

// cDefinedBy returns the function or the variable that a statement defines, with its class if it has one, or "".
func cDefinedBy(head []byte, end byte) (owner, name string) {
	declarator, _, hasValue := bytes.Cut(head, []byte("="))
	isFunction := bytes.Contains(declarator, []byte("("))
	if isFunction && end == ';' || cNotDefining().Match(head) {
		return "", ""
	}
	if isFunction {
		return cFunctionIn(head)
	}
	declarator, _, _ = bytes.Cut(declarator, []byte("["))
	words := strings.Fields(strings.ReplaceAll(string(declarator), "*", " "))
	isType := len(words) == 2 && slices.Contains([]string{"struct", "union", "enum", "class"}, words[0])
	if m := cName().FindSubmatch(declarator); m != nil && len(words) > 1 && !isType && (hasValue || end == ';') {
		return string(m[1]), string(m[2])
	}
	return "", ""
}

// cFunctionIn returns the first name before parentheses that is not a macro or an attribute.
func cFunctionIn(head []byte) (owner, name string) {
	depth, start := 0, 0
	for i, c := range head {
		if c == ')' {
			depth, start = depth-1, i+1
		} else if c == '(' {
			if depth++; depth > 1 {
				continue
			}
			m := cName().FindSubmatch(head[start:i])
			if m != nil && (len(m[1]) > 0 || isCFunction(string(m[2]), head[:i-len(m[0])])) {
				return string(m[1]), string(m[2])
			}
		}
	}
	return "", ""
}

// isCFunction tells a function's name from a macro's, and from a statement that was taken for the top level, which has no type before it.
func isCFunction(name string, before []byte) bool {
	isKeyword := slices.Contains([]string{"if", "for", "while", "switch", "__attribute__"}, name)
	return !isKeyword && !isMacroName(name) && len(bytes.TrimSpace(before)) > 0
}

// usedInC returns the names that other files may define. One after a dot or an arrow has the mark of a member.
func usedInC(s source, own map[string]bool) (names []string) {
	previous, previousEnd := "", 0
	isExtern := false
	s.words("", func(word string, at int) {
		between, end := s.code[previousEnd:at], at+len(word)
		isExtern = word == "extern" || isExtern && !bytes.ContainsAny(between, ";({")
		switch {
		case word[0] <= '9':
		case hasAt(s.code, at-1, ".") || hasAt(s.code, at-2, "->"):
			if hasAt(s.code, end, "(") {
				names = append(names, member+word)
			}
		case !isExtern && declaresVariable(previous, between, s.code[end:]):
			own[word] = true
		default:
			names = append(names, word)
		}
		previous, previousEnd = word, end
	})
	return slices.DeleteFunc(names, func(name string) bool { return own[name] })
}

// declaresVariable reports whether a name is that of a local, a parameter or a field, from what is around it.
func declaresVariable(previous string, between, after []byte) bool {
	switch previous {
	case "", "return", "else", "case", "do", "sizeof", "struct", "class", "new", "delete", "const", "typename":
		return false
	}
	after = bytes.TrimLeft(after, " \t")
	return len(bytes.Trim(between, " \t*&")) == 0 && len(after) > 0 && strings.IndexByte("=;,)[", after[0]) >= 0
}

func (r *resolver) linkCDefinitions(f facts) {
	names := strings.Fields(f.Names)
	uses := func(name string) bool {
		_, bare := slices.BinarySearch(names, name)
		_, called := slices.BinarySearch(names, member+name)
		return bare || called
	}
	for _, owner := range names {
		if strings.HasPrefix(owner, member) {
			continue
		}
		for name := range r.group(cGroup(owner)) {
			if name == owner {
				r.try(func() bool { return r.linkCDefinition(owner, name) })
			} else if uses(name) { // a guess, since any class may have a member of that name
				r.linkCDefinition(owner, name)
			}
		}
	}
}

func (r *resolver) linkCDefinition(owner, name string) bool {
	found := r.withoutTests(r.declaring(cGroup(owner), name))
	compiled := slices.DeleteFunc(slices.Clone(found), func(d declaration) bool { return !isCompiled(d.path) })
	r.linkNearest(compiled, name)
	return len(found) > 0
}
