package clients

import (
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/plain"
)

// The variables with which any client says that its agent runs a command.
const (
	agentVariable   = "KNOW_AGENT"
	sessionVariable = "KNOW_SESSION"
)

// Cursor has a marker and no hooks, so it has no line in the table.
const (
	cursorName   = "cursor"
	cursorMarker = "CURSOR_AGENT"
)

// A Speaker is the agent that runs a command.
type Speaker struct {
	Client  string // its client's name, which need not be in the table
	Session string // "" if the client does not say
	// Declared says that it was named on purpose, so that no session should be looked for.
	Declared bool
}

// Speakers returns the agents whose shell a command is in. There are several if one agent has
// started another, and none if a person is speaking.
func Speakers(getenv agent.Getenv) (speakers []Speaker) {
	if name := plain.Line(getenv(agentVariable)); name != "" {
		const maxName = 40
		return []Speaker{{Client: strings.ToLower(plain.Clip(name, maxName)), Session: getenv(sessionVariable), Declared: true}}
	}
	for _, client := range All() {
		if session, ok := client.Shell(getenv); ok {
			speakers = append(speakers, Speaker{Client: client.Name, Session: session})
		}
	}
	if getenv(cursorMarker) != "" {
		speakers = append(speakers, Speaker{Client: cursorName})
	}
	return speakers
}

// IsKnown reports whether a name is that of a client which we can tell by its shell.
func IsKnown(name string) bool { return name == cursorName || slices.Contains(Names(), name) }

// Env returns the variables that make a command this speaker's.
func (s Speaker) Env() []string {
	return []string{agentVariable + "=" + s.Client, sessionVariable + "=" + s.Session}
}
