package gitstore

import (
	"context"
	"path"
	"strconv"
	"strings"
	"time"
)

// Arrivals returns when the store's ref gained each record that commit to has and
// commit from, which may be "", lacks. For a fetched record that is the time of the merge.
func (s *Store) Arrivals(ctx context.Context, from, to string) (map[ID]time.Time, error) {
	arrivals := map[ID]time.Time{}
	if to == "" || from == to {
		return arrivals, nil
	}
	out, err := s.git.feed(ctx, span([]string{to}, []string{from}), "log", "--format=%ct", "--name-only", "--root", "--diff-filter=A",
		"--first-parent", "--no-renames", "--no-follow", "--no-notes", "--no-show-signature", "--no-color", "--ignore-missing", "--stdin")
	var when time.Time
	for line := range strings.Lines(out) {
		line = strings.TrimSpace(line)
		if id, isRecord := strings.CutSuffix(path.Base(line), ".json"); isRecord {
			arrivals[ID(id)] = when
		} else if seconds, err := strconv.ParseInt(line, 10, 64); err == nil {
			when = time.Unix(seconds, 0)
		}
	}
	return arrivals, err
}
