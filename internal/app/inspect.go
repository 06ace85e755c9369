package app

import (
	"context"
	"fmt"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/clients"
)

// An Inspection is what one client's settings files say about our hooks.
type Inspection struct {
	Client agent.Client
	Files  []agent.Installation // the one that overrides the others first
}

// Inspect reads every client's settings for a work tree.
func Inspect(ctx context.Context, repo *gitstore.Repo) (all []Inspection, err error) {
	for _, client := range clients.All() {
		files, err := client.Setup.Inspect(ctx, repo)
		if err != nil {
			return nil, fmt.Errorf("reading the settings of %s: %w", client.Title, err)
		}
		all = append(all, Inspection{client, files})
	}
	return all, nil
}

// Repoint makes the hooks of an installation run this program.
func Repoint(in agent.Installation) error {
	program, err := OwnProgram()
	if err != nil {
		return err
	}
	return in.Repoint(program)
}
