package gitstore

import (
	"bytes"
	"context"
	"os"
	"path"
	"path/filepath"

	configfile "github.com/go-git/go-git/v5/plumbing/format/config"
)

// Superproject returns the work tree that has this one as a submodule, or nil.
func (r *Repo) Superproject(ctx context.Context) *Repo {
	outer, err := Find(ctx, filepath.Dir(r.root))
	if err != nil || outer.root == r.root {
		return nil
	}
	inner, _ := outer.Rel(r.root)
	for _, module := range parsedConfig(outer.Abs(".gitmodules")).Section("submodule").Subsections {
		if path.Clean(module.Option("path")) == inner {
			return outer
		}
	}
	return nil
}

// Bare reports whether this is no work tree, but the directory whose .git is a bare clone or points at one.
func (r *Repo) Bare() bool {
	if r.Linked() || exists(filepath.Join(r.gitDir, "index")) { // which spares most hooks the parsing
		return false
	}
	for _, file := range []string{"config.worktree", "config"} {
		if bare := parsedConfig(filepath.Join(r.gitDir, file)).Section("core").Option("bare"); bare != "" {
			return bare == "true"
		}
	}
	return false
}

// parsedConfig returns as much as can be read of one file in git's config format.
func parsedConfig(path string) *configfile.Config {
	file := configfile.New()
	if data, err := os.ReadFile(path); err == nil {
		_ = configfile.NewDecoder(bytes.NewReader(data)).Decode(file)
	}
	return file
}
