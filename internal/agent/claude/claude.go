// Package claude is all that git know knows of Claude Code: its hooks' input
// and output, its tools, its transcripts and its settings.
package claude

import "github.com/git-know/git-know/internal/agent"

// Client returns Claude Code's line in the table of clients.
func Client() agent.Client {
	return agent.Client{
		Name:      "claude",
		Title:     "Claude Code",
		Decode:    decode,
		Room:      room,
		Encode:    encode,
		Shell:     inShell,
		ShellEnv:  shellEnv,
		Resume:    func(session string) string { return "claude --resume " + session },
		ResumeDir: resumeDir,
		Transcripts: agent.Transcripts{
			Find:       findTranscripts,
			OfSubagent: subagentTranscript,
			Read:       readTranscript,
			Usage:      usage,
			StartedBy:  startedBy,
			SameReply:  sameReply,
		},
		Setup: setup(),
	}
}

// The variables that Claude Code gives its agents' shells.
const (
	markerVariable  = "CLAUDECODE"
	sessionVariable = "CLAUDE_CODE_SESSION_ID"
)

func inShell(getenv agent.Getenv) (session string, ok bool) {
	session = getenv(sessionVariable)
	return session, session != "" || getenv(markerVariable) != ""
}

func shellEnv(session string) []string {
	return []string{markerVariable + "=1", sessionVariable + "=" + session}
}
