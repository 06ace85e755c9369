package gitstore

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/safefile"
)

// Stashed reports whether an untracked file is away in a stash, as after `git stash --all`.
// Writing it again would make `git stash pop` fail. If the file is there, or no stash is, it starts no process.
func (r *Repo) Stashed(ctx context.Context, path string) (bool, error) {
	if exists(r.Abs(path)) {
		return false, nil
	}
	if tip, err := r.refs().tip(ctx, "refs/stash"); tip == "" {
		return false, err
	}
	stashes, err := r.git.run(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%ct %H", "refs/stash", "--")
	if err != nil {
		return false, err
	}
	// All work trees share the stashes, but one that is older than this work tree took nothing from it.
	born := time.Unix(0, safefile.Stat(filepath.Join(r.gitDir, "commondir")).Modified)
	var files []string
	for line := range strings.Lines(stashes) {
		when, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		if made, _ := strconv.ParseInt(when, 10, 64); made >= born.Unix() {
			files = append(files, commit+"^3:"+path) // the third parent has the untracked files
		}
	}
	found := false
	err = r.git.readObjects(ctx, files, 0, func(_ int, content []byte) error {
		found = found || content != nil
		return nil
	})
	return found, err
}
