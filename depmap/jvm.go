package depmap

import (
	"bytes"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

// Java and Kotlin share their packages, so each can use the other's classes.
func jvm() []language {
	java := language{name: "Java", extensions: ".java", syntax: cLike(`"""`, `"`, `'`), scan: scanJVM, resolve: resolveJVM, byDeclaration: true}
	kotlin := java
	kotlin.name, kotlin.extensions, kotlin.syntax.nested = "Kotlin", ".kt .kts", true
	kotlin.syntax.special = func(text []byte, i int) (start, end, next int) {
		if hasAt(text, i, `"""`) { // which has no escapes
			end, next = until(text, i+3, `"""`)
		}
		return i + 3, end, next
	}
	return []language{java, kotlin}
}

var (
	jvmHeader      = plain.Pattern(`(?m)(?:^|;)\s*(package|import)\s+(?:static\s+)?([\w.` + "`" + `]+\*?)`)
	jvmDeclaration = plain.Pattern(`(?:^|[^\w.:])(?:(?:enum\s+class|class|interface|enum|record|object|typealias)\s+([A-Z]\w*)` +
		`|(?:fun\s+interface)\s+(\w+)|(private\s+(?:\w+\s+)*)?(?:fun|va[lr])\s+(?:<[^(\n]*?>\s+)?(?:[\w.<>?*, ]+\.)?(\w+))`)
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
	var inner []string // nested types, and Kotlin's members and locals, hide the package's names
	for _, m := range s.find(jvmDeclaration()) {
		name, before := m.group(1)+m.group(2)+m.group(4), s.code[:m.at[1]]
		inParentheses := m.group(4) != "" && bytes.LastIndexByte(before, '(') > bytes.LastIndexByte(before, ')')
		if depth(m.at[1]) == 0 && m.group(3) == "" && !inParentheses {
			f.declare(jvmGroup(pkg), name)
		} else {
			inner = append(inner, name)
		}
	}
	var names []string
	s.words(".", func(word string, at int) {
		first, _, _ := strings.Cut(word, ".")
		end := at + len(word)
		if last := word[strings.LastIndexByte(word, '.')+1:]; isKotlin && at >= body && (hasAt(s.code, end, "(") || hasAt(s.code, end, " {")) {
			names = append(names, last) // a top-level function, perhaps an extension
		}
		if at >= body && isCapital(first) {
			names = append(names, first)
		} else if at >= body && first != "" && strings.Count(word, ".") >= 2 && strings.ToLower(word) != word {
			names = append(names, word) // perhaps a class by its whole name
		}
	})
	f.Names = nameSet(slices.DeleteFunc(names, func(name string) bool { return slices.Contains(inner, name) }))
	return f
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
		if !slices.Contains(imported, name) {
			r.try(func() bool { return r.linkName(name, name, groups...) || r.linkQualified(name, jvmGroup) })
		}
	}
}
