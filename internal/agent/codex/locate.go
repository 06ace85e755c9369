package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
)

// The client keeps the transcript of each session and subagent in sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl,
// until the user archives it.
const (
	anyDay     = "sessions/*/*/*"
	archive    = "archived_sessions"
	anyRollout = "/rollout-*.jsonl"
)

// A header is the first line of a transcript.
type header struct {
	ID, Cwd     string
	Source      json.RawMessage
	HistoryMode string `json:"history_mode"`
	Provider    string `json:"model_provider"`
	Git         struct{ Branch string }
}

func headerOf(path string) header {
	return jsonl.Fields[struct{ Payload header }](jsonl.First(path)).Payload
}

func (h header) hasItems() bool { return h.HistoryMode != "" && h.HistoryMode != "legacy" }

// summarisesItself is false where the server makes the summaries, and encrypts them.
func (h header) summarisesItself() bool {
	return !slices.Contains([]string{"", "openai", "azure"}, strings.ToLower(h.Provider))
}

// isSession is false for a subagent, and for the client's own reviewers and summarisers, whose sources are objects.
func (h header) isSession() bool {
	source := jsonl.Fields[map[string]json.RawMessage](h.Source)
	return h.ID != "" && source["subagent"] == nil && source["internal"] == nil
}

// matching returns the files below the client's directory that match a pattern.
func matching(home, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(home), pattern) // a bad pattern matches nothing
	for i, path := range paths {
		paths[i] = filepath.Join(home, filepath.FromSlash(path))
	}
	return paths
}

func findTranscripts([]string) ([]agent.Transcript, error) {
	home, err := userDir()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(home); err != nil {
		return nil, fmt.Errorf("cannot read Codex's transcripts: %w; if they are elsewhere, set CODEX_HOME", err)
	}
	var found []agent.Transcript
	for _, path := range append(matching(home, anyDay+anyRollout), matching(home, archive+anyRollout)...) {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if h := headerOf(path); h.isSession() {
			found = append(found, agent.Transcript{Session: h.ID, Path: path, Modified: info.ModTime(), Dir: h.Cwd})
		}
	}
	slices.SortStableFunc(found, func(a, b agent.Transcript) int { return a.Modified.Compare(b.Modified) })
	return found, nil
}

// transcriptOf returns the path of a session's or a subagent's transcript in the first of some folders that has it, or "".
func transcriptOf(id string, folders ...string) string {
	home, err := userDir()
	if err != nil || strings.ContainsAny(id, `*?[\/`) {
		return ""
	}
	for _, folder := range folders {
		if paths := matching(home, folder+"/rollout-*-"+id+".jsonl"); len(paths) > 0 {
			return paths[0]
		}
	}
	return ""
}

// likelyDay spares a walk through every day: an id starts with the time when it was made, in milliseconds.
func likelyDay(id string) string {
	const digits = 12
	hex := strings.ReplaceAll(id, "-", "")
	made, _ := strconv.ParseInt(hex[:min(len(hex), digits)], 16, 64) // another kind of id only costs the walk
	return time.UnixMilli(made).Format("sessions/2006/01/02")
}

// subagentTranscript may be given the answer, since a subagent's events name its own transcript.
func subagentTranscript(path, sub string) string {
	if strings.HasSuffix(path, "-"+sub+".jsonl") {
		return path
	}
	return transcriptOf(sub, likelyDay(sub), anyDay, archive)
}

// resumeDir returns where a session was started. The client finds it from anywhere, but would ask where to go on.
func resumeDir(session, likely string) (dir string, found bool) {
	path := transcriptOf(session, likelyDay(session), anyDay)
	if path == "" {
		return "", false
	}
	return cmp.Or(headerOf(path).Cwd, likely), true
}
