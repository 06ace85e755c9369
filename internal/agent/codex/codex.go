// Package codex is all that git know knows of Codex CLI: its hooks' input and
// output, its tools, its transcripts and its settings.
package codex

import (
	"cmp"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/nested"
)

const name = "codex"

// Client returns Codex's line in the table of clients.
func Client() agent.Client {
	return agent.Client{
		Name:      name,
		Title:     "Codex CLI",
		Decode:    decode,
		AskAhead:  true,
		Room:      room,
		Encode:    nested.Encode,
		Shell:     inShell,
		Sandbox:   sandboxAdvice,
		Loads:     []string{"AGENTS.md", "AGENTS.override.md"},
		Resume:    func(session string) string { return "codex resume " + session },
		ResumeDir: resumeDir,
		Transcripts: agent.Transcripts{
			Find:       findTranscripts,
			OfSubagent: subagentTranscript,
			Read:       readTranscript,
			Usage:      usage,
		},
		Setup: setup(),
	}
}

// inShell allows for older versions, which name only the thread.
func inShell(getenv agent.Getenv) (session string, ok bool) {
	session = cmp.Or(getenv("CODEX_SESSION_ID"), getenv("CODEX_THREAD_ID"))
	return session, session != ""
}

// The client counts a context's bytes.
const (
	contextLimit = 10000 // past it, the middle is cut out
	// The hook at a start has that limit lifted, so that the usage rule fits beside the longest briefing.
	startLimit = 16000
)

func room(e agent.Event) agent.Room {
	r := agent.Room{Cost: func(text string) int { return len(text) }}
	switch e.Kind {
	case agent.Start:
		r.Size = startLimit
	case agent.Prompt, agent.BeforeTool, agent.AfterTool, agent.SubagentStart: // no other event's reply reaches a model
		r.Size = contextLimit
	}
	return r
}
