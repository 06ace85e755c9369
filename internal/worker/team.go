package worker

import (
	"context"
	"errors"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/team"
)

// exchange merges what was fetched, follows the code, and pushes if know.autoPush is set.
func exchange(ctx context.Context, m *memory.Memory) error {
	if err := m.Index.CatchUp(ctx); err != nil {
		return err
	}
	merged, err := team.CatchUp(ctx, m, gitstore.MaxIncoming)
	if notice := merged.Notice(); notice != "" {
		err = errors.Join(err, errors.New(notice))
	}
	return errors.Join(err, team.AutoPush(ctx, m))
}
