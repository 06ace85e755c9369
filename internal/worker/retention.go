package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/git-know/git-know/internal/faillog"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/settings"
)

// The client deletes its transcripts at this age, so the session cannot be resumed.
const keepSessionFiles = 30 * 24 * time.Hour

// expire deletes what has outlived know.retention: the private halves of
// snapshots, the files of idle sessions, and the log.
func expire(ctx context.Context, m *memory.Memory) error {
	config, err := m.Config()
	if err != nil {
		return err
	}
	before, err := settings.Retention.Read(config)
	if err != nil {
		return fmt.Errorf("nothing expires: %w", err)
	}
	now := time.Now()
	for _, seen := range session.Agents(m.Repo) {
		// What is still spooled has not reached the private store.
		state, _ := seen.State(m.Repo)
		if !seen.Spooled && !state.Owed && (now.Sub(seen.Time) > keepSessionFiles || seen.Time.Before(before) && !state.Ended.IsZero()) {
			err = errors.Join(err, seen.Discard(m.Repo))
		}
	}
	return errors.Join(err, faillog.Expire(m.Repo, before), m.Expire(ctx, before, before.Add(-now.Sub(before)/30)))
}
