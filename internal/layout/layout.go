// Package layout says whose memory serves a directory: its own repository's, a
// superproject's, or those of the repositories in a folder.
package layout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
)

// Find is gitstore.Find, but a submodule that is not set up belongs to a superproject that is.
func Find(ctx context.Context, dir string) (*gitstore.Repo, error) {
	own, err := gitstore.Find(ctx, dir)
	if err != nil {
		return nil, err
	}
	for repo := own; repo != nil; repo = repo.Superproject(ctx) {
		if repo.Enabled() {
			return repo, nil
		}
	}
	return own, nil
}

// ForCommand is Find with an error that, in a folder of repositories, says where to go.
func ForCommand(ctx context.Context, dir string) (*gitstore.Repo, error) {
	repo, err := Find(ctx, dir)
	if !errors.Is(err, gitstore.ErrNoRepository) {
		return repo, err
	}
	if members := Members(ctx, dir); len(members) > 0 {
		return nil, inFolder(Names(members))
	}
	return nil, err
}

type inFolder string

func (names inFolder) Error() string {
	return "this folder is no repository, and each one in it has its own memory; change to one of: " + string(names)
}

func (inFolder) Unwrap() error { return gitstore.ErrNoRepository }

// SetUp returns the work tree whose memory serves a directory, or nil if there is none.
func SetUp(ctx context.Context, dir string) *gitstore.Repo {
	repo, err := Find(ctx, dir)
	if err != nil || !repo.Enabled() {
		return nil
	}
	return repo
}

// A Member is a work tree that is set up, in a folder.
type Member struct {
	*gitstore.Repo
	Name string // its path from the folder, with forward slashes
}

// A search of a folder is bounded, since a hook makes it wherever a session is started.
const (
	maxDepth       = 3
	maxDirectories = 300
)

// unsearched are too large to hold a project, or make macOS ask the user for access.
var unsearched = []string{"node_modules", "vendor", "AppData", "Library", "Desktop", "Documents", "Downloads", "Pictures", "Movies", "Music"}

// Members returns the work trees below a folder that are set up, the nearest first. It does not look inside repositories.
func Members(ctx context.Context, folder string) (members []Member) {
	depth := maxDepth
	if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil { // a project of its own, which need not be searched through
		depth = 1
	}
	level, left := []string{""}, maxDirectories
	for range depth {
		names := subdirectories(folder, level, left)
		level, left = nil, left-len(names)
		for _, name := range names {
			dir := filepath.Join(folder, name)
			if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
				level = append(level, name)
			} else if repo, err := gitstore.Find(ctx, dir); err != nil || !repo.Enabled() {
				continue
			} else if repo.Bare() {
				level = append(level, name)
			} else {
				members = append(members, Member{repo, filepath.ToSlash(name)})
			}
		}
	}
	return members
}

// subdirectories lists those in each of the parents, up to a limit. All paths are from the folder.
func subdirectories(folder string, parents []string, limit int) (names []string) {
	for _, parent := range parents {
		if len(names) >= limit {
			break
		}
		entries, _ := os.ReadDir(filepath.Join(folder, parent)) // one that cannot be read holds nothing for us
		for _, entry := range entries {
			mayBeDirectory := entry.IsDir() || entry.Type()&os.ModeSymlink != 0
			if mayBeDirectory && !strings.HasPrefix(entry.Name(), ".") && !slices.Contains(unsearched, entry.Name()) {
				names = append(names, filepath.Join(parent, entry.Name()))
			}
		}
	}
	return names[:min(len(names), limit)]
}

// Names lists the first of the members for a message.
func Names(members []Member) string {
	const most = 12
	var names []string
	for _, member := range members[:min(len(members), most)] {
		names = append(names, member.Name)
	}
	if len(members) > most {
		names = append(names, fmt.Sprintf("and %d more", len(members)-most))
	}
	return strings.Join(names, ", ")
}

// MemberOf reports whether a work tree lies below a folder, or is linked to from there.
func MemberOf(ctx context.Context, folder string, repo *gitstore.Repo) (Member, bool) {
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	if name, err := filepath.Rel(folder, repo.Root()); err == nil && filepath.IsLocal(name) {
		return Member{repo, filepath.ToSlash(name)}, true
	}
	for _, member := range Members(ctx, folder) {
		if member.IsRoot(repo.Root()) {
			return member, true
		}
	}
	return Member{}, false
}

// Has reports whether a work tree is among the members.
func Has(members []Member, wanted Member) bool {
	return slices.ContainsFunc(members, func(member Member) bool { return member.IsRoot(wanted.Root()) })
}
