package gitstore

import (
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

// An orphan is an object that nothing reaches any more.
type orphan struct{ name, kind string }

// prefixOf shortens an object's name, so that those of a large repository fit in memory.
// If two are alike, an object is taken for reachable, and stays.
func prefixOf(name string) uint64 {
	prefix, _ := strconv.ParseUint(name[:min(len(name), 16)], 16, 64) // git prints only names here
	return prefix
}

// eachLine visits the lines that a git command prints.
func (g runner) eachLine(ctx context.Context, args []string, visit func(line string)) error {
	return g.stream(ctx, "", args, func(out *bufio.Reader) error {
		for {
			line, err := out.ReadString('\n')
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			visit(strings.TrimSuffix(line, "\n"))
		}
	})
}

// unreachable lists the objects that no ref, reflog or index of any work tree leads to, but for large files.
// It also returns those of the watched paths that something does lead to.
func (s *Store) unreachable(ctx context.Context, watched []string) (objects []orphan, reached []string, err error) {
	git := s.git.offline().with("GIT_NO_REPLACE_OBJECTS=1")
	isWatched := setOf(watched)
	var reachable []uint64
	err = git.eachLine(ctx, []string{"rev-list", "--objects", "--all", "--reflog", "--indexed-objects", "--missing=allow-any"}, func(line string) {
		name, path, _ := strings.Cut(line, " ")
		reachable = append(reachable, prefixOf(name))
		if isWatched[path] {
			reached = append(reached, path)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	slices.Sort(reachable)
	err = git.eachLine(ctx, []string{"cat-file", "--batch-all-objects", "--batch-check", "--unordered", "--buffer"}, func(line string) {
		words := strings.Fields(line)
		if len(words) != 3 {
			return
		}
		name, kind := words[0], words[1]
		size, _ := strconv.Atoi(words[2]) // git prints a number
		_, isReachable := slices.BinarySearch(reachable, prefixOf(name))
		isLargeFile := kind == "blob" && size > maxRecordBytes
		if !isReachable && !isLargeFile {
			objects = append(objects, orphan{name, kind})
		}
	})
	return objects, reached, err
}

// doomedAmong returns the objects that hold erased records or their lines, and those that would be broken without them.
func (s *Store) doomedAmong(ctx context.Context, objects []orphan, erasedIDs []ID) (map[string]bool, error) {
	names := make([]string, len(objects))
	for i, o := range objects {
		names[i] = o.name
	}
	erasedShorts := shortsOf(erasedIDs)
	hashes := map[string]bool{}
	for _, id := range erasedIDs {
		hashes[string(id[1:])] = true
	}
	var queue []string
	neededBy := map[string][]string{}
	err := s.git.offline().readObjects(ctx, names, maxRecordBytes, func(i int, content []byte) error {
		o := objects[i]
		for _, needed := range o.needs(content) {
			neededBy[needed] = append(neededBy[needed], o.name)
		}
		isRecord := o.kind == "blob" && hashes[hashOf(content)]
		quotesRecord := o.isOurs(content) && erasedShorts.namedIn(content)
		if isRecord || quotesRecord {
			queue = append(queue, o.name)
		}
		return nil
	})
	doomed := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !doomed[name] {
			doomed[name] = true
			queue = append(queue, neededBy[name]...)
		}
	}
	return doomed, err
}

// isOurs tells our notes and commits from a file or a commit of the user's into which a line of one was pasted.
func (o orphan) isOurs(content []byte) bool {
	switch o.kind {
	case "commit":
		_, message, _ := bytes.Cut(content, []byte("\n\n"))
		return recordLine().Match(message)
	case "blob":
		return isNote(content)
	}
	return false
}

// isNote reports whether each line names a record. The first may instead say, in brackets, that older ones are left out.
func isNote(content []byte) bool {
	_, afterFirst, _ := bytes.Cut(content, []byte("\n"))
	for line := range bytes.Lines(afterFirst) {
		if !recordLine().Match(line) {
			return false
		}
	}
	return recordLine().Match(content) || bytes.HasPrefix(content, []byte("("))
}

// needs returns the objects that a commit or a tree names.
func (o orphan) needs(content []byte) (names []string) {
	switch o.kind {
	case "commit":
		header, _, _ := strings.Cut(string(content), "\nauthor ")
		return slices.DeleteFunc(strings.Fields(header), func(word string) bool { return !IsObjectName(word) })
	case "tree":
		for entry := range entriesOf(content, len(o.name)/2) {
			names = append(names, hex.EncodeToString([]byte(entry.hash)))
		}
	}
	return names
}
