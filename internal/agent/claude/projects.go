package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/safefile"
)

// The client keeps transcripts in projects/FOLDER/SESSION.jsonl, where FOLDER is named after the directory that it was started in.
const transcriptExt = ".jsonl"

func findTranscripts(dirs []string) ([]agent.Transcript, error) {
	dir, err := userDir()
	if err != nil {
		return nil, err
	}
	projects := filepath.Join(dir, "projects")
	folders, err := os.ReadDir(projects)
	if err != nil {
		return nil, fmt.Errorf("cannot read Claude Code's transcripts: %w; if they are elsewhere, set CLAUDE_CONFIG_DIR", err)
	}
	var found []agent.Transcript
	for _, folder := range folders {
		mayBeBelow := func(dir string) bool { return strings.HasPrefix(folderOf(folder.Name())+"-", folderOf(dir)+"-") }
		if slices.ContainsFunc(dirs, mayBeBelow) {
			found = append(found, transcriptsIn(filepath.Join(projects, folder.Name()))...)
		}
	}
	slices.SortStableFunc(found, func(a, b agent.Transcript) int { return a.Modified.Compare(b.Modified) })
	return found, nil
}

func folderOf(dir string) string {
	const longest = 200 // past it, the client ends the name with a hash
	name := strings.Map(func(r rune) rune {
		if ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z') || ('0' <= r && r <= '9') {
			return r
		}
		return '-'
	}, dir)
	return name[:min(len(name), longest)]
}

func transcriptsIn(folder string) (found []agent.Transcript) {
	files, _ := os.ReadDir(folder) // it may be no folder
	for _, file := range files {
		session, isTranscript := strings.CutSuffix(file.Name(), transcriptExt)
		info, err := file.Info()
		if isTranscript && err == nil && info.Mode().IsRegular() {
			found = append(found, agent.Transcript{Session: session, Path: filepath.Join(folder, file.Name()), Modified: info.ModTime()})
		}
	}
	return found
}

func subagentTranscript(sessionPath, sub string) string {
	return filepath.Join(strings.TrimSuffix(sessionPath, transcriptExt), "subagents", "agent-"+sub+transcriptExt)
}

func startedBy(subagentPath string) string {
	meta, _ := safefile.Load[struct{ ToolUseID string }](strings.TrimSuffix(subagentPath, transcriptExt) + ".meta.json")
	return meta.ToolUseID
}
