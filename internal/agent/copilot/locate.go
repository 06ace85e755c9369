package copilot

// The client keeps each session in session-state/SESSION/events.jsonl.

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
	"github.com/git-know/git-know/internal/safefile"
)

const (
	sessionsDir    = "session-state"
	transcriptName = "events.jsonl"
)

// transcriptOf returns "" for an id that is no file's name.
func transcriptOf(session string) string {
	dir, err := userDir()
	if err != nil || !filepath.IsLocal(session) || filepath.Base(session) != session {
		return ""
	}
	return filepath.Join(dir, sessionsDir, session, transcriptName)
}

func isSession(id string) bool {
	path := transcriptOf(id)
	return path != "" && safefile.Stat(filepath.Dir(path)).Exists()
}

// subagentTranscript names a subagent's part of its session's file.
func subagentTranscript(sessionPath, sub string) string { return sessionPath + "#" + sub }

func splitTranscript(path string) (file, sub string) {
	if before, sub, found := strings.Cut(path, transcriptName+"#"); found {
		return before + transcriptName, sub
	}
	return path, ""
}

func startedIn(path string) string {
	return jsonl.Fields[line[struct{ Context workPlace }]](jsonl.First(path)).Data.Context.Cwd
}

// transcripts lists them all, oldest first, without opening any.
func transcripts() (found []agent.Transcript, err error) {
	dir, err := userDir()
	if err != nil {
		return nil, err
	}
	sessions, err := os.ReadDir(filepath.Join(dir, sessionsDir))
	if err != nil {
		return nil, fmt.Errorf("cannot read Copilot CLI's transcripts: %w; if they are elsewhere, set COPILOT_HOME", err)
	}
	for _, session := range sessions {
		path := transcriptOf(session.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			found = append(found, agent.Transcript{Session: session.Name(), Path: path, Modified: info.ModTime()})
		}
	}
	slices.SortStableFunc(found, func(a, b agent.Transcript) int { return a.Modified.Compare(b.Modified) })
	return found, nil
}

func findTranscripts([]string) ([]agent.Transcript, error) {
	found, err := transcripts()
	for i, t := range found {
		found[i].Dir = startedIn(t.Path)
	}
	return found, err
}

// sessionOfSubagent returns the session in which a subagent is at work, or "".
func sessionOfSubagent(sub string) string {
	all, _ := transcripts() // without them it is not known
	for _, t := range slices.Backward(all) {
		if sub == "" || time.Since(t.Modified) > time.Hour {
			break
		}
		for l := range linesOf[struct{}](jsonl.Backwards(t.Path), subagentStart) {
			if l.AgentID == sub {
				return t.Session
			}
		}
	}
	return ""
}

func resumeDir(session, likely string) (dir string, found bool) {
	path := transcriptOf(session)
	return cmp.Or(startedIn(path), likely), safefile.Stat(path).Exists()
}
