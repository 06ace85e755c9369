package gemini

// The client keeps a session in tmp/PROJECT/chats/session-TIME-ID.jsonl, with the start of its id, and its subagents in chats/ID/.

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
)

const transcriptExt = ".jsonl"

func sessionOf(path string) string {
	return jsonl.Fields[struct{ SessionID string }](jsonl.First(path)).SessionID
}

func subagentTranscript(sessionPath, sub string) string {
	return filepath.Join(filepath.Dir(sessionPath), sessionOf(sessionPath), sub+transcriptExt)
}

// startedIn returns the directory that a transcript's project stands for, or "".
func startedIn(path string) string {
	chats := filepath.Dir(path)
	if filepath.Base(chats) != "chats" { // a subagent's
		chats = filepath.Dir(chats)
	}
	return strings.TrimSpace(string(jsonl.First(filepath.Join(filepath.Dir(chats), ".project_root"))))
}

func findTranscripts([]string) ([]agent.Transcript, error) { return transcriptsEnding(transcriptExt) }

// transcriptsEnding lists those whose names end so, oldest first.
func transcriptsEnding(ending string) (found []agent.Transcript, err error) {
	dir, err := userDir()
	if err != nil {
		return nil, err
	}
	projects, err := os.ReadDir(filepath.Join(dir, "tmp"))
	if err != nil {
		return nil, fmt.Errorf("cannot read Gemini CLI's transcripts: %w; if they are elsewhere, set GEMINI_CLI_HOME", err)
	}
	for _, project := range projects {
		found = append(found, transcriptsIn(filepath.Join(dir, "tmp", project.Name(), "chats"), ending)...)
	}
	slices.SortStableFunc(found, func(a, b agent.Transcript) int { return a.Modified.Compare(b.Modified) })
	return found, nil
}

// transcriptsIn has one for each session. A resume begins a second file, which is then abandoned.
func transcriptsIn(chats, ending string) (found []agent.Transcript) {
	files, _ := os.ReadDir(chats) // a project may have none
	for _, file := range files {  // by name, which is by time
		info, err := file.Info()
		if err != nil || !info.Mode().IsRegular() || !strings.HasSuffix(file.Name(), ending) {
			continue
		}
		path := filepath.Join(chats, file.Name())
		session := sessionOf(path)
		if session != "" && !slices.ContainsFunc(found, func(t agent.Transcript) bool { return t.Session == session }) {
			found = append(found, agent.Transcript{Session: session, Path: path, Modified: info.ModTime(), Dir: startedIn(path)})
		}
	}
	return found
}

// resumeDir returns the directory that a session was started in, since the client finds it only there.
func resumeDir(session, likely string) (dir string, found bool) {
	const inName = 8
	candidates, _ := transcriptsEnding(session[:min(len(session), inName)] + transcriptExt) // without them, nothing can be resumed
	for _, t := range candidates {
		if t.Session == session {
			return cmp.Or(t.Dir, likely), true
		}
	}
	return "", false
}
