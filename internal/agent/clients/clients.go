// Package clients is the table of the clients that git know works with.
package clients

import (
	"fmt"
	"slices"
	"sync"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/claude"
	"github.com/git-know/git-know/internal/agent/codex"
	"github.com/git-know/git-know/internal/agent/copilot"
	"github.com/git-know/git-know/internal/agent/gemini"
	"github.com/git-know/git-know/internal/agent/opencode"
	"github.com/git-know/git-know/internal/plain"
)

// All returns every client. The first is the default.
func All() []agent.Client { return slices.Clone(table()) }

var table = sync.OnceValue(func() []agent.Client {
	return []agent.Client{
		claude.Client(),
		codex.Client(),
		gemini.Client(),
		copilot.Client(),
		opencode.Client(),
	}
})

// Default returns the client that is meant where none is named.
func Default() agent.Client { return table()[0] }

// Names returns the name of every client.
func Names() (names []string) {
	for _, client := range All() {
		names = append(names, client.Name)
	}
	return names
}

// Found returns the clients that are on this machine.
func Found() []agent.Client {
	return slices.DeleteFunc(All(), func(client agent.Client) bool { return !client.Setup.Found() })
}

// Lookup returns the client of this name.
func Lookup(name string) (agent.Client, error) {
	for _, client := range table() {
		if client.Name == name {
			return client, nil
		}
	}
	return agent.Client{}, fmt.Errorf("there are no hooks for %q, only for %s; any other agent can use `git know mcp`", name, plain.And(Names()))
}

// Named returns the client of this name, or the default if there is none.
func Named(name string) agent.Client {
	if client, err := Lookup(name); err == nil {
		return client
	}
	return Default()
}
