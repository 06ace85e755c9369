package worker

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/safefile"
	"github.com/git-know/git-know/internal/ways"
)

// A warming names the place whose ways need vectors. The worker may have been started in another.
type warming struct{ Tree, Project string }

func warmingPath(repo *gitstore.Repo) string { return filepath.Join(repo.StateDir(), "warming.json") }

// WantWarmModel asks the worker, when it is next woken, to have the embedding model loaded for a project's ways.
func WantWarmModel(repo *gitstore.Repo, project string) error {
	return safefile.Save(warmingPath(repo), warming{repo.Root(), project})
}

func warmModel(ctx context.Context, repo *gitstore.Repo) error {
	wanted, found := safefile.Load[warming](warmingPath(repo))
	if !found {
		return nil
	}
	if err := safefile.Remove(warmingPath(repo)); err != nil {
		return err
	}
	tree, err := gitstore.Find(ctx, wanted.Tree)
	if err != nil {
		return err
	}
	catalog, err := ways.Open(ctx, ways.PlaceOf(tree, wanted.Project))
	return errors.Join(err, catalog.Warm(ctx))
}
