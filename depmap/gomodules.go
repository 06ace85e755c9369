package depmap

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/plain"
)

// A goList is what the go command says of a repository's packages. Asking is
// slow, so it is kept until a go.mod or go.work changes.
type goList struct {
	Key     string                       `json:"key"`
	Dirs    map[string]map[string]string `json:"dirs"` // for each module, the directory of each import path that is in the repository
	Notices []string                     `json:"notices"`
}

// moduleDirs returns the directories of the modules that the go command would not pass over.
func moduleDirs(files map[string]bool) (dirs []string) {
	for file, exists := range files {
		if exists && path.Base(file) == "go.mod" && !strings.Contains("/"+file, "/testdata/") && !strings.Contains("/"+file, "/_") {
			dirs = append(dirs, path.Dir(file))
		}
	}
	slices.Sort(dirs)
	return dirs
}

// loadGo runs go/packages in a module. It downloads nothing, and changes no file of the user's.
func loadGo(ctx context.Context, repo *gitstore.Repo, module string, mode packages.LoadMode, tests bool) ([]*packages.Package, error) {
	return packages.Load(&packages.Config{
		Context: ctx, Dir: repo.Abs(module), Mode: mode, Tests: tests,
		Env: append(os.Environ(), "GOPROXY=off", "GONOPROXY=none", "GOSUMDB=off", "GOTOOLCHAIN=local", "GOFLAGS=-buildvcs=false", "GOPACKAGESDRIVER=off",
			"GOGC=400"), // which saves the go command a quarter of its time
	}, "./...")
}

func goFailure(module string, err error) string {
	text := plain.Line(err.Error())
	if _, stderr, found := strings.Cut(text, "stderr: "); found {
		text = stderr
	}
	return fmt.Sprintf("go cannot load %s, so its files were only parsed: %s", path.Join(module, "go.mod"), plain.Clip(text, 160))
}

// listGo returns last if it still holds. Unless it may ask, it returns nothing
// in its place, and the go.mod files alone decide.
func listGo(ctx context.Context, repo *gitstore.Repo, files map[string]bool, last goList, ask bool) goList {
	var manifests []string
	hasGo := false
	for file, exists := range files {
		if name := path.Base(file); exists && (name == "go.mod" || name == "go.work") {
			manifests = append(manifests, file)
		}
		hasGo = hasGo || strings.HasSuffix(file, ".go")
	}
	if !hasGo {
		return goList{}
	}
	program, missing := exec.LookPath("go")
	sum, mode := sha256.New(), packages.NeedName|packages.NeedFiles
	sum.Write([]byte(program))
	for _, file := range slices.Sorted(slices.Values(manifests)) {
		data, _ := os.ReadFile(repo.Abs(file)) // the go command will say if it cannot be read
		sum.Write(append([]byte(file), data...))
		// Following imports is slow, and finds more only where a module can lead into another.
		if path.Base(file) == "go.work" || bytes.Contains(data, []byte("=> .")) && !strings.Contains(file, "testdata/") {
			mode |= packages.NeedImports | packages.NeedDeps
		}
	}
	list, modules := goList{Key: hex.EncodeToString(sum.Sum(nil)[:12]), Dirs: map[string]map[string]string{}}, moduleDirs(files)
	switch {
	case list.Key == last.Key:
		return last
	case !ask:
		return goList{}
	case missing != nil:
		list.Notices = []string{"go is not on PATH, so Go files were only parsed"}
		return list
	case len(modules) == 0:
		list.Notices = []string{"there is no go.mod, so Go files were only parsed"}
	}
	var mutex sync.Mutex
	inParallel(ctx, len(modules), func(i int) {
		loaded, err := loadGo(ctx, repo, modules[i], mode, false)
		dirs := map[string]string{}
		for pkg := range packages.Postorder(loaded) {
			if dir, inside := repo.Rel(pkg.Dir); inside && pkg.Dir != "" {
				dirs[pkg.PkgPath] = dir
			} else if len(pkg.Errors) > 0 && pkg.ID == "./..." {
				err = pkg.Errors[0]
			}
		}
		mutex.Lock()
		defer mutex.Unlock()
		if list.Dirs[modules[i]] = dirs; err != nil {
			list.Notices = append(list.Notices, goFailure(modules[i], err))
		}
	})
	slices.Sort(list.Notices)
	return list
}

// goModules finds the directory behind an import path.
type goModules struct {
	listed map[string]map[string]string // see goList
	found  map[[2]string]string
	// What the go.mod files say, for whatever the go command did not list: a
	// package of another platform, a new one, or everything if it failed.
	roots map[string]map[string]string // for each module, the directory of each module path that it names
}

func (r *resolver) goRoots() map[string]map[string]string {
	if r.gomods.roots != nil {
		return r.gomods.roots
	}
	r.gomods.roots = map[string]map[string]string{}
	for file, ghost := range r.filesNamed("go.mod") {
		if ghost {
			continue
		}
		dir, data := path.Dir(file), r.manifestText(file)
		roots := map[string]string{modfile.ModulePath(data): dir} // which reads even a broken file
		if parsed, err := modfile.Parse(file, data, nil); err == nil {
			for _, replace := range parsed.Replace {
				if replace.New.Version == "" && !path.IsAbs(replace.New.Path) {
					roots[replace.Old.Path] = path.Join(dir, replace.New.Path)
				}
			}
		}
		r.gomods.roots[dir] = roots
	}
	return r.gomods.roots
}

// goPackageDir returns the directory of an imported package, or "" if it is not in the repository.
// Own is the go.mod of the importing file.
func (r *resolver) goPackageDir(own, importPath string) string {
	if strings.HasPrefix(importPath, ".") {
		return path.Join(r.dir, importPath)
	}
	key := [2]string{own, importPath}
	dir, known := r.gomods.found[key]
	if !known {
		dir = r.findGoPackage(own, importPath)
		r.gomods.found[key] = dir
	}
	return dir
}

func (r *resolver) findGoPackage(own, importPath string) string {
	if dir, listed := r.gomods.listed[path.Dir(own)][importPath]; listed && own != "" {
		return dir
	}
	hasPackage := func(dir string) bool { return len(r.group(goGroup(dir))) > 0 }
	modules := slices.Sorted(maps.Keys(r.goRoots()))
	if own != "" {
		modules = append([]string{path.Dir(own)}, modules...)
	}
	for _, module := range modules {
		for _, prefix := range above(importPath) {
			rest := strings.TrimPrefix(importPath, prefix)
			if prefix == "." { // the standard library's paths have no prefix
				prefix, rest = "std", importPath
			}
			if root, named := r.goRoots()[module][prefix]; named && hasPackage(path.Join(root, rest)) {
				return path.Join(root, rest)
			}
		}
	}
	// With no module to go by, the end of the path must do. One without a slash is the standard library's.
	for rest, found := importPath, own == "" || r.goRoots()[path.Dir(own)][""] != ""; found; {
		if _, rest, found = strings.Cut(rest, "/"); found && hasPackage(rest) {
			return rest
		}
	}
	return ""
}
