package trace

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/turn"
)

const (
	// A line that could be anywhere is judged by its neighbours, if they are this near.
	maxNeighbourDistance = 6
	maxAddedLines        = 2000 // of each file of a commit
)

// A file is some lines whose writers are looked for.
type file struct {
	names []string // the present one, and those that it has had
	lines []fileLine
	// numbered is false if these are only the lines that a commit added.
	numbered bool
}

type fileLine struct {
	text, hash string
	telling    bool // it has a hash, and no other line of the file has the same
	asked      bool // the question is about it

	blamed bool
	commit string    // "" if none has it
	by     time.Time // it had been written by then

	claim *claim // nil if no turn is known to have written it
}

func newFile(path string, lines []string) *file {
	f := &file{names: []string{path}}
	count := map[string]int{}
	for _, text := range lines {
		hash := turn.HashOf(text)
		count[hash]++
		f.lines = append(f.lines, fileLine{text: text, hash: hash})
	}
	for i, l := range f.lines {
		f.lines[i].telling = l.hash != "" && count[l.hash] == 1
	}
	return f
}

// blame reads a file of the work tree, and finds the commits of its lines from first to last, or with 0 of all.
func blame(ctx context.Context, m *memory.Memory, path string, first, last int) (*file, error) {
	f := newFile(path, linesOnDisk(m.Repo, path))
	f.numbered = true
	from, to := f.withNeighbours(first, last)
	hunks, err := hunksOf(ctx, m, path, from, to)
	if err != nil {
		return nil, err
	}
	if hunks == nil { // git does not know the file
		hunks = []gitstore.Hunk{{First: 1, Last: len(f.lines), Path: path}}
	}
	for _, hunk := range hunks {
		f.names = append(f.names, hunk.Path)
		for len(f.lines) < hunk.Last { // the file is binary, or too large to read
			f.lines = append(f.lines, fileLine{})
		}
		for n := hunk.First; n <= hunk.Last; n++ {
			f.lines[n-1].setCommit(hunk.Commit, hunk.Committed)
			f.lines[n-1].asked = first == 0 || (first <= n && n <= last)
		}
	}
	renames, err := m.Index.Renames(ctx, distinct(f.names...))
	for _, rename := range renames {
		f.names = append(f.names, rename.From)
	}
	f.names = append([]string{path}, slices.DeleteFunc(distinct(f.names...), func(name string) bool { return name == path })...)
	return f, err
}

// linesOnDisk returns nothing for a file that is no text, whose lines no edit can then be matched with.
func linesOnDisk(repo *gitstore.Repo, path string) []string {
	data, _ := plain.ReadFile(os.DirFS(repo.Root()), path, maxAnchorBytes)
	text, _ := plain.Decode(data)
	return slices.Collect(strings.Lines(string(text)))
}

// hunksOf returns nothing for what git cannot blame: a directory, or a file that is new or gone.
func hunksOf(ctx context.Context, m *memory.Memory, path string, first, last int) ([]gitstore.Hunk, error) {
	if info, err := os.Lstat(m.Repo.Abs(path)); m.At.Head == "" || (err == nil && info.IsDir()) {
		return nil, nil
	}
	hunks, err := m.Repo.Hunks(ctx, path, first, last)
	if err == nil {
		return hunks, nil
	}
	if tracked, _ := m.Repo.Tracked(ctx, path); !tracked {
		return nil, nil
	}
	if first == 0 { // its records can still be told, and its last commit
		return []gitstore.Hunk{}, nil
	}
	return nil, err
}

func (l *fileLine) setCommit(commit string, committed time.Time) {
	l.blamed = true
	l.commit = commit
	l.by = committed.Add(time.Second) // git keeps whole seconds
	if commit == "" {
		l.by = time.Now()
	}
}

// withNeighbours widens a range until it starts and ends with a telling line, where one is near.
func (f *file) withNeighbours(first, last int) (from, to int) {
	if first == 0 || last > len(f.lines) {
		return first, last
	}
	from = first
	if above := f.nearestTelling(first-1, -1); above >= 0 {
		from = above + 1
	}
	to = last
	if below := f.nearestTelling(last-1, +1); below >= 0 {
		to = below + 1
	}
	return from, to
}

// nearestTelling returns the index of the first telling line from i in one direction, or -1.
func (f *file) nearestTelling(i, direction int) int {
	for range maxNeighbourDistance + 1 {
		if i < 0 || i >= len(f.lines) {
			break
		}
		if f.lines[i].telling {
			return i
		}
		i += direction
	}
	return -1
}

// linesByCommit returns the numbers of the lines that were asked about.
func (f *file) linesByCommit() map[string][]int {
	lines := map[string][]int{}
	for i, l := range f.lines {
		if l.asked {
			lines[l.commit] = append(lines[l.commit], i+1)
		}
	}
	return lines
}

// commits returns those of the lines that were asked about: the one with the most first, and then the newest.
func (f *file) commits() (commits []string) {
	lines := f.linesByCommit()
	for commit := range lines {
		commits = append(commits, commit)
	}
	commits = distinct(commits...)
	madeBy := func(commit string) time.Time { return f.lines[lines[commit][0]-1].by }
	slices.SortStableFunc(commits, func(a, b string) int {
		if len(lines[a]) != len(lines[b]) {
			return len(lines[b]) - len(lines[a])
		}
		return madeBy(b).Compare(madeBy(a))
	})
	return commits
}

// addedBy returns the lines that a commit added to each of its first files.
func addedBy(ctx context.Context, repo *gitstore.Repo, commit gitstore.Commit) (files []*file, err error) {
	paths := commit.Files[:min(len(commit.Files), patchFiles)]
	added := map[string][]string{}
	reader := gitstore.DiffReader{Line: func(_ int, name string, isAdded bool, text []byte) {
		if path := strings.TrimPrefix(name, "b/"); isAdded && slices.Contains(paths, path) && len(added[path]) < maxAddedLines {
			added[path] = append(added[path], string(text))
		}
	}}
	if err := repo.Diff(ctx, []gitstore.Span{{Commit: commit.Hash}}, reader); err != nil {
		return nil, fmt.Errorf("reading commit %.7s: %w", commit.Hash, err)
	}
	for _, path := range paths {
		f := newFile(path, added[path])
		for i := range f.lines {
			f.lines[i].setCommit(commit.Hash, commit.Time)
			f.lines[i].asked = true
		}
		files = append(files, f)
	}
	return files, nil
}
