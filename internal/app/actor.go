package app

import (
	"os"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/session"
)

// ActorIn tells an agent from a person by the variables that a client gives its shell.
// With no repository, it does not say which session the agent is in.
func ActorIn(repo *gitstore.Repo) memory.Actor {
	speakers := clients.Speakers(os.Getenv)
	if len(speakers) == 0 {
		return memory.Actor{Origin: gitstore.Person}
	}
	actor := memory.Actor{Origin: gitstore.Agent}
	speaker := speakers[0]
	if repo != nil {
		speaker = speakerIn(repo, speakers)
	}
	if repo != nil && speaker.Session != "" {
		actor = history.ActorOf(repo, session.NewAgent(speaker.Session, ""))
	}
	actor.Client = speaker.Client
	return actor
}

// speakerIn settles what the variables leave open: which of two agents has started the other, and which session
// is meant where a client names none. The hooks have just heard from the one that runs a command.
func speakerIn(repo *gitstore.Repo, speakers []clients.Speaker) clients.Speaker {
	first := speakers[0]
	if first.Declared || (len(speakers) == 1 && first.Session != "") {
		return first
	}
	for seen, state := range session.InTree(repo, session.Agent{}) {
		isSeen := func(s clients.Speaker) bool {
			return s.Session == seen.Session || (s.Session == "" && s.Client == state.Client)
		}
		if state.Ended.IsZero() && slices.ContainsFunc(speakers, isSeen) {
			return clients.Speaker{Client: state.Client, Session: seen.Session}
		}
	}
	return first
}
