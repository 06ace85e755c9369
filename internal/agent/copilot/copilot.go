// Package copilot is all that git know knows of GitHub Copilot CLI: its hooks'
// input and output, its tools, its transcripts and its settings.
package copilot

import (
	"encoding/json"

	"github.com/git-know/git-know/internal/agent"
)

const name = "copilot"

// Client returns Copilot's line in the table of clients.
func Client() agent.Client {
	return agent.Client{
		Name:      name,
		Title:     "Copilot CLI",
		Decode:    decode,
		Borrows:   borrows,
		AskAhead:  true,
		Room:      room,
		Encode:    encode,
		Shell:     inShell,
		Loads:     []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/rules/*.md", ".github/copilot-instructions.md", ".github/instructions/*.instructions.md"},
		Resume:    func(session string) string { return "copilot --resume=" + session },
		ResumeDir: resumeDir,
		Transcripts: agent.Transcripts{
			Find:        findTranscripts,
			OfSubagent:  subagentTranscript,
			Read:        readTranscript,
			Usage:       usage,
			LastSummary: lastSummary,
		},
		Setup: setup(),
	}
}

// marker is in the environment of hooks and of commands alike.
const marker = "COPILOT_CLI"

// inShell names no session in a subagent's shell, whose id is that of no session.
func inShell(getenv agent.Getenv) (session string, ok bool) {
	if getenv(marker) == "" {
		return "", false
	}
	if session = getenv("COPILOT_AGENT_SESSION_ID"); !isSession(session) {
		return "", true
	}
	return session, true
}

// The client counts a context's bytes.
const (
	afterToolLimit = 10000 // at 10 KB the rest is cut off
	otherLimit     = 16000
)

func room(e agent.Event) agent.Room {
	r := agent.Room{Cost: func(text string) int { return len(text) }}
	switch e.Kind {
	case agent.BeforeTool, agent.AfterTool:
		r.Size = afterToolLimit
	case agent.Start, agent.Prompt, agent.SubagentStart: // no other event's reply reaches a model
		r.Size = otherLimit
	}
	return r
}

// encode has one form for Claude Code's hooks too, since the client ignores most of Claude Code's.
func encode(_ agent.Event, reply agent.Reply) []byte {
	fields := map[string]string{"additionalContext": reply.Text}
	if reply.Refuse {
		fields = map[string]string{"permissionDecision": "deny", "permissionDecisionReason": reply.Text}
	} else if reply.Allow {
		fields = map[string]string{"behavior": "allow"}
	}
	encoded, _ := json.Marshal(fields) // strings always encode
	return append(encoded, '\n')
}
