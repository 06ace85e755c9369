package depmap

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

// Rails and other autoloaders find a constant's file by its name, so its use is the only sign of the edge.

// rubyConstant is the Kind of a use of a constant. Its Symbols are the classes and modules around it, the outermost first.
const rubyConstant = "constant"

func rubyGroup(constant string) string { return "rb:" + constant }

var (
	rubyToken = plain.Pattern(`(?m)(?:^|;)[ \t]*(?:(class|module)[ \t]+((?:::)?[A-Z][\w:]*)([ \t]*<)?|(end)\b|([A-Z]\w*)[ \t]*(?:\|\|)?=\s)` +
		`|\b(belongs_to|has_one|has_many|has_and_belongs_to_many)[ \t(]+:(\w+)|((?:::)?\b[A-Z]\w*(?:::[A-Z]\w*)*)|\bclass_name(?::|\s*=>)\s*["'](~+)`)
	// The options of an association, on its line and those that continue it.
	railsOptions = plain.Pattern(`^(?:[^\n]*,[ \t]*\n)*[^\n]*`)
	// An association with one of these does not take its class from its name.
	railsOtherClass = plain.Pattern(`\b(?:class_name|polymorphic|source)\b`)
)

// Projects reopen these, and do not define them.
const rubyCoreClasses = " Array Class Comparable Date DateTime Dir Enumerable Enumerator Exception FalseClass File Float Hash IO Integer Kernel Method Module" +
	" NilClass Numeric Object Pathname Proc Process Range Regexp Set String Struct Symbol Thread Time TrueClass "

// A rubyScope is a class or a module that is open.
type rubyScope struct {
	name     string
	indent   int
	declared bool // by this file, which does not just reopen it
}

type rubyScanner struct {
	*facts
	open []rubyScope
	seen map[string]bool
}

// scanRubyConstants tells which end closes a class by its indentation, since Ruby's grammar is too loose to count them.
func scanRubyConstants(s source, f *facts) {
	r, indent := rubyScanner{facts: f, seen: map[string]bool{}}, s.indents()
	var pending []rubyScope // a class opens after its superclass has been named
	for _, m := range s.find(rubyToken()) {
		if m.group(8) == "" || !follows(s.code, m.at[0], "<") {
			r.open, pending = append(r.open, pending...), nil
		}
		switch {
		case m.group(1) != "" && len(r.open) < maxNesting:
			pending = []rubyScope{r.define(s.path, m.group(2), m.group(3) != "", indent(m.at[0]))}
		case m.group(4) != "":
			if last := len(r.open) - 1; last >= 0 && indent(m.at[0]) <= r.open[last].indent {
				r.open = r.open[:last]
			}
		case m.group(5) != "":
			r.declare(rubyGroup(r.inside(m.group(5))), r.inside(m.group(5)))
		case m.group(6) != "":
			r.useAssociation(m)
		case m.group(9) != "":
			r.use(m.literal(9))
		case m.group(8) != "" && isRubyConstant(s.code, m.at[0], m.at[1]):
			r.use(m.group(8))
		}
	}
}

// follows reports whether the code before an offset ends in a mark, but for spaces.
func follows(code []byte, at int, mark string) bool {
	return bytes.HasSuffix(bytes.TrimRight(code[:at], " \t"), []byte(mark))
}

// isRubyConstant is false for a method, a symbol, a key or a variable that starts with a capital.
func isRubyConstant(code []byte, start, end int) bool {
	if start > 0 && (isWord(code[start-1]) || strings.IndexByte(".:@$)", code[start-1]) >= 0) {
		return false
	}
	return !hasAt(code, end, ":") || hasAt(code, end, "::")
}

func (r *rubyScanner) inside(name string) string {
	if whole, fromTop := strings.CutPrefix(name, "::"); fromTop || len(r.open) == 0 {
		return whole
	}
	return clipName(r.open[len(r.open)-1].name + "::" + name)
}

// define opens a class or a module. Many files open the same one, so it is declared only by one that has its
// name, gives its superclass, or has declared the one around it.
func (r *rubyScanner) define(file, name string, hasSuperclass bool, indent int) rubyScope {
	if cut := strings.LastIndex(name, "::"); cut > 0 {
		r.use(name[:cut])
	}
	scope := rubyScope{name: r.inside(name), indent: indent}
	isNested := len(r.open) > 0 && r.open[len(r.open)-1].declared
	isCore := strings.Contains(rubyCoreClasses, " "+scope.name+" ")
	if scope.declared = !isCore && (hasSuperclass || isNested || isNamedAfter(file, lastPart(name, "::"))); scope.declared {
		r.declare(rubyGroup(scope.name), scope.name)
	}
	return scope
}

// isNamedAfter reports whether a file is where an autoloader would look: admin/api_key.rb for Admin::APIKey.
func isNamedAfter(file, constant string) bool {
	squashed := strings.NewReplacer("_", "", "-", "", "::", "/")
	stem := strings.TrimSuffix(file, path.Ext(file))
	return strings.HasSuffix(strings.ToLower(squashed.Replace("/"+stem)), strings.ToLower(squashed.Replace("/"+constant)))
}

func (r *rubyScanner) use(name string) {
	var nesting []string
	for _, scope := range r.open {
		nesting = append(nesting, scope.name)
	}
	if key := r.inside("") + " " + name; !r.seen[key] {
		r.seen[key], r.Imports = true, append(r.Imports, ref{Spec: name, Symbols: nesting, Kind: rubyConstant})
	}
}

// useAssociation uses the class that has_many :line_items stands for.
func (r *rubyScanner) useAssociation(m match) {
	const longestOptions = 500
	if railsOtherClass().Match(railsOptions().Find(m.code[m.at[1]:min(len(m.code), m.at[1]+longestOptions)])) {
		return
	}
	var class string
	for word := range strings.FieldsFuncSeq(m.group(7), func(c rune) bool { return c == '_' }) {
		class += strings.ToUpper(word[:1]) + word[1:]
	}
	if !strings.HasSuffix(m.group(6), "many") {
		r.use(class)
		return
	}
	// Of the singulars that a plural may have, only the right one will be found.
	for _, ending := range [][2]string{{"ies", "y"}, {"es", ""}, {"s", ""}, {"People", "Person"}, {"Children", "Child"}} {
		if stem, found := strings.CutSuffix(class, ending[0]); found {
			r.use(stem + ending[1])
		}
	}
}

// linkRubyConstant looks for a constant from the innermost scope outwards, and takes the longest part of it that is declared.
func (r *resolver) linkRubyConstant(name string, nesting []string) bool {
	name, fromTop := strings.CutPrefix(name, "::")
	prefixes := []string{""}
	for _, scope := range nesting {
		if !fromTop {
			prefixes = append(prefixes, scope+"::")
		}
	}
	for _, prefix := range slices.Backward(prefixes) {
		for end := len(name); end > 0; end = strings.LastIndex(name[:end], "::") {
			if r.linkRubyDeclaration(prefix + name[:end]) {
				return true
			}
		}
	}
	return false
}

func (r *resolver) linkRubyDeclaration(constant string) bool {
	found := r.withoutTests(r.declaring(rubyGroup(constant), constant))
	named := slices.DeleteFunc(slices.Clone(found), func(d declaration) bool { return !isNamedAfter(d.path, constant) })
	return r.linkNearest(named, constant) || r.linkNearest(found, constant)
}
