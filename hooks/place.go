package hooks

import (
	"cmp"
	"context"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/layout"
	"github.com/git-know/git-know/internal/safefile"
)

// findRepo returns the one repository that a session works for. That is nil if it was started in none that is set
// up, and may then be in a folder of them. The agent's directory says which work tree, but an agent that has
// wandered out of the project still works for it.
func findRepo(ctx context.Context, e agent.Event) *gitstore.Repo {
	here := workTreeAt(ctx, e.Dir)
	if e.Project == "" || e.Project == e.Dir {
		return here
	}
	project := workTreeAt(ctx, e.Project)
	switch {
	case here == nil:
		return project
	case project == nil:
		if _, inFolder := layout.MemberOf(ctx, e.Project, here); inFolder {
			return nil
		}
		return here
	case safefile.SamePath(here.StateDir(), project.StateDir()):
		return here
	}
	return project
}

// workTreeAt returns nil unless a directory is in a work tree that is set up. "" is the process's own directory.
func workTreeAt(ctx context.Context, dir string) *gitstore.Repo {
	if repo := layout.SetUp(ctx, dir); repo != nil && !repo.Bare() {
		return repo
	}
	return nil
}

// isServed reports whether a client's hooks are meant for a repository.
func isServed(client agent.Client, repo *gitstore.Repo) bool {
	return client.Setup.Serves == nil || client.Setup.Serves(repo)
}

// folderOf returns the directory that a session was started in.
func folderOf(e agent.Event) string { return cmp.Or(e.Project, e.Dir, ".") }
