package gitstore

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// Status is what `git status` says of a work tree.
type Status struct {
	Position
	Upstream      string // "" if the branch has none
	Ahead, Behind int
	Dirty         []string // changed, deleted and untracked files
	Untracked     []string // those of them that git does not track
}

// Status asks git, and takes none of the user's locks.
func (r *Repo) Status(ctx context.Context) (Status, error) {
	at, err := r.Position(ctx)
	if err != nil {
		return Status{}, err
	}
	status := Status{Position: at}
	out, err := r.runStatus(ctx)
	if err != nil {
		return status, err
	}
	// How many fields come before the path in an ordinary, an unmerged and an untracked entry.
	pathField := map[byte]int{'1': 8, 'u': 10, '?': 1}
	for _, entry := range fields(out) {
		if n, ok := pathField[entry[0]]; ok {
			// A nested repository, such as a subagent's work tree, is listed as a directory.
			if path := strings.SplitN(entry, " ", n+1)[n]; !strings.HasSuffix(path, "/") && !r.isPlaceholder(path) {
				status.Dirty = append(status.Dirty, path)
				if entry[0] == '?' {
					status.Untracked = append(status.Untracked, path)
				}
			}
		} else if upstream, ok := strings.CutPrefix(entry, "# branch.upstream "); ok {
			status.Upstream = upstream
		} else if counts, ok := strings.CutPrefix(entry, "# branch.ab "); ok {
			if _, err := fmt.Sscanf(counts, "+%d -%d", &status.Ahead, &status.Behind); err != nil {
				return status, fmt.Errorf("git status printed %q: %w", entry, err)
			}
		}
	}
	return status, nil
}

func (r *Repo) runStatus(ctx context.Context) (string, error) {
	args := []string{"status", "--porcelain=v2", "-z", "--branch", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"}
	index, copied := r.copyIndex()
	if !copied {
		return r.git.run(ctx, args...)
	}
	git := r.git.with("GIT_INDEX_FILE="+index.path, "GIT_OPTIONAL_LOCKS=1")
	git.refreshes = true
	// Writing the copy must not write a shared part beside the user's index, nor run the user's post-index-change hook.
	settings := []string{"-c", "core.splitIndex=false", "-c", "core.hooksPath=" + os.DevNull}
	if index.keepAs != "" && r.mayCacheUntracked(ctx) {
		settings = append(settings, "-c", "core.untrackedCache=true", "-c", "status.showUntrackedFiles=all")
	}
	out, err := git.run(ctx, append(settings, args...)...)
	if err != nil && ctx.Err() == nil { // the copy may be damaged
		index.discard()
		return r.git.run(ctx, args...)
	}
	index.keep()
	return out, err
}

// mayCacheUntracked reports whether git may note in our copy of the index which directories it has read, which saves
// a quarter of a later status. That relies on their times, so a user whose file system does not keep those turns it off.
func (r *Repo) mayCacheUntracked(ctx context.Context) bool {
	config, err := r.Config(ctx)
	return err == nil && (config.Get("core.untrackedCache") == "" || config.Bool("core.untrackedCache"))
}

// isPlaceholder recognises the device that a sandbox puts in the place of a dotfile that it guards, such as .bashrc.
func (r *Repo) isPlaceholder(path string) bool {
	if !strings.HasPrefix(path, ".") && !strings.Contains(path, "/.") {
		return false
	}
	info, err := os.Lstat(r.Abs(path))
	return err == nil && info.Mode()&fs.ModeDevice != 0
}

// Tracked reports whether git tracks a repository-relative path.
func (r *Repo) Tracked(ctx context.Context, path string) (bool, error) {
	out, err := r.git.run(ctx, "ls-files", "-z", "--", path)
	return out != "", err
}

// Files lists the files that git tracks, or would: those that are not ignored.
func (r *Repo) Files(ctx context.Context) ([]string, error) {
	out, err := r.git.run(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
	return fields(out), err
}
