package trace

import (
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

// A candidate is a commit that may be a copy of a linked one.
type candidate struct {
	*revision
	originals []string // the commits that git itself says it came from
	pull      string   // the number in its subject
	madeOn    string   // the branch on which it was made in this work tree, if it was
	replayed  bool     // by a rebase or a cherry-pick
}

func newCandidate(commit *revision, moves []gitstore.Move) candidate {
	c := candidate{revision: commit, originals: originals(commit.Revision, moves)}
	if match := pullNumber().FindStringSubmatch(commit.Subject); match != nil {
		c.pull = match[1]
	}
	for _, move := range moves {
		if move.Head == commit.Hash && (isWork(move) || move.Action == gitstore.Replayed) {
			c.madeOn, c.replayed = move.Branch, move.Action == gitstore.Replayed
		}
	}
	return c
}

// namedOriginal finds what `cherry-pick -x` and `merge --squash` put in a message.
var namedOriginal = plain.Pattern(`(?m)^(?:\(cherry picked from commit|commit) ([0-9a-f]{40,64})\)?$`)

func originals(commit gitstore.Revision, moves []gitstore.Move) (commits []string) {
	if strings.Contains(commit.Body, "cherry picked") || strings.Contains(commit.Subject+commit.Body, "Squashed commit") {
		for _, match := range namedOriginal().FindAllStringSubmatch(commit.Body, -1) {
			commits = append(commits, match[1])
		}
	}
	amended := commit.Hash
	for i, move := range slices.Backward(moves) {
		if move.Head == amended && move.Action == gitstore.Amended && i > 0 {
			amended = moves[i-1].Head
			commits = append(commits, amended)
		}
	}
	return commits
}

// mayCopy is the test that needs no lines.
func (c candidate) mayCopy(link index.Link) bool {
	if link.How != index.BranchTip && !link.How.Noted() {
		return false
	}
	return slices.Contains(c.originals, link.Commit) || c.sharesFiles(link.Patch) || c.sharesFiles(link.Whole)
}

func (c candidate) sharesFiles(patch *index.Patch) bool {
	if patch == nil {
		return false
	}
	if len(patch.Files)+len(c.files) == 0 { // nothing but git's word can tie two empty commits
		return c.replayed && c.Authored.Equal(patch.Authored) && slices.Equal(patch.Subjects, []string{subjectOf(c.Revision)})
	}
	shared := 0
	for _, file := range c.files {
		if slices.Contains(patch.Files, file.Path) || slices.Contains(patch.Files, file.Was) {
			shared++
		}
	}
	return shared > 0 && 2*shared >= len(patch.Files)
}

// judge says what the candidate is to a link, and by which patch: "" for nothing.
func (c candidate) judge(link index.Link) (index.How, *index.Patch) {
	own := c.compare(link.Patch, nil)
	if slices.Contains(c.originals, link.Commit) {
		own = same
	}
	if link.Source == nil {
		if own == same {
			return index.Rewrites, link.Patch
		}
		return "", nil
	}
	whole := link.Whole
	if whole == nil {
		whole = link.Patch
	}
	likeness := c.compare(whole, link.Source)
	// A copy of a branch's first and largest commit is much like the whole, but lacks its last.
	if last := link.Patch; link.Whole != nil && last != nil && !c.isPull(link.Source) && c.contents() != whole.Contents &&
		c.kept(last) < 0.5 && (c.pull == "" || !c.sharesFiles(last)) {
		likeness = unlike
	}
	switch {
	case likeness == same, own == same && link.How == index.Squashes:
		return index.Squashes, whole
	case own == same: // the last commit of a branch that was rebased
		return index.BranchTip, link.Patch
	case likeness == similar:
		return index.Resembles, whole
	}
	return "", nil
}

type likeness int

const (
	unlike likeness = iota
	similar
	same
)

// compare weighs the share of a patch's lines that the candidate has against
// the other signs. No link is better than a wrong one, so the signs count for
// nothing without some of the lines, unless git or a server vouches for them.
func (c candidate) compare(patch *index.Patch, source *index.Source) likeness {
	if !c.sharesFiles(patch) {
		return unlike
	}
	kept := c.kept(patch)
	// One or two lines turn up by chance in a larger change.
	small := patch.Size < 3
	alone := float64(patch.Size) >= 0.9*float64(len(c.telling()))
	author := strings.EqualFold(c.Author.Email, patch.Author.Email) || c.Author.Name == patch.Author.Name ||
		patch.Author.Email != "" && strings.Contains(c.Body, "<"+patch.Author.Email+">")
	subject := c.repeatsSubject(patch, source)
	// A server made it, from what may be this pull request.
	merged := c.pull != "" && (source == nil || source.Pull == "") || c.isPull(source)
	switch {
	case c.contents() == patch.Contents,
		c.isPull(source),
		c.replayed && author && subject && c.Authored.Equal(patch.Authored),
		kept >= 0.9 && (!small || alone || subject || merged && (author || len(c.telling()) <= 10)),
		kept >= 0.65 && author && subject,
		kept >= 0.6 && merged && !small,
		kept >= 0.5 && merged && (subject || author && !small),
		kept >= 0.3 && merged && subject && author:
		return same
	case kept >= 0.5 && !small, merged && subject && (kept > 0 || small && author):
		return similar
	}
	return unlike
}

// kept returns the share of a patch's lines that the candidate has.
func (c candidate) kept(patch *index.Patch) float64 {
	n := 0
	for _, line := range patch.Lines {
		if c.has(line) {
			n++
		}
	}
	return float64(n) / float64(max(1, len(patch.Lines)))
}

func (c candidate) isPull(source *index.Source) bool {
	return source != nil && c.pull != "" && c.pull == source.Pull
}

// repeatsSubject reports whether the candidate's message has one of the patch's subjects, or its branch's name for a title.
func (c candidate) repeatsSubject(patch *index.Patch, source *index.Source) bool {
	title := subjectOf(c.Revision)
	if source != nil && slices.Equal(text.Words(title), text.Words(source.Branch)) {
		return true
	}
	for line := range strings.Lines(title + "\n" + c.Body) {
		if line = strings.Trim(line, "*- \t\r\n"); line != "" && slices.Contains(patch.Subjects, line) {
			return true
		}
	}
	return false
}
