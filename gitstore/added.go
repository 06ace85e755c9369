package gitstore

import (
	"context"
	"strconv"
	"strings"
	"time"
)

// FirstAdded returns when each file below a directory was first written, by the history of a commit.
func (r *Repo) FirstAdded(ctx context.Context, commit, dir string) (map[string]time.Time, error) {
	added := map[string]time.Time{}
	if commit == "" {
		return added, nil
	}
	// Only the start of a commit has an empty field, and no path is empty.
	out, err := r.git.run(ctx, "log", "-z", "--format=%x00%at", "--name-only", "--root", "--diff-filter=A",
		"--no-renames", "--no-follow", "--no-notes", "--no-show-signature", "--no-color", commit, "--", dir)
	var when time.Time
	previous := ""
	for _, field := range fields(out) {
		if seconds, err := strconv.ParseInt(field, 10, 64); previous == "" && err == nil {
			when = time.Unix(seconds, 0)
		} else if field != "" {
			added[strings.TrimPrefix(field, "\n")] = when
		}
		previous = field
	}
	return added, err
}
