// Package claude is all that git know knows of Claude Code: its hooks' input
// and output, its tools, its transcripts and its settings.
package claude

import "github.com/git-know/git-know/internal/agent"

const name = "claude"

// Client returns Claude Code's line in the table of clients.
func Client() agent.Client {
	return agent.Client{
		Name:      name,
		Title:     "Claude Code",
		Decode:    decode,
		Room:      room,
		Encode:    encode,
		Shell:     inShell,
		Sandbox:   "the user can start Claude Code at the repository's root, or add \"git know *\" to sandbox.excludedCommands in its settings",
		Resume:    func(session string) string { return "claude --resume " + session },
		ResumeDir: resumeDir,
		Loads:     []string{"CLAUDE.md", "*/CLAUDE.md", "CLAUDE.local.md", "*/CLAUDE.local.md", ".claude/rules/*.md"},
		MemoryDir: memoryDir,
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

func inShell(getenv agent.Getenv) (session string, ok bool) {
	session = getenv("CLAUDE_CODE_SESSION_ID")
	if session != "" || getenv("CLAUDE_CODE_CHILD_SESSION") != "" {
		return session, true
	}
	return "", getenv("CLAUDECODE") != "" && !isEditorsTerminal(getenv)
}

// isEditorsTerminal recognises a terminal in which the client's extension has set CLAUDECODE for a person.
// An older client that was started there names no session, but does give its agent an entry point.
func isEditorsTerminal(getenv agent.Getenv) bool {
	inEditor := getenv("CLAUDE_CODE_SSE_PORT") != "" || getenv("TERM_PROGRAM") == "vscode" || getenv("TERMINAL_EMULATOR") != ""
	return inEditor && getenv("CLAUDE_CODE_ENTRYPOINT") == ""
}
