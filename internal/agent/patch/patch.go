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
	for _, f := range filesIn(text[:min(len(text), maxBytes)]) {
		call.Paths = append(call.Paths, f.path)
		call.Parts = append(call.Parts, Lines(strings.Join(f.hunks, "")))
	}
	return call
}

// Lines returns what the hunks of one file take out and put in.
func Lines(hunks string) agent.Change {
	var removed, added []string
	for line := range strings.Lines(hunks) {
		line = strings.TrimRight(line, "\r\n")
		if text, ok := strings.CutPrefix(line, "+"); ok {
			added = append(added, text)
		} else if text, ok := strings.CutPrefix(line, "-"); ok {
			removed = append(removed, text)
		}
	}
	return agent.Change{Removed: joined(removed), Added: joined(added)}
}

func joined(lines []string) string { return strings.TrimSpace(strings.Join(lines, "\n")) }

type file struct {
	path  string
	hunks []string
}

func filesIn(text string) (files []file) {
	for line := range strings.Lines(text) {
		switch path := pathIn(line); {
		case path != "" && len(files) == maxFiles:
			return files
		case path != "":
			files = append(files, file{path: path})
		case len(files) > 0:
			current := &files[len(files)-1]
			current.hunks = append(current.hunks, line)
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
