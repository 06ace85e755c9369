// Package gemini is all that git know knows of Gemini CLI: its hooks' input and
// output, its tools, its transcripts and its extension.
package gemini

import "github.com/git-know/git-know/internal/agent"

const name = "gemini"

// Client returns Gemini CLI's line in the table of clients.
func Client() agent.Client {
	return agent.Client{
		Name:      name,
		Title:     "Gemini CLI",
		Decode:    decode,
		AskAhead:  true,
		Room:      room,
		Encode:    encode,
		Shell:     func(getenv agent.Getenv) (string, bool) { return "", getenv("GEMINI_CLI") != "" },
		Loads:     []string{"GEMINI.md", "*/GEMINI.md"},
		Resume:    func(session string) string { return "gemini --resume " + session },
		ResumeDir: resumeDir,
		Transcripts: agent.Transcripts{
			Find:        findTranscripts,
			OfSubagent:  subagentTranscript,
			Read:        readTranscript,
			Usage:       usage,
			LastSummary: lastSummary,
			SameReply:   sameReply,
		},
		Setup: setup(),
	}
}
