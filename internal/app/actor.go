package app

import (
	"os"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/snapshot"
)

// ActorIn tells an agent from a person by the variables that a client gives its shell.
// With no repository, it does not say which session the agent is in.
func ActorIn(repo *gitstore.Repo) memory.Actor {
	if id := os.Getenv("CLAUDE_CODE_SESSION_ID"); id != "" && repo != nil {
		return snapshot.ActorOf(repo, session.NewAgent(id, ""))
	}
	if os.Getenv("CLAUDECODE") != "" {
		return memory.Actor{Origin: gitstore.Agent}
	}
	return memory.Actor{Origin: gitstore.Person}
}
