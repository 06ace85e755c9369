package clients

import (
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/claude"
)

// ResumeDir returns the directory in which a client's Resume command finds a session, if it still does.
//
// REMOVE: this belongs in the table, as a field of agent.Client beside Resume.
func ResumeDir(_ agent.Client, session, likely string) (dir string, found bool) {
	return claude.ResumeDir(session, likely)
}
