package depmap

import (
	"bytes"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

// Java and Kotlin share their packages, so each can use the other's classes.
func jvm() []language {
	java := language{name: "Java", extensions: ".java", syntax: cLike(`"""`, `"`, `'`), scan: scanJVM, resolve: resolveJVM, byDeclaration: true,
		unseen: "reflection, injection, or types that are never named"}
	kotlin := java
	kotlin.name, kotlin.extensions, kotlin.syntax.nested = "Kotlin", ".kt .kts", true
	kotlin.syntax.compound = func(m *masker, i int) (next int) {
		if hasAt(m.text, i, `"""`) {
			for next = m.template(i+3, template{close: `"""`, hole: "${", names: true, raw: true}); hasAt(m.text, next, `"`); {
				next++
			}
		} else if m.text[i] == '"' {
			next = m.template(i+1, template{close: `"`, hole: "${", names: true, oneLine: true})
		}
		return next
	}
	return []language{java, kotlin}
}

var (
	jvmHeader      = plain.Pattern(`(?m)(?:^|;)\s*(package|import)\s+(?:static\s+)?([\w.` + "`" + `]+\*?)`)
	jvmDeclaration = plain.Pattern(`(?:^|[^\w.:])(?:(?:enum\s+class|class|interface|enum|record|object|typealias)\s+([A-Z]\w*)` +
		`|(?:fun\s+interface)\s+(\w+)|(private\s+(?:\w+\s+)*)?(fun|va[lr])\s+(?:<[^(\n]*?>\s+)?([\w.<>?*, ]+\.)?(\w+))`)
	// What a lambda, a loop or a destructuring declaration binds.
	kotlinBinding = plain.Pattern(`\{([\w\s,()]+)->|\bfor\s*\(([\w\s,()]+?)\sin\b|\bva[lr]\s*\(([\w\s,]+)\)`)
)

func jvmGroup(pkg string) string { return "jvm:" + pkg }

func scanJVM(s source) (f facts) {
	pkg, body := "", 0
	for _, m := range s.find(jvmHeader()) {
		if name := strings.ReplaceAll(m.group(2), "`", ""); m.group(1) == "package" {
			pkg = name
		} else {
			f.Imports = append(f.Imports, ref{Spec: name})
		}
		body = m.at[1]
	}
	f.Scopes = []string{pkg}
	isKotlin, depth := !strings.HasSuffix(s.path, ".java"), s.depths()
	inner := map[string]bool{} // nested types, and Kotlin's members and locals, hide the package's names
	inParentheses, done := false, 0
	for _, m := range s.find(jvmDeclaration()) {
		if last := bytes.LastIndexAny(s.code[done:m.at[1]], "()"); last >= 0 {
			inParentheses = s.code[done+last] == '('
		}
		done = m.at[1]
		name := m.group(1) + m.group(2) + m.group(6)
		if depth(m.at[1]) > 0 || m.group(3) != "" || m.group(6) != "" && inParentheses {
			inner[name], inner[kotlinValue+name] = true, true
			continue
		}
		if f.declare(jvmGroup(pkg), name); isKotlin && strings.HasPrefix(m.group(4), "va") && m.group(5) == "" {
			f.declare(jvmGroup(pkg), kotlinValue+name)
		}
	}
	var names []string
	s.words(".", func(word string, at int) {
		first, _, _ := strings.Cut(word, ".")
		if at >= body && isCapital(first) {
			names = append(names, first)
		} else if at >= body && first != "" && strings.Count(word, ".") >= 2 && strings.ToLower(word) != word {
			names = append(names, word) // perhaps a class by its whole name
		}
	})
	if isKotlin {
		names = append(names, usedInKotlin(source{s.path, s.text[body:], s.code[body:]}, inner)...)
	}
	f.Names = nameSet(slices.DeleteFunc(names, func(name string) bool { return inner[name] }))
	return f
}

// A top-level val or var is declared and used with this mark, because a bare name cannot mean a function.
const kotlinValue = member

// usedInKotlin returns the names that may be top-level functions and values, and adds parameters to inner.
func usedInKotlin(s source, inner map[string]bool) (names []string) {
	for _, m := range s.find(kotlinBinding()) {
		for name := range strings.FieldsFuncSeq(m.group(1)+m.group(2)+m.group(3), func(r rune) bool { return r < 0x80 && !isWord(byte(r)) }) {
			inner[kotlinValue+name] = true
		}
	}
	s.words(".", func(word string, at int) {
		first, _, dotted := strings.Cut(word, ".")
		end := at + len(word)
		called := hasAt(s.code, end, "(") || hasAt(s.code, end, " {") || hasAt(s.code, at-2, "::")
		if called {
			names = append(names, word[strings.LastIndexByte(word, '.')+1:]) // perhaps an extension
		}
		before := bytes.TrimRight(s.code[:at], " \t\r\n")
		isLabel := hasAt(s.code, end, " = ") && (bytes.HasSuffix(before, []byte("(")) || bytes.HasSuffix(before, []byte(",")))
		switch {
		case first == "" || isCapital(first) || first[0] <= '9' || isLabel || called && !dotted:
		case hasAt(s.code, end, ":") && !hasAt(s.code, end, "::"):
			inner[kotlinValue+word] = true
		default:
			names = append(names, kotlinValue+first)
		}
	})
	return names
}

// linkQualified links to a dotted name, which may go on into the members of a type.
func (r *resolver) linkQualified(name string, groupOf func(string) string) bool {
	parts := strings.Split(name, ".")
	for i := len(parts) - 1; i >= 1; i-- {
		if r.linkName(parts[i], parts[i], groupOf(strings.Join(parts[:i], "."))) {
			return true
		}
	}
	return false
}

func resolveJVM(r *resolver, f facts) {
	var groups, imported []string
	for _, pkg := range f.Scopes {
		groups = append(groups, jvmGroup(pkg))
	}
	for _, imp := range f.Imports {
		name, all := strings.CutSuffix(imp.Spec, ".*")
		if all && len(r.group(jvmGroup(name))) > 0 {
			groups = append(groups, jvmGroup(name))
			continue
		}
		imported = append(imported, name[strings.LastIndexByte(name, '.')+1:])
		r.imports(imp.Spec, func() bool { return r.linkQualified(name, jvmGroup) })
	}
	for name := range strings.FieldsSeq(f.Names) {
		if symbol, isValue := strings.CutPrefix(name, kotlinValue); !slices.Contains(imported, symbol) {
			r.try(func() bool { return r.linkName(name, symbol, groups...) || !isValue && r.linkQualified(name, jvmGroup) })
		}
	}
}
