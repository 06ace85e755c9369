// Package clients is the table of the clients that git know works with.
package clients

import (
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/claude"
)

// All returns every client. The first is the default.
func All() []agent.Client {
	return []agent.Client{
		claude.Client(),
	}
}

// Default returns the client that is meant where none is named.
func Default() agent.Client { return All()[0] }

// Named returns the client of this name, or the default if there is none.
func Named(name string) agent.Client {
	for _, client := range All() {
		if client.Name == name {
			return client
		}
	}
	return Default()
}

// InShell returns the client whose agent runs this command, and its session if
// that is known. If there is none, a person is speaking.
func InShell(getenv agent.Getenv) (client agent.Client, session string, ok bool) {
	for _, client := range All() {
		if session, ok := client.Shell(getenv); ok {
			return client, session, true
		}
	}
	return agent.Client{}, "", false
}
