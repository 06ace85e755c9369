package gitstore

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
)

// A Span is the change from a base to a commit. With no base it is the commit's own, and a merge has none.
type Span struct{ Commit, Base string }

// A FileChange is what a span did to one file.
type FileChange struct {
	Path    string
	Was     string // its former path, if it was renamed
	Content string // the object that it now holds, or "" if it was deleted
}

// A DiffReader is told what each span changed. Span is its place in the list.
type DiffReader struct {
	File func(span int, change FileChange)
	// Line, if it is not nil, gets each added and removed line. File is a name for the file, not always its path.
	Line func(span int, file string, added bool, text []byte)
}

// Diff streams the changes of spans, whose commits must be here, through one process.
func (r *Repo) Diff(ctx context.Context, spans []Span, reader DiffReader) error {
	if len(spans) == 0 {
		return nil
	}
	var input strings.Builder
	for _, s := range spans {
		input.WriteString(strings.Join(objectNames([]string{s.Commit, s.Base}), " ") + "\n")
	}
	args := []string{"-c", "core.quotePath=false", "diff-tree", "--stdin", "--always", "--root", "-r", "--raw", "--no-abbrev", "-l1000"}
	switch {
	case reader.Line != nil:
		args = append(args, "-M", "-U0", "--no-textconv", "--no-ext-diff")
	case r.partial(): // where comparing contents would fetch them
		args = append(args, "-M100%")
	default:
		args = append(args, "-M")
	}
	return r.git.unattended().stream(ctx, input.String(), args, func(out *bufio.Reader) error {
		span, file, inHunk := -1, "", false
		for {
			line, cut, err := out.ReadLine()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			switch {
			case len(line) == 0:
			case inHunk && (line[0] == '+' || line[0] == '-'):
				reader.Line(span, file, line[0] == '+', line[1:])
			case line[0] == '@':
				inHunk = true
			case line[0] == ':' && reader.File != nil:
				reader.File(span, parseRaw(string(line)))
			case strings.HasPrefix(string(line), "diff --git "):
				file, inHunk = string(line[strings.LastIndex(string(line), " b/")+1:]), false
			case IsObjectName(string(line)) && span+1 < len(spans):
				span, inHunk = span+1, false
			}
			for cut && err == nil { // the start of a very long line is enough
				_, cut, err = out.ReadLine()
			}
		}
	})
}

// parseRaw reads ":mode mode object object status TAB path [TAB path]".
func parseRaw(line string) (change FileChange) {
	parts := strings.Split(line, "\t")
	for i, path := range parts {
		if unquoted, err := strconv.Unquote(path); err == nil && path[0] == '"' {
			parts[i] = unquoted
		}
	}
	if change.Path = parts[len(parts)-1]; len(parts) == 3 {
		change.Was = parts[1]
	}
	if meta := strings.Fields(parts[0]); len(meta) == 5 && meta[4] != "D" {
		change.Content = meta[3]
	}
	return change
}
