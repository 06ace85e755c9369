package trace

import (
	"bytes"
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
)

const (
	patchLines = 48 // a sample of this size tells the share of lines kept to within about 0.1
	patchFiles = 20
	// The most that is kept of one change.
	maxLines = 200_000
	maxFiles = 2000
)

// A change is the difference between two commits.
type change struct {
	files []gitstore.FileChange
	// The hashes of its lines, each with its file. Lines that any change might have are kept apart.
	added, removed, routine map[uint32]bool
}

// A revision is a commit that has been read. Its lines are read only if it may be a copy.
type revision struct {
	gitstore.Revision
	change
}

// read returns those of the commits that this clone has, with their files.
func (p *pass) read(ctx context.Context, commits []string) ([]*revision, error) {
	commits = distinct(commits...)
	unread, err := p.Repo.Revisions(ctx, slices.DeleteFunc(slices.Clone(commits), func(commit string) bool { return p.revisions[commit] != nil }))
	if err == nil {
		_, err = p.remember(ctx, unread)
	}
	var all []*revision
	for _, commit := range commits {
		if p.revisions[commit] != nil {
			all = append(all, p.revisions[commit])
		}
	}
	return all, err
}

// remember reads the files of commits, and notes their renames.
func (p *pass) remember(ctx context.Context, commits []gitstore.Revision) (all []*revision, err error) {
	var spans []gitstore.Span
	for _, commit := range commits {
		// Where a shallow history stops, a commit seems to add every file.
		if p.revisions[commit.Hash] == nil {
			if p.revisions[commit.Hash] = (&revision{Revision: commit}); len(commit.Parents) > 0 || !p.Repo.Shallow() {
				spans = append(spans, gitstore.Span{Commit: commit.Hash})
			}
		}
		all = append(all, p.revisions[commit.Hash])
	}
	return all, p.Repo.Diff(ctx, spans, gitstore.DiffReader{File: func(span int, file gitstore.FileChange) {
		rev := p.revisions[spans[span].Commit]
		if rev.addFile(file); file.Was != "" {
			p.renames = append(p.renames, index.Rename{From: file.Was, To: file.Path})
		}
	}})
}

// changes reads spans, lines and all. A partial clone that is offline has to do without the lines.
func (p *pass) changes(ctx context.Context, spans []gitstore.Span) ([]*change, error) {
	all := make([]*change, len(spans))
	reset := func() {
		for i := range all {
			all[i] = &change{added: map[uint32]bool{}, removed: map[uint32]bool{}, routine: map[uint32]bool{}}
		}
	}
	reader := gitstore.DiffReader{
		File: func(span int, file gitstore.FileChange) { all[span].addFile(file) },
		Line: func(span int, file string, added bool, text []byte) { all[span].addLine(file, added, text) },
	}
	reset()
	if err := p.Repo.Diff(ctx, spans, reader); err == nil || ctx.Err() != nil {
		return all, err
	}
	reset()
	reader.Line = nil
	return all, p.Repo.Diff(ctx, spans, reader)
}

// readLines completes revisions.
func (p *pass) readLines(ctx context.Context, revisions []*revision) error {
	var spans []gitstore.Span
	for _, rev := range revisions {
		if span := (gitstore.Span{Commit: rev.Hash}); rev.added == nil && len(rev.files) > 0 && !slices.Contains(spans, span) {
			spans = append(spans, span)
		}
	}
	changes, err := p.changes(ctx, spans)
	for i, span := range spans {
		p.revisions[span.Commit].change = *changes[i]
	}
	return err
}

var routineLine = plain.Pattern(`^(?:(?:package|import|from|using|use|require|namespace|#include)\b.*|\W*(?:\w{0,3}|else|break|pass|return(?: nil| err| nil, err| true| false)?|if err != nil)\W*)$`)

func (c *change) addFile(file gitstore.FileChange) {
	if len(c.files) < maxFiles {
		c.files = append(c.files, file)
	}
}

func (c *change) addLine(file string, added bool, text []byte) {
	text = bytes.Join(bytes.Fields(text), []byte(" "))
	if len(text) == 0 || len(c.added)+len(c.removed) >= maxLines {
		return
	}
	hash := fnv.New32a()
	fmt.Fprintf(hash, "%s %t %s", file, added, text)
	switch {
	case !added:
		c.removed[hash.Sum32()] = true
	case len(text) < 120 && routineLine().Match(text):
		c.routine[hash.Sum32()] = true
	default:
		c.added[hash.Sum32()] = true
	}
}

// telling returns the lines that say which change this is. Two rival changes remove the same lines, so those come last.
func (c *change) telling() map[uint32]bool {
	for _, lines := range []map[uint32]bool{c.added, c.routine} {
		if len(lines) > 0 {
			return lines
		}
	}
	return c.removed
}

func (c *change) has(line uint32) bool { return c.added[line] || c.routine[line] || c.removed[line] }

// contents sums up what the change leaves in which files.
func (c *change) contents() uint64 {
	hash := fnv.New64a()
	for _, file := range c.files {
		fmt.Fprintf(hash, "%s %s\n", file.Path, file.Content)
	}
	return hash.Sum64() >> 11 // so that any reader of JSON keeps it exact
}

// patch returns the patch of a change that began with a commit, or nil for a merge.
func (c *change) patch(first gitstore.Revision) *index.Patch {
	if len(c.files) == 0 && len(first.Parents) > 1 {
		return nil
	}
	lines := slices.Sorted(maps.Keys(c.telling()))
	patch := &index.Patch{Author: first.Author, Authored: first.Authored.UTC(), Subjects: []string{subjectOf(first)},
		Contents: c.contents(), Size: len(lines), Lines: lines[:min(len(lines), patchLines)]}
	for _, file := range c.files[:min(len(c.files), patchFiles)] {
		patch.Files = append(patch.Files, file.Path)
	}
	if len(first.Parents) > 0 {
		patch.Base = first.Parents[0]
	}
	return patch
}

var pullNumber = plain.Pattern(`\s*\([#!](\d{1,9})\)\s*$`)

// subjectOf returns a commit's subject, without the number that a server adds.
func subjectOf(commit gitstore.Revision) string {
	return plain.Clip(strings.TrimSpace(pullNumber().ReplaceAllString(commit.Subject, "")), 100)
}

// writeWithPatches gives each link the patch of its commit, and stores those whose commits are here.
func (p *pass) writeWithPatches(ctx context.Context, links []index.Link) error {
	var commits []string
	for _, link := range links {
		commits = append(commits, link.Commit)
	}
	revisions, err := p.read(ctx, commits)
	if err != nil {
		return err
	}
	if err := p.readLines(ctx, revisions); err != nil {
		return err
	}
	links = slices.DeleteFunc(links, func(link index.Link) bool { return p.revisions[link.Commit] == nil })
	for i, link := range links {
		if rev := p.revisions[link.Commit]; link.How != index.Resembles {
			links[i].Patch = rev.patch(rev.Revision)
		}
	}
	return p.write(ctx, links)
}
