package gitstore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/git-know/git-know/internal/safefile"
)

// ErrNoRepository means that a directory is not inside a git work tree.
var ErrNoRepository = errors.New("not inside a git work tree; change to one, or create one with `git init`")

// A Repo is one work tree of a git repository.
type Repo struct {
	root      string
	gitDir    string // this work tree's own
	commonDir string // shared by all work trees
	git       runner
}

// Find returns the work tree that holds dir. In the usual case it starts no process.
func Find(ctx context.Context, dir string) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	if os.Getenv("GIT_DIR") != "" || os.Getenv("GIT_WORK_TREE") != "" || os.Getenv("GIT_CEILING_DIRECTORIES") != "" {
		return askGit(ctx, dir)
	}
	for root := dir; ; root = filepath.Dir(root) {
		gitDir := filepath.Join(root, ".git")
		info, err := os.Stat(gitDir)
		if err != nil {
			if root == filepath.Dir(root) {
				return nil, ErrNoRepository
			}
			continue
		}
		if !info.IsDir() {
			gitDir = pointedAt(gitDir, "gitdir: ")
		}
		// Git decides whether to trust another user's repository, and what a broken one means.
		if !ownedByUser(filepath.Join(root, ".git"), info) || gitDir == "" || !exists(filepath.Join(gitDir, "HEAD")) {
			return askGit(ctx, dir)
		}
		repo := &Repo{root: root, gitDir: gitDir, commonDir: gitDir, git: runner{dir: root}}
		if common := pointedAt(filepath.Join(gitDir, "commondir"), ""); common != "" {
			repo.commonDir = common
		}
		return repo, nil
	}
}

// pointedAt returns the directory that a file names, or "" if there is none.
func pointedAt(file, prefix string) string {
	data, err := os.ReadFile(file)
	path, ok := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if err != nil || !ok {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	return resolve(path)
}

func askGit(ctx context.Context, dir string) (*Repo, error) {
	git := runner{dir: dir, env: append(os.Environ(), "LC_ALL=C")}
	out, err := git.run(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
	if err != nil {
		if strings.Contains(err.Error(), "not a git repository") || strings.Contains(err.Error(), "work tree") {
			return nil, ErrNoRepository
		}
		return nil, err
	}
	paths := strings.Split(out, "\n")
	if len(paths) != 3 {
		return nil, fmt.Errorf("cannot use a repository whose path has a newline: %q", dir)
	}
	repo := &Repo{root: resolve(paths[0]), gitDir: resolve(paths[1]), commonDir: resolve(paths[2])}
	repo.git.dir = repo.root
	if os.Getenv("GIT_DIR") != "" || os.Getenv("GIT_WORK_TREE") != "" {
		// The caller's values may be relative to a directory that git no longer runs in.
		repo.git.env = environWithout("GIT_DIR="+repo.gitDir, "GIT_WORK_TREE="+repo.root)
	}
	return repo, nil
}

// Root is the top of the work tree, with symbolic links resolved.
func (r *Repo) Root() string { return r.root }

// IsRoot reports whether a clean path is the Root, which on macOS may have been typed in another case.
func (r *Repo) IsRoot(path string) bool { return safefile.SamePath(path, r.root) }

// StateDir holds the local state that all of a repository's work trees share.
func (r *Repo) StateDir() string { return filepath.Join(r.commonDir, "know") }

// TreeStateDir holds the local state of this work tree alone.
func (r *Repo) TreeStateDir() string { return filepath.Join(r.gitDir, "know") }

// Abs returns the absolute form of a repository-relative path.
func (r *Repo) Abs(path string) string { return filepath.Join(r.root, filepath.FromSlash(path)) }

// Rel returns the repository-relative form of an absolute path, which need not
// exist. It reports false for a path outside the work tree or inside .git.
func (r *Repo) Rel(path string) (string, bool) {
	path = filepath.Clean(path)
	if !mayIgnoreCase && r.isPlainDir(filepath.Dir(path)) {
		return r.below(path)
	}
	// The last element is resolved only as a last resort: a tracked link is a file of its own.
	rel, ok := r.below(filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path)))
	if !ok {
		return r.below(resolve(path))
	}
	return rel, true
}

// isPlainDir reports whether a path leads into the work tree through no link. It spares most paths the resolving of the root.
func (r *Repo) isPlainDir(dir string) bool {
	for ; len(dir) > len(r.root); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
			return false
		}
	}
	return dir == r.root
}

// mayIgnoreCase says that a path can reach a file here, and yet not be git's name for it.
const mayIgnoreCase = runtime.GOOS == "darwin" || runtime.GOOS == "windows"

func (r *Repo) below(path string) (string, bool) {
	if n := len(r.root); len(path) >= n && r.IsRoot(path[:n]) {
		path = r.root + path[n:]
	}
	rel, err := filepath.Rel(r.root, path)
	if err != nil || !filepath.IsLocal(rel) {
		return "", false
	}
	if mayIgnoreCase {
		rel = safefile.Spelling(r.root, rel)
	}
	rel = filepath.ToSlash(rel)
	return rel, rel != ".git" && !strings.HasPrefix(rel, ".git/")
}

// resolve follows the symbolic links in as much of path as exists.
func resolve(path string) string {
	path = filepath.Clean(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Worktrees returns the repository's work trees that are on disk, the main one
// first if it has one. In its place may be a directory that is [Repo.Bare].
func (r *Repo) Worktrees(ctx context.Context) ([]*Repo, error) {
	out, err := r.git.run(ctx, "worktree", "list", "--porcelain", "-z")
	if err != nil {
		return nil, err
	}
	var trees []*Repo
	listed := false
	for _, field := range fields(out) {
		path, ok := strings.CutPrefix(field, "worktree ")
		if above := filepath.Dir(path); ok && pointedAt(filepath.Join(above, ".git"), "gitdir: ") == resolve(path) {
			path = above // git names a bare clone by its git directory
		}
		if !ok || !exists(filepath.Join(path, ".git")) {
			continue
		}
		tree, err := Find(ctx, path)
		if err != nil {
			return nil, err
		}
		trees = append(trees, tree)
		listed = listed || r.IsRoot(tree.root)
	}
	if !listed { // git names a submodule's work tree by its git directory
		trees = append([]*Repo{r}, trees...)
	}
	return trees, nil
}

// Linked reports whether this is a work tree made by `git worktree add`.
func (r *Repo) Linked() bool { return r.gitDir != r.commonDir }
