// Package patch reads the input of apply_patch, the one tool with which OpenAI's
// models add, change, move and delete files, whichever client runs them.
package patch

import (
	"strings"

	"github.com/git-know/git-know/internal/agent"
)

// What lies beyond these limits is left out.
const (
	maxBytes = 4 << 20
	maxFiles = 500
)

// Call returns the edit that a patch makes. A file that it moves counts under both names.
// A patch that was cut short gives the files that it has named so far.
func Call(text string) agent.Call {
	call := agent.Call{Name: agent.EditName, Tool: agent.Edit}
	for _, f := range filesIn(text) {
		call.Paths = append(call.Paths, f.path)
		call.Parts = append(call.Parts, agent.Change{Removed: joined(f.removed), Added: joined(f.added)})
	}
	return call
}

type file struct {
	path           string
	removed, added []string
}

func joined(lines []string) string { return strings.TrimSpace(strings.Join(lines, "\n")) }

func filesIn(text string) (files []file) {
	for line := range strings.Lines(text[:min(len(text), maxBytes)]) {
		line = strings.TrimRight(line, "\r\n")
		if path := pathIn(line); path != "" {
			if len(files) == maxFiles {
				break
			}
			files = append(files, file{path: path})
			continue
		}
		if len(files) == 0 {
			continue
		}
		current := &files[len(files)-1]
		if added, ok := strings.CutPrefix(line, "+"); ok {
			current.added = append(current.added, added)
		} else if removed, ok := strings.CutPrefix(line, "-"); ok {
			current.removed = append(current.removed, removed)
		}
	}
	return files
}

// pathIn returns the file that a header names, and "" for any other line.
// The changes that follow a move belong to the new name.
func pathIn(line string) string {
	for _, header := range []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
		if path, ok := strings.CutPrefix(line, header); ok {
			return strings.TrimSpace(path)
		}
	}
	return ""
}
