package imports

import (
	"context"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/clients"
)

// An OwnMemory is where a client's agents keep notes on a repository. The directory need not exist.
type OwnMemory struct {
	Client agent.Client
	Dir    string
}

// Memories returns that of each client that has one.
func Memories(ctx context.Context, repo *gitstore.Repo) (found []OwnMemory) {
	trees, _ := repo.Worktrees(ctx) // without them, this one is taken for the main one
	for _, tree := range trees {
		if !tree.Linked() {
			repo = tree
		}
	}
	for _, client := range clients.All() {
		if client.MemoryDir == nil {
			continue
		}
		if dir, err := client.MemoryDir(repo.Root()); err == nil {
			found = append(found, OwnMemory{client, dir})
		}
	}
	return found
}
