package snapshot

import (
	"context"
	"slices"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/gitstore"
)

// A push holds back a snapshot that names a file which no commit has. These keep such names out where that would cost more.

// withoutStrays leaves out the untracked files that have nothing to do with the agent's. One of those can lie there for years.
func withoutStrays(status gitstore.Status, touched []string) []string {
	isStray := map[string]bool{}
	for _, path := range status.Untracked {
		isStray[path] = len(touched) > 0
	}
	for _, path := range touched {
		isStray[path] = false
	}
	return slices.DeleteFunc(slices.Clone(status.Dirty), func(path string) bool { return isStray[path] })
}

// keepCommitted leaves in a snapshot only the files that a commit has. It is for one with a note, which a teammate is waiting for.
func keepCommitted(ctx context.Context, repo *gitstore.Repo, commit string, r *gitstore.Record, d *detail) error {
	var versions []gitstore.Version
	ask := func(paths ...string) {
		for _, path := range paths {
			versions = append(versions, gitstore.Version{Commit: commit, Path: path})
		}
	}
	ask(slices.Concat(r.Files, d.Uncommitted)...)
	for _, e := range d.Edges {
		ask(e.From, e.To)
	}
	exists, err := repo.Committed(ctx, versions)
	isUnknown := func(path string) bool { return !exists[gitstore.Version{Commit: commit, Path: path}] }
	edges := len(d.Edges)
	r.Files = slices.DeleteFunc(r.Files, isUnknown)
	d.Uncommitted = slices.DeleteFunc(d.Uncommitted, isUnknown)
	d.Edges = slices.DeleteFunc(d.Edges, func(e depmap.Edge) bool { return isUnknown(e.From) || isUnknown(e.To) })
	d.AllEdges = d.AllEdges && len(d.Edges) == edges
	return err
}
