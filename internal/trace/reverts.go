package trace

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
)

// A revert is a commit whose message says that it undoes others.
type revert struct {
	Hash   string   `json:"hash"`
	Undoes []string `json:"undoes,omitempty"`
	// A server's squash of a revert may name no commit, and only quote the subject.
	Subject string   `json:"subject,omitempty"`
	Files   []string `json:"files,omitempty"`
}

// knownReverts are the reverts behind a commit, newest first.
type knownReverts struct {
	Head    string   `json:"head"`
	Reverts []revert `json:"reverts"`
}

var (
	revertedCommit  = plain.Pattern(`(?m)^\s*This reverts commit ([0-9a-f]{7,64})\b(?:.*reversing\s+changes made to ([0-9a-f]{7,64}))?`)
	revertedSubject = plain.Pattern(`^Revert "(.+)"$`)
	aboutReverting  = plain.Pattern(`(?i)\b(revert|undo|roll(ed|ing)? ?back|back(ed|ing)? out)`)
)

// reverts returns those behind HEAD, newest first. It reads only the commits that HEAD has gained since it last did.
func (p *pass) reverts(ctx context.Context) ([]revert, error) {
	stored, err := p.Index.Reverts(ctx)
	if err != nil {
		return nil, err
	}
	var known knownReverts
	if !p.isFirst() { // otherwise there may be older history to read
		_ = json.Unmarshal(stored, &known) // with none, all of it is read
	}
	if known.Head == p.At.Head {
		return known.Reverts, nil
	}
	gained, err := p.Repo.History(ctx, []string{p.At.Head}, []string{known.Head}, time.Time{}, maxScan)
	if err != nil {
		return nil, err
	}
	var reverts []revert
	for _, commit := range gained {
		r, err := p.readRevert(ctx, commit)
		if err != nil {
			return nil, err
		}
		if len(r.Undoes) > 0 || r.Subject != "" {
			reverts = append(reverts, r)
		}
	}
	kept, err := p.stillBehindHead(ctx, known.Reverts)
	if err != nil {
		return nil, err
	}
	reverts = append(reverts, kept...)
	if stored, err = json.Marshal(knownReverts{p.At.Head, reverts}); err != nil {
		return nil, err
	}
	return reverts, p.Index.KeepReverts(ctx, stored)
}

func (p *pass) stillBehindHead(ctx context.Context, reverts []revert) ([]revert, error) {
	var commits []string
	for _, r := range reverts {
		commits = append(commits, r.Hash)
	}
	here, err := p.Repo.Reached(ctx, []string{p.At.Head}, commits)
	return slices.DeleteFunc(reverts, func(r revert) bool { return !here[r.Hash] }), err
}

// readRevert returns what a commit's message says that it undoes, which for most is nothing.
func (p *pass) readRevert(ctx context.Context, commit gitstore.Revision) (revert, error) {
	r := revert{Hash: commit.Hash}
	if strings.Contains(commit.Body, "This reverts commit") {
		for _, match := range revertedCommit().FindAllStringSubmatch(commit.Body, -1) {
			undone, err := p.undoneCommits(ctx, match[1], match[2])
			if err != nil {
				return r, err
			}
			r.Undoes = append(r.Undoes, undone...)
		}
	}
	if len(r.Undoes) > 0 || !strings.HasPrefix(commit.Subject, "Revert") {
		return r, nil
	}
	quoted := revertedSubject().FindStringSubmatch(pullNumber().ReplaceAllString(commit.Subject, ""))
	if quoted == nil {
		return r, nil
	}
	if _, err := p.remember(ctx, []gitstore.Revision{commit}); err != nil {
		return r, err
	}
	r.Subject = subjectOf(gitstore.Revision{Subject: quoted[1]})
	files := p.revisions[commit.Hash].files
	for _, file := range files[:min(len(files), patchFiles)] {
		r.Files = append(r.Files, file.Path)
	}
	return r, nil
}

// undoneCommits returns the commit that a revert names. For a merge it also names the parent that stays, and all the rest goes.
func (p *pass) undoneCommits(ctx context.Context, named, parent string) ([]string, error) {
	named, err := p.wholeHash(ctx, named)
	if parent == "" || err != nil {
		return distinct(named), err
	}
	if parent, err = p.wholeHash(ctx, parent); parent == "" || err != nil {
		return distinct(named), err
	}
	merged, err := p.Repo.History(ctx, []string{named}, []string{parent}, time.Time{}, 500)
	undone := []string{named}
	for _, commit := range merged {
		undone = append(undone, commit.Hash)
	}
	return distinct(undone...), err
}

// wholeHash completes the short hash that `git revert --reference` writes, and is "" if no commit has it.
func (p *pass) wholeHash(ctx context.Context, hash string) (string, error) {
	if gitstore.IsObjectName(hash) {
		return hash, nil
	}
	commit, _, err := p.Repo.Commit(ctx, hash)
	return commit.Hash, err
}

// An undoneLink is a link whose commit has been reverted.
type undoneLink struct {
	index.Link
	revert string
}

