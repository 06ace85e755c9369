package depmap

import (
	"errors"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/git-know/git-know/internal/plain"
)

// A language says how to scan a file, and how to resolve what it refers to.
type language struct {
	name       string
	extensions string
	syntax     syntax
	scan       func(source) facts
	// resolve calls r.link or r.external for everything that the file refers to.
	resolve func(r *resolver, f facts)
	// byDeclaration is set if it never resolves by a file's name, so that adding a file affects only who uses its declarations.
	byDeclaration bool
	// indirect is set if a file can depend on a declaration without holding its name, as through a re-export.
	indirect bool
	// unseen is how its files commonly use each other without the map's knowing. It is empty if every use needs an import.
	unseen string
}

var languageByExtension = sync.OnceValue(func() map[string]*language {
	table := map[string]*language{}
	single := []language{golang(), python(), rust(), csharp(), php(), swift(), dart(), elixir(), scala()}
	for _, l := range slices.Concat(single, javascript(), jvm(), cFamily(), ruby()) {
		for extension := range strings.FieldsSeq(l.extensions) {
			table[extension] = &l
		}
	}
	return table
})

func languageOf(file string) *language { return languageByExtension()[path.Ext(file)] }

// isManifest reports whether a file says how others resolve, so that a change to it affects them all.
func isManifest(file string) bool {
	switch name := path.Base(file); name {
	case "go.mod", "go.work", "package.json", "pnpm-workspace.yaml", "lerna.json", "Cargo.toml", "pubspec.yaml", "Package.swift":
		return true
	default:
		return strings.HasSuffix(name, ".csproj") || strings.HasSuffix(name, ".json") && (strings.HasPrefix(name, "tsconfig") || strings.HasPrefix(name, "jsconfig"))
	}
}

// isMapped reports whether the map covers a file. It is stored and printed as
// JSON, which cannot hold a name that is not UTF-8.
func isMapped(file string) bool { return isRelevant(file) && utf8.ValidString(file) }

// mappedAmong returns the files that the map covers, once each, in their order.
func mappedAmong(files []string) []string {
	mapped, seen := []string{}, map[string]bool{}
	for _, file := range files {
		if !seen[file] && isMapped(file) {
			seen[file], mapped = true, append(mapped, file)
		}
	}
	return mapped
}

// isRelevant reports whether a file is source, a manifest, or text that source can import, and is the project's own.
func isRelevant(file string) bool {
	switch path.Ext(file) {
	case ".json", ".jsonc", ".css", ".scss", ".sass", ".less", ".svg", ".graphql", ".gql", ".html", ".inc", ".def":
	default:
		if languageOf(file) == nil && !isManifest(file) && !slices.Contains(pythonProjectFiles, path.Base(file)) {
			return false
		}
	}
	return !isVendored(file)
}

func isVendored(file string) bool {
	for dir := range strings.SplitSeq(path.Dir(file), "/") {
		switch dir {
		case "vendor", "_vendor", "node_modules", "bower_components", "third_party", "third-party", "site-packages", ".venv", "Pods":
			return true
		}
	}
	return strings.HasSuffix(file, ".min.js")
}

// facts are what one file says, whatever the others do.
type facts struct {
	// Declares has the names that the file adds to each group, such as a package or a namespace.
	Declares map[string][]string `json:"d,omitempty"`
	Imports  []ref               `json:"i,omitempty"`
	Scopes   []string            `json:"s,omitempty"` // the groups that it is inside
	Names    string              `json:"n,omitempty"` // the bare names that it uses, between spaces
	Traits   traits              `json:"t,omitzero"`
	Problem  string              `json:"p,omitempty"`
}

// A ref is one import.
type ref struct {
	Spec    string   `json:"s"`
	Symbols []string `json:"y,omitempty"`
	Kind    string   `json:"k,omitempty"` // the language's own distinction
}

func (f *facts) declare(group, name string) {
	if f.Declares == nil {
		f.Declares = map[string][]string{}
	}
	f.Declares[group] = append(f.Declares[group], name)
}

// A mark is something true of a whole file. It is declared as a group, so that one query finds the files that have it.
type mark string

const (
	isPart         mark = "mark:part"     // of a Dart library
	hasMethods     mark = "mark:methods"  // in Go, whose uses the syntax does not always show
	computesImport mark = "mark:computed" // it imports by a name that is made at run time
)

func (f *facts) mark(m mark) { f.declare(string(m), string(m)) }

const scannerFault = "could not be parsed"

// scanFile returns a file's facts, and false if it is binary.
func scanFile(file string, data []byte) (f facts, isText bool) {
	defer func() { // a fault in a scanner costs one file's edges
		if recover() != nil {
			f, isText = facts{Problem: scannerFault}, true
		}
	}()
	// Text that is not UTF-8 is scanned as it is, since what matters in it is ASCII.
	data, err := plain.Decode(data)
	if errors.Is(err, plain.ErrNotText) {
		return facts{Problem: "binary, or UTF-16 with no byte-order mark, left out"}, false
	}
	l := languageOf(file)
	if l == nil {
		return facts{Problem: manifestProblem(file, data)}, true
	}
	f = l.scan(newSource(file, data, l.syntax))
	for group, names := range f.Declares {
		slices.Sort(names)
		f.Declares[group] = slices.Compact(names)
	}
	return f, true
}

// nameSet joins distinct names for facts.Names.
func nameSet(names []string) string {
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}
