package depmap

import (
	"context"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"os/exec"
	"path"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/plain"
)

// addTypes replaces the edges of each Go file that type-checks with exact ones.
// The rest keep their parsed edges.
func (m *Map) addTypes(ctx context.Context, repo *gitstore.Repo, modules []string) {
	if _, err := exec.LookPath("go"); err != nil { // a notice already says so
		return
	}
	t := typedMap{parsed: m, repo: repo, uses: map[string]map[string][]string{}, built: map[string]bool{}, paths: map[string]string{}}
	var broken []string
	for _, module := range modules {
		// NeedDeps checks the dependencies from source, which is far quicker than compiling them.
		loaded, err := loadGo(ctx, repo, module, packages.LoadAllSyntax, true)
		if err != nil && !slices.Contains(m.Notices, goFailure(module, err)) {
			m.Notices = append(m.Notices, goFailure(module, err))
		}
		for pkg := range packages.Postorder(loaded) {
			for _, file := range pkg.GoFiles {
				t.built[t.mapped(file)] = true
			}
		}
		for _, pkg := range loaded {
			if pkg.IllTyped {
				broken = append(broken, pkg.PkgPath)
			} else {
				t.add(pkg)
			}
		}
	}
	if broken = slices.Compact(slices.Sorted(slices.Values(broken))); len(broken) > 0 {
		m.Notices = append(m.Notices, fmt.Sprintf("%s did not compile, and only parsing was used: %s", plain.Count(len(broken), "Go package"), plain.List(broken, 3)))
	}
	t.merge()
}

type typedMap struct {
	parsed *Map
	repo   *gitstore.Repo
	uses   map[string]map[string][]string // for each checked file, the symbols that it uses of each other one
	built  map[string]bool                // the files that are part of this platform's build
	paths  map[string]string
}

// mapped returns a file's path in the map, or "".
func (t *typedMap) mapped(abs string) string {
	file, known := t.paths[abs]
	if !known {
		file, _ = t.repo.Rel(abs)
		if _, inMap := t.parsed.Needs[file]; !inMap {
			file = ""
		}
		t.paths[abs] = file
	}
	return file
}

func (t *typedMap) add(pkg *packages.Package) {
	// Line directives lead from cgo's output back to its source, but also from a generated file away to its grammar.
	fileOf := func(pos token.Pos) string {
		if file := t.mapped(pkg.Fset.PositionFor(pos, false).Filename); file != "" {
			return file
		}
		return t.mapped(pkg.Fset.Position(pos).Filename)
	}
	for _, abs := range pkg.GoFiles {
		if file := t.mapped(abs); file != "" && t.uses[file] == nil {
			t.uses[file] = map[string][]string{}
		}
	}
	for ident, object := range pkg.TypesInfo.Uses {
		if _, isPackage := object.(*types.PkgName); isPackage || !object.Pos().IsValid() {
			continue
		}
		if from, to := fileOf(ident.Pos()), fileOf(object.Pos()); t.uses[from] != nil && to != "" && from != to {
			t.uses[from][to] = append(t.uses[from][to], object.Name())
		}
	}
}

func (t *typedMap) merge() {
	m := t.parsed
	// The checker knows nothing of other platforms' files, or of an import for its side effects.
	m.Edges = slices.DeleteFunc(m.Edges, func(e Edge) bool {
		_, exact := t.uses[e.From][e.To]
		return t.uses[e.From] != nil && (exact || t.built[e.To] && (len(e.Symbols) > 0 || path.Dir(e.From) == path.Dir(e.To)))
	})
	for from, uses := range t.uses {
		for to, symbols := range uses {
			m.Edges = append(m.Edges, Edge{From: from, To: to, Symbols: slices.Compact(slices.Sorted(slices.Values(symbols)))})
		}
	}
	slices.SortFunc(m.Edges, compareEdges)
	for file := range maps.Keys(m.Needs) {
		m.Needs[file] = nil
	}
	for _, e := range m.Edges {
		m.Needs[e.From] = append(m.Needs[e.From], e.To)
	}
}