// undoneLinks returns the links that put records on a reverted commit. A revert that has been reverted undoes nothing.
func (p *pass) undoneLinks(ctx context.Context, reverts []revert) (undone []undoneLink, err error) {
	undoneBy := map[string]string{}
	var bySubject []revert
	var q index.LinkQuery
	for _, r := range reverts {
		if undoneBy[r.Hash] != "" {
			continue
		}
		for _, commit := range r.Undoes {
			undoneBy[commit] = r.Hash
		}
		if r.Subject != "" {
			bySubject = append(bySubject, r)
		}
		q.Commits = append(q.Commits, r.Undoes...)
		q.Files = append(q.Files, r.Files...)
	}
	links, err := p.Index.Links(ctx, q)
	for _, link := range links {
		by := undoneBy[link.Commit]
		if i := slices.IndexFunc(bySubject, func(r revert) bool { return r.quotes(link.Patch) }); by == "" && i >= 0 {
			if p.Repo.Contains(ctx, bySubject[i].Hash, link.Commit) { // a later commit may have the same subject
				by = bySubject[i].Hash
			}
		}
		if by != "" && link.How.Noted() {
			undone = append(undone, undoneLink{link, by})
		}
	}
	return undone, err
}

// quotes reports whether a revert has a patch's subject, and one of its files.
func (r revert) quotes(patch *index.Patch) bool {
	if patch == nil || !slices.Contains(patch.Subjects, r.Subject) {
		return false
	}
	return slices.ContainsFunc(r.Files, func(file string) bool { return slices.Contains(patch.Files, file) })
}

// withoutRestored drops the links whose lines are back at HEAD, as after a cherry-pick, which no message tells of.
func (p *pass) withoutRestored(ctx context.Context, undone []undoneLink) ([]undoneLink, error) {
	var paths []string
	for _, link := range undone {
		paths = append(paths, link.Files()...)
	}
	contents, err := p.Repo.FilesAt(ctx, p.At.Head, distinct(paths...), maxAnchorBytes)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(undone, func(link undoneLink) bool { return link.Patch != nil && hasLinesOf(link.Patch, contents) }), nil
}

// hasLinesOf reports whether some files have nearly all of the lines that a patch added.
func hasLinesOf(patch *index.Patch, contents map[string][]byte) bool {
	present := change{added: map[uint32]bool{}, routine: map[uint32]bool{}}
	for _, file := range patch.Files {
		for line := range bytes.Lines(contents[file]) {
			present.addLine("b/"+file, true, line) // as a diff names it
		}
	}
	found := 0
	for _, line := range patch.Lines {
		if present.added[line] {
			found++
		}
	}
	return found > 0 && 10*found >= 9*len(patch.Lines)
}

// reverted returns the live decisions whose work has been reverted here, and that nobody has confirmed since.
func (p *pass) reverted(ctx context.Context) ([]gitstore.ID, error) {
	if p.last.Rows.Link == 0 || p.At.Head == "" {
		return nil, nil
	}
	reverts, err := p.reverts(ctx)
	if err != nil {
		return nil, fmt.Errorf("looking for reverts: %w", err)
	}
	if len(reverts) == 0 {
		return nil, nil
	}
	undone, err := p.undoneLinks(ctx, reverts)
	if len(undone) == 0 || err != nil {
		return nil, err
	}
	if undone, err = p.withoutRestored(ctx, undone); len(undone) == 0 || err != nil {
		return nil, err
	}
	ids := []gitstore.ID{}
	for _, link := range undone {
		ids = append(ids, link.All()...)
	}
	decisions, err := p.Index.Find(ctx, index.Query{IDs: ids, Kinds: []gitstore.Kind{gitstore.Decision}, Ended: true})
	if err != nil {
		return nil, err
	}
	ties, err := p.Index.Ties(ctx, idsOf(decisions))
	return idsOf(slices.DeleteFunc(decisions, func(e index.Entry) bool {
		return !slices.ContainsFunc(undone, func(link undoneLink) bool {
			return link.wasWorkOf(e, ties[e.ID]) && !p.confirmedSince(ctx, link.revert, ties[e.ID])
		})
	})), err
}

// wasWorkOf reports whether the reverted commit carried out a decision. One that only
// came just after the commit may be the very decision to revert it.
func (link undoneLink) wasWorkOf(e index.Entry, ties []index.Tie) bool {
	if slices.Contains(link.Records, e.ID) {
		return true
	}
	return slices.Contains(link.Likely, e.ID) && !slices.ContainsFunc(ties, index.Tie.Firm) &&
		!aboutReverting().MatchString(e.Text) && !aboutRemoving().MatchString(e.Text)
}

func (p *pass) confirmedSince(ctx context.Context, commit string, ties []index.Tie) bool {
	return slices.ContainsFunc(ties, func(tie index.Tie) bool {
		return tie.How == index.Confirms && !tie.Withdrawn && p.Repo.Contains(ctx, tie.Commit, commit)
	})
}
