package trace

import (
	"context"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
)

const (
	maxScan = 5000 // commits that one pass reads
	// Clocks differ, so a search by date starts this much earlier.
	skew = 24 * time.Hour
)

// linkCopies links the rewritten copies of linked commits. It compares the new
// commits with all links, and the new links with the commits made since theirs.
func (p *pass) linkCopies(ctx context.Context) error {
	rows, _, err := p.Index.Progress(ctx, p.At.Branch)
	if err != nil {
		return err
	}
	var commits []*revision
	var links []index.Link
	if !p.scanned && !p.isFirst() && (rows.Link > 0 || p.last.Anchored > 0) {
		if commits, links, err = p.newCommits(ctx); err != nil {
			return err
		}
	}
	p.scanned = true
	copies, err := p.findCopies(ctx, links, commits)
	if err != nil {
		return err
	}
	if rows.Link > p.last.Rows.Link {
		if links, commits, err = p.newLinks(ctx); err != nil {
			return err
		}
		more, err := p.findCopies(ctx, links, commits)
		if copies = append(copies, more...); err != nil {
			return err
		}
	}
	// The links written next are left for the next look: their commits may have copies too.
	p.last.Rows.Link = rows.Link
	return p.writeWithPatches(ctx, copies)
}

func (p *pass) scan(ctx context.Context, tips, behind []string, since time.Time) ([]*revision, error) {
	commits, err := p.Repo.History(ctx, tips, behind, since, maxScan)
	if err != nil {
		return nil, err
	}
	return p.remember(ctx, commits)
}

// scanFrom reads the commits after one, or if that is not here those after a time.
func (p *pass) scanFrom(ctx context.Context, commit string, when time.Time) ([]*revision, error) {
	if here, err := p.Repo.Reached(ctx, nil, []string{commit}); err != nil {
		return nil, err
	} else if len(here) > 0 {
		return p.scan(ctx, p.sees.tips(nil), []string{commit}, time.Time{})
	}
	return p.scan(ctx, p.sees.tips(nil), nil, when.Add(-skew))
}

// newCommits returns the commits since the last pass, and the links that they may be copies of.
func (p *pass) newCommits(ctx context.Context) ([]*revision, []index.Link, error) {
	commits, err := p.scan(ctx, p.sees.tips(p.resting), p.saw.tips(p.resting), time.Time{})
	if len(commits) == 0 || err != nil {
		return nil, nil, err
	}
	moves, err := p.moves("")
	if err != nil {
		return nil, nil, err
	}
	var q index.LinkQuery
	for _, commit := range commits {
		for _, file := range commit.files {
			q.Files = append(q.Files, file.Path, file.Was)
		}
		if len(commit.files) == 0 {
			q.Files = append(q.Files, index.NoFile)
		}
		q.Commits = append(q.Commits, originals(commit.Revision, moves)...)
	}
	q.Files = distinct(q.Files...)
	links, err := p.Index.Links(ctx, q)
	return commits, links, err
}

// newLinks returns the links since the last look, and the commits that may be their copies.
func (p *pass) newLinks(ctx context.Context) ([]index.Link, []*revision, error) {
	links, err := p.Index.Links(ctx, index.LinkQuery{Fresh: true, After: p.last.Rows.Link})
	if err != nil {
		return nil, nil, err
	}
	if links = slices.DeleteFunc(links, func(link index.Link) bool { return link.Patch == nil && link.Whole == nil }); len(links) > 50 {
		// In a new clone nearly every link is of work that was merged long ago.
		if links, err = p.unmerged(ctx, links); err != nil {
			return nil, nil, err
		}
	}
	var bases []string
	oldest := time.Now()
	for _, link := range links {
		for _, patch := range []*index.Patch{link.Whole, link.Patch} {
			if patch == nil {
				continue
			}
			if bases = append(bases, patch.Base); patch.Authored.Before(oldest) {
				oldest = patch.Authored
			}
		}
	}
	if len(bases) == 0 {
		return nil, nil, nil
	}
	base, err := p.Repo.CommonAncestor(ctx, bases)
	if err != nil {
		return nil, nil, err
	}
	commits, err := p.scanFrom(ctx, base, oldest)
	return links, commits, err
}

// unmerged keeps the links with a record that no link ties to the default branch.
func (p *pass) unmerged(ctx context.Context, links []index.Link) ([]index.Link, error) {
	var ids []gitstore.ID
	for _, link := range links {
		ids = append(ids, link.All()...)
	}
	ties, err := p.Index.Ties(ctx, distinct(ids...))
	if err != nil {
		return nil, err
	}
	merged, err := p.Repo.Reached(ctx, p.trunkTips(), commitsOf(ties))
	return slices.DeleteFunc(links, func(link index.Link) bool {
		return merged[link.Commit] || !slices.ContainsFunc(link.All(), func(id gitstore.ID) bool { return !arrived(ties[id], merged) })
	}), err
}

// findCopies returns a link for each commit that is a copy of a linked one.
func (p *pass) findCopies(ctx context.Context, links []index.Link, commits []*revision) (copies []index.Link, err error) {
	if len(links) == 0 || len(commits) == 0 {
		return nil, nil
	}
	moves, err := p.moves("")
	if err != nil {
		return nil, err
	}
	type pair struct {
		link index.Link
		candidate
	}
	var pairs []pair
	var suspects []*revision
	for _, commit := range slices.Backward(commits) {
		c := newCandidate(commit, moves)
		for _, link := range links {
			// While a branch is being worked on, its own tip gets a link of its own.
			if link.Commit != c.Hash && (link.Source == nil || link.Source.Branch != c.madeOn) && c.mayCopy(link) {
				pairs, suspects = append(pairs, pair{link, c}), append(suspects, commit)
			}
		}
	}
	if err := p.readLines(ctx, suspects); err != nil {
		return nil, err
	}
	for _, pair := range pairs {
		link := pair.link
		how, patch := pair.judge(link)
		// A commit that has the original behind it repeats the change, and one behind the original's base came first.
		if how == "" || p.Repo.Contains(ctx, pair.Hash, link.Commit) || patch != nil && patch.Base != "" && p.Repo.Contains(ctx, patch.Base, pair.Hash) ||
			p.Repo.Contains(ctx, link.Commit, pair.Hash) {
			continue
		}
		copies = append(copies, index.Link{How: how, Commit: pair.Hash, Records: link.Records, Likely: link.Likely, Source: link.Source})
	}
	// A squash says the most, so it goes first and the others add only what it lacks.
	slices.SortStableFunc(copies, func(a, b index.Link) int { return rank(a.How) - rank(b.How) })
	return copies, ctx.Err()
}

func rank(how index.How) int {
	return slices.Index([]index.How{index.Squashes, index.Rewrites, index.BranchTip, index.Resembles}, how)
}

// followAnchors reads the renames since the anchored records that are new here were made.
func (p *pass) followAnchors(ctx context.Context) error {
	head, when, last, err := p.Index.OldestAnchored(ctx, p.last.Anchored)
	if when.IsZero() || err != nil {
		return err
	}
	p.last.Anchored = last
	if head != p.At.Head {
		_, err = p.scanFrom(ctx, head, when)
	}
	return err
}
