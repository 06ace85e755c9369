package worker

import (
	"context"
	"errors"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent/clients"
)

// coverNewTrees gives hooks to the work trees that have been added since they were installed.
func coverNewTrees(ctx context.Context, repo *gitstore.Repo) error {
	trees, err := repo.Worktrees(ctx)
	if len(trees) < 2 {
		return err
	}
	for _, client := range clients.All() {
		if client.Setup.CoverNewTrees != nil {
			err = errors.Join(err, client.Setup.CoverNewTrees(ctx, trees))
		}
	}
	return err
}
