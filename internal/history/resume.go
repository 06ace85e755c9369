package history

import (
	"os"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/session"
)

// A Resumption is how to go on with a session.
type Resumption struct {
	Command string // for a shell in the current directory
	// Obstacle says why the client cannot resume the session, if it cannot. The command then prints its briefing.
	Obstacle string
}

// Resume returns the command that takes a session up again from the current directory.
func (s Session) Resume(repo *gitstore.Repo) Resumption {
	client := clients.Named(s.Client)
	instead := func(obstacle string) Resumption {
		return Resumption{Command: "git know restore --session " + session.ShellWord(s.Short), Obstacle: obstacle}
	}
	if client.Name != s.Client {
		return instead("this version does not know its client")
	}
	dir, found := client.ResumeDir(s.ID, s.Tree)
	if !found {
		if !mayHaveTranscript(repo, session.ParseAgent(s.ID)) {
			return instead("its transcript is gone")
		}
		dir = s.Tree
	}
	there, err := os.Stat(dir)
	if err != nil {
		return instead("its directory is gone")
	}
	command := client.Resume(session.ShellWord(s.ID))
	if here, err := os.Stat("."); err != nil || !os.SameFile(here, there) {
		command = "cd " + session.ShellWord(dir) + " && " + command
	}
	return Resumption{Command: command}
}

// mayHaveTranscript is for a transcript that is not in the usual place. The hooks
// may have been told of another, and a client may not have written it yet.
func mayHaveTranscript(repo *gitstore.Repo, who session.Agent) bool {
	state, hooked := who.State(repo)
	if _, err := state.Transcripts().Measure(state.Transcript.Path); err == nil {
		return true
	}
	wasRead := state.Transcript.Offset > 0 || who.Kept(repo).Offset > 0
	return hooked && !wasRead
}
