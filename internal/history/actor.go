package history

import (
	"context"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/session"
)

// ActorOf returns an agent as the memory needs to know it. A subagent counts as
// its session, which is all that its shell commands can tell.
func ActorOf(repo *gitstore.Repo, agent session.Agent) memory.Actor {
	state, known := session.Agent{Session: agent.Session}.State(repo)
	if !known {
		at, _ := repo.Position(context.Background()) // whoever uses the actor reads it again, and reports the error
		state.Started, state.Branch = time.Now(), at.Branch
	}
	return memory.Actor{Origin: gitstore.Agent, Client: state.Client, Session: agent.Session, Started: state.Started, Branch: state.Branch,
		Overlaps: func(other string) bool { return session.NewAgent(other, "").ActiveAfter(repo, state.Started) }}
}
