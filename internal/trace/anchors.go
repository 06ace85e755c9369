package trace

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
)

const maxAnchorBytes = 2 << 20

// Anchors returns every anchor that covers one of the paths: each path, its
// former names, and the directories above them.
func Anchors(ctx context.Context, m *memory.Memory, paths []string) ([]string, error) {
	renames, err := m.Index.Renames(ctx, paths)
	var anchors []string
	for _, file := range paths {
		for ; file != "." && file != "/"; file = path.Dir(file) {
			anchors = append(anchors, file)
		}
	}
	for _, rename := range renames {
		// A directory that is still there did not move with the file.
		for name := rename.From; slices.Contains(paths, rename.To) && name != "."; name = path.Dir(name) {
			if _, err := os.Lstat(m.Repo.Abs(name)); err == nil {
				break
			}
			anchors = append(anchors, name)
		}
	}
	return distinct(anchors...), err
}

// Changed returns, for each finding that has any, the anchors that were deleted
// or mostly rewritten after its work, or after a person last confirmed it.
func Changed(ctx context.Context, m *memory.Memory, entries []index.Entry) (map[gitstore.ID][]string, error) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e index.Entry) bool {
		return len(e.Files) == 0 || !slices.Contains(memory.FindingKinds(), e.Kind) || e.Head == m.At.Head || !e.Standing.Holds()
	})
	if len(entries) == 0 || m.At.Head == "" {
		return nil, nil
	}
	ties, err := m.Index.Ties(ctx, idsOf(entries))
	if err != nil {
		return nil, err
	}
	question := func(e index.Entry) string { return fmt.Sprint("changed ", e.ID, len(ties[e.ID])) }
	var questions []string
	for _, e := range entries {
		questions = append(questions, question(e))
	}
	answers, err := m.Index.Answers(ctx, m.At.Head, questions)
	if err != nil {
		return nil, err
	}
	open := slices.DeleteFunc(slices.Clone(entries), func(e index.Entry) bool {
		_, answered := answers[question(e)]
		return answered
	})
	if len(open) > 0 {
		changed, err := compareAnchors(ctx, m, open, ties)
		if err != nil {
			return nil, err
		}
		for _, e := range open {
			answers[question(e)] = strings.Join(changed[e.ID], "\x00")
		}
		_ = m.Index.KeepAnswers(ctx, m.At.Head, answers) // without them, git is asked again
	}
	changed := map[gitstore.ID][]string{}
	for _, e := range entries {
		if answer := answers[question(e)]; answer != "" {
			changed[e.ID] = strings.Split(answer, "\x00")
		}
	}
	return changed, nil
}

func compareAnchors(ctx context.Context, m *memory.Memory, entries []index.Entry, ties map[gitstore.ID][]index.Tie) (map[gitstore.ID][]string, error) {
	commits := commitsOf(ties)
	var anchors []string
	for _, e := range entries {
		commits, anchors = append(commits, e.Head), append(anchors, e.Files...)
	}
	here, err := m.Repo.Reached(ctx, []string{m.At.Head}, commits)
	if err != nil {
		return nil, err
	}
	renames, err := m.Index.Renames(ctx, distinct(anchors...))
	if err != nil {
		return nil, err
	}
	// versions names a file at a commit, under each path that it has had.
	versions := func(commit, anchor string) []gitstore.Version {
		all := []gitstore.Version{{Commit: commit, Path: anchor}}
		for _, rename := range renames {
			if rename.From == anchor {
				all = append(all, gitstore.Version{Commit: commit, Path: rename.To})
			}
		}
		return all
	}
	baselines := map[gitstore.ID]string{}
	var wanted []gitstore.Version
	for _, e := range entries {
		if baselines[e.ID] = baseline(e, ties[e.ID], here); baselines[e.ID] != "" && baselines[e.ID] != m.At.Head {
			for _, anchor := range e.Files {
				wanted = slices.Concat(wanted, versions(baselines[e.ID], anchor), versions(m.At.Head, anchor))
			}
		}
	}
	contents, err := m.Repo.Versions(ctx, wanted, maxAnchorBytes)
	if err != nil {
		return nil, err
	}
	first := func(versions []gitstore.Version) (content []byte, found bool) {
		for _, version := range versions {
			if content, found = contents[version]; found {
				break
			}
		}
		return content, found
	}
	changed := map[gitstore.ID][]string{}
	for _, e := range entries {
		for _, anchor := range e.Files {
			was, existed := first(versions(baselines[e.ID], anchor))
			is, exists := first(versions(m.At.Head, anchor))
			if existed && (!exists || mostlyRewritten(was, is)) {
				changed[e.ID] = append(changed[e.ID], anchor)
			}
		}
	}
	return changed, nil
}

// baseline returns the commit here that has a record's code as it was meant, or "".
func baseline(e index.Entry, ties []index.Tie, here map[string]bool) (commit string) {
	if here[e.Head] {
		commit = e.Head
	}
	confirmed := false
	for _, tie := range ties {
		if here[tie.Commit] && !tie.Withdrawn && (tie.How == index.Confirms || tie.How.Noted() && !confirmed) {
			commit, confirmed = tie.Commit, tie.How == index.Confirms
		}
	}
	return commit
}

// mostlyRewritten reports whether under half of a text's lines are left. A directory or a binary file has none.
func mostlyRewritten(was, is []byte) bool {
	if bytes.IndexByte(was, 0) >= 0 || len(was) > maxAnchorBytes {
		return false
	}
	linesOf := func(text []byte) *change {
		c := &change{added: map[uint32]bool{}, routine: map[uint32]bool{}}
		for line := range bytes.Lines(text) {
			c.addLine("", true, line)
		}
		return c
	}
	before, after, left := linesOf(was).telling(), linesOf(is), 0
	for line := range before {
		if after.has(line) {
			left++
		}
	}
	return 2*left < len(before)
}
