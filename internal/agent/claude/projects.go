package claude

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/jsonl"
	"github.com/git-know/git-know/internal/safefile"
)

// The client keeps transcripts in projects/FOLDER/SESSION.jsonl, where FOLDER is named after the directory that it was started in.
const transcriptExt = ".jsonl"

func findTranscripts(likely []string) ([]agent.Transcript, error) {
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
		found = append(found, transcriptsIn(filepath.Join(projects, folder.Name()), likely)...)
	}
	slices.SortStableFunc(found, func(a, b agent.Transcript) int { return a.Modified.Compare(b.Modified) })
	return found, nil
}

// startedIn returns the directory of the first line that names one.
func startedIn(path string) string {
	const maxRead = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return "" // whoever reads it reports that
	}
	defer func() { _ = file.Close() }() // it was only read
	lines := bufio.NewScanner(io.LimitReader(file, maxRead))
	lines.Buffer(nil, maxRead)
	for lines.Scan() {
		var l struct{ Cwd string }
		if bytes.Contains(lines.Bytes(), []byte(`"cwd"`)) && jsonl.Unmarshal(lines.Bytes(), &l) == nil && l.Cwd != "" {
			return l.Cwd
		}
	}
	return ""
}

const longestFolder = 200 // past it, the client ends the name with a hash

func folderOf(dir string) string {
	name := strings.Map(func(r rune) rune {
		if ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z') || ('0' <= r && r <= '9') {
			return r
		}
		return '-'
	}, dir)
	return name[:min(len(name), longestFolder)]
}

func transcriptsIn(folder string, likely []string) (found []agent.Transcript) {
	namedAfter := ""
	if i := slices.IndexFunc(likely, func(dir string) bool { return folderOf(dir) == filepath.Base(folder) }); i >= 0 {
		namedAfter = likely[i]
	}
	files, _ := os.ReadDir(folder) // it may be no folder
	for _, file := range files {
		session, isTranscript := strings.CutSuffix(file.Name(), transcriptExt)
		info, err := file.Info()
		// Older clients kept subagents' transcripts here too.
		if !isTranscript || err != nil || !info.Mode().IsRegular() || strings.HasPrefix(session, "agent-") {
			continue
		}
		path := filepath.Join(folder, file.Name())
		found = append(found, agent.Transcript{Session: session, Path: path, Modified: info.ModTime(), Dir: cmp.Or(startedIn(path), namedAfter)})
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
