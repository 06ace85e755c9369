package app

import (
	"os"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/snapshot"
)

// ActorIn tells an agent from a person by the variables that a client gives its shell.
// With no repository, it does not say which session the agent is in.
func ActorIn(repo *gitstore.Repo) memory.Actor {
	_, id, isAgent := clients.InShell(os.Getenv)
	switch {
	case !isAgent:
		return memory.Actor{Origin: gitstore.Person}
	case id == "" || repo == nil:
		return memory.Actor{Origin: gitstore.Agent}
	}
	return snapshot.ActorOf(repo, session.NewAgent(id, ""))
}
