package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/faillog"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/session"
)

// The client deletes its transcripts at this age, so the session cannot be resumed.
const keepSessionFiles = 30 * 24 * time.Hour

// Expire deletes what has outlived know.retention: the private halves of
// snapshots, the files of idle sessions, and the log.
func Expire(ctx context.Context, m *memory.Memory) error {
	config, err := m.Config()
	if err != nil {
		return err
	}
	now, setting := time.Now(), cmp.Or(strings.TrimSpace(config.Get("know.retention")), "90")
	before, valid := parseTime(setting, now)
	if strings.Trim(setting, "0123456789") == "" {
		before, valid = parseTime(setting+" days", now)
	}
	if valid = valid && before.Before(now); strings.EqualFold(setting, "never") {
		before = time.Unix(0, 0)
	} else if !valid {
		return fmt.Errorf("know.retention is %q, so nothing expires; give days (90), a length of time (2 weeks) or never", setting)
	}
	for _, seen := range session.Sightings(m.Repo) {
		// What is still spooled has not reached the private store.
		state, _ := seen.State(m.Repo)
		if !seen.Spooled && !state.Owed && (now.Sub(seen.Time) > keepSessionFiles || seen.Time.Before(before) && !state.Ended.IsZero()) {
			err = errors.Join(err, seen.Discard(m.Repo))
		}
	}
	return errors.Join(err, faillog.Expire(m.Repo, before), m.Expire(ctx, before, before.Add(-now.Sub(before)/30)))
}
