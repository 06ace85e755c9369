package trace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/turn"
)

// An Answer is all that is known of why some code is there.
type Answer struct {
	Reasons []Reason
	// Turns and Commits have those with the most lines first.
	Turns       []Writer
	Commits     []Source
	Uncommitted []int // the lines that no commit has
}

// A Source is a commit that some code is from.
type Source struct {
	gitstore.Revision
	Lines []int // none if the question was about a commit or a directory
	// Shallow means that the clone's history stops here, so the lines may be older.
	Shallow bool
}

// A question is what [Why] was asked about.
type question struct {
	commit      gitstore.Commit // or else
	path        string
	first, last int  // 0 for the whole of the path
	isGone      bool // the path is not in the work tree
	name        string
}

// Why explains PATH, PATH:LINE, PATH:FIRST-LAST or a commit. A path may be relative to dir.
// The caller has the history catch up first.
func Why(ctx context.Context, m *memory.Memory, dir, target string) (answer Answer, err error) {
	q, err := parseQuestion(ctx, m, dir, target)
	if err != nil {
		return answer, err
	}
	files, commits, err := q.read(ctx, m)
	if err != nil {
		return answer, err
	}
	revisions := background.Start(func() ([]gitstore.Revision, error) { return m.Repo.Revisions(ctx, commits) })
	linked := commits
	if len(files) == 0 && q.path != "" { // the last commit in a directory is no reason for the rest of it
		linked = nil
	}
	if answer.Reasons, err = q.reasons(ctx, m, linked); err != nil {
		return answer, err
	}
	described, err := revisions()
	if err != nil {
		return answer, fmt.Errorf("reading the commits: %w", err)
	}
	var lines map[string][]int
	if q.path != "" && len(files) > 0 {
		lines = files[0].linesByCommit()
	}
	if !q.isInSubmodule(ctx, m.Repo) {
		answer.Uncommitted = lines[""]
	}
	for _, revision := range described {
		isBoundary := q.path != "" && len(revision.Parents) == 0 && m.Repo.Shallow()
		answer.Commits = append(answer.Commits, Source{revision, lines[revision.Hash], isBoundary})
	}
	if answer.Turns, err = writersOf(ctx, m, files, answer.Commits); err != nil {
		return answer, fmt.Errorf("looking through the sessions: %w", err)
	}
	answer.Reasons, err = q.finishReasons(ctx, m, answer)
	return answer, err
}

// isInSubmodule reports whether the path's commits are another repository's, so that having none here says nothing.
func (q question) isInSubmodule(ctx context.Context, repo *gitstore.Repo) bool {
	holder, err := gitstore.Find(ctx, filepath.Dir(repo.Abs(q.path)))
	return q.path != "" && err == nil && !repo.IsRoot(holder.Root())
}

var withLines = plain.Pattern(`^(.+):(\d{1,9})(?:[-,](\d{1,9})|:\d+)?:?$`)

func parseQuestion(ctx context.Context, m *memory.Memory, dir, target string) (q question, err error) {
	onDisk := func(name string) bool {
		path, outside := m.Anchor(dir, name)
		_, err := os.Lstat(m.Repo.Abs(path))
		return outside == nil && err == nil
	}
	q.name = target
	switch match := withLines().FindStringSubmatch(target); {
	case onDisk(target):
	case match != nil:
		q.name = match[1]
		q.first, _ = strconv.Atoi(match[2]) // the pattern has checked both
		q.last, _ = strconv.Atoi(cmp.Or(match[3], match[2]))
		if q.first == 0 || q.last < q.first {
			return q, fmt.Errorf("%q names no lines; they count from 1, as in %s:10 or %[2]s:10-20", target, q.name)
		}
	default:
		if q.commit, _, err = m.Repo.Commit(ctx, target); err != nil || q.commit.Hash != "" {
			return q, err
		}
	}
	q.isGone = !onDisk(q.name)
	q.path, err = m.Anchor(dir, q.name)
	return q, err
}

// read returns the lines that a question is about, and their commits: those with the most lines first.
func (q question) read(ctx context.Context, m *memory.Memory) (files []*file, commits []string, err error) {
	if q.path == "" {
		files, err = addedBy(ctx, m.Repo, q.commit)
		return files, []string{q.commit.Hash}, err
	}
	f, err := blame(ctx, m, q.path, q.first, q.last)
	if err != nil {
		return nil, nil, err
	}
	if lines := f.linesByCommit(); len(lines) > 0 || q.first > 0 {
		return []*file{f}, f.commits(), nil
	}
	// A directory has no lines to blame, nor has a file that is empty or gone.
	last, _, err := m.Repo.LastChange(ctx, m.At.Head, q.path, time.Time{})
	return nil, distinct(last), err
}

// isAnotherSessions reports whether a record without anchors is about other work than that of the turns.
// A session that only planned the work, and left it to the next, has no other.
func isAnotherSessions(ctx context.Context, m *memory.Memory, r Reason, turns []Writer) (bool, error) {
	writers := slices.DeleteFunc(slices.Clone(turns), func(w Writer) bool { return !slices.Contains(w.Commits, r.Commit) })
	isOwn := slices.ContainsFunc(writers, func(w Writer) bool { return w.Record.Session == sessionOf(r.Record) })
	if r.Session == "" || len(r.Files) > 0 || len(writers) == 0 || isOwn {
		return false, nil
	}
	if r.Via == ByHead || writers[0].Evidence == ByCommitting {
		return r.Via == ByHead, nil
	}
	links, err := m.Index.Links(ctx, index.LinkQuery{Commits: []string{r.Commit}})
	if err != nil {
		return false, err
	}
	edits := turnQuery(index.Query{Session: sessionOf(r.Record), Tags: []string{}})
	for _, link := range links {
		for _, path := range link.Files() {
			edits.Tags = append(edits.Tags, turn.EditTag(path))
		}
	}
	found, err := m.Index.CountUpTo(ctx, edits, 1)
	return found > 0, err
}

// finishReasons adds the commits' subjects. Where a commit has the work of two sessions, it keeps the records of the right one.
func (q question) finishReasons(ctx context.Context, m *memory.Memory, answer Answer) (reasons []Reason, err error) {
	for _, r := range answer.Reasons {
		if at := slices.IndexFunc(answer.Commits, func(c Source) bool { return c.Hash == r.Commit }); at >= 0 {
			r.Subject = answer.Commits[at].Subject
		}
		isBeside := false
		if q.path != "" || r.Via == ByHead {
			if isBeside, err = isAnotherSessions(ctx, m, r, answer.Turns); err != nil {
				return nil, err
			}
		}
		if !isBeside {
			reasons = append(reasons, r)
		}
	}
	return reasons, nil
}
