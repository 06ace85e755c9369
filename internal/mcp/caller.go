package mcp

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/session"
)

// speakerEnv names the client and the session that a call is made in. A client may name its own
// session when it starts the server, but keep the server when /clear ends that session.
// Any other caller reads the last session's briefing, and writes in a session
// of the server's, so that its task does not end another agent's.
func (s *server) speakerEnv(call *sdk.CallToolRequest, repo *gitstore.Repo, does access) []string {
	introduced := ""
	if info := call.ClientInfo(); info != nil {
		introduced = info.Name
	}
	speaker := callerOf(introduced, os.Getenv)
	switch {
	case speaker.Session != "" && isRunning(repo, speaker.Session):
	case does == writes:
		speaker.Session = s.session
	default:
		speaker.Session = ""
	}
	return speaker.Env()
}

func isRunning(repo *gitstore.Repo, id string) bool {
	state, known := session.NewAgent(id, "").State(repo)
	return known && state.Ended.IsZero()
}

// callerOf goes by what the user has declared, and then by the name that a client introduces itself with. A shell's
// marker counts for less than a name that we know, since it may be that of an agent that has started the client.
func callerOf(introduced string, getenv agent.Getenv) clients.Speaker {
	marked := clients.Speakers(getenv)
	name := clientName(introduced)
	if i := slices.IndexFunc(marked, func(s clients.Speaker) bool { return s.Declared || s.Client == name }); i >= 0 {
		return marked[i]
	}
	// An editor hands the default client's marker to all that it starts. Only with a session does it tell.
	marked = slices.DeleteFunc(marked, func(s clients.Speaker) bool { return s.Client == clients.Default().Name && s.Session == "" })
	if len(marked) > 0 && !clients.IsKnown(name) {
		return marked[0]
	}
	return clients.Speaker{Client: cmp.Or(name, "mcp")}
}

// clientName returns our name for a client whose title is in an introduction, and otherwise the gist of that.
func clientName(introduced string) string {
	words := tellingWords(introduced)
	for _, client := range clients.All() {
		lacksWord := func(word string) bool { return !slices.Contains(words, word) }
		if !slices.ContainsFunc(tellingWords(client.Title), lacksWord) {
			return client.Name
		}
	}
	if len(words) > 1 && words[len(words)-1] == "vscode" { // the editor that it is built on
		words = words[:len(words)-1]
	}
	return strings.Join(words, "-")
}

func tellingWords(name string) []string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.DeleteFunc(words, func(word string) bool { return slices.Contains([]string{"mcp", "client", "cli", "github"}, word) })
}
