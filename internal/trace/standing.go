package trace

import (
	"context"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
)

func commitsOf(ties map[gitstore.ID][]index.Tie) (commits []string) {
	for _, list := range ties {
		for _, tie := range list {
			commits = append(commits, tie.Commit)
		}
	}
	return commits
}

// arrived reports whether a commit that carries a record's work is among those reached.
func arrived(ties []index.Tie, reached map[string]bool) bool {
	carried := slices.ContainsFunc(ties, index.Tie.Firm)
	return slices.ContainsFunc(ties, func(tie index.Tie) bool {
		return reached[tie.Commit] && !tie.Withdrawn && tie.How != index.Resembles && (!tie.Likely || !carried)
	})
}

// standings returns those of the records that are not simply in force.
func (p *pass) standings(ctx context.Context) (map[gitstore.ID]index.Standing, error) {
	standings, hold, err := p.keptStandings(ctx)
	if !hold && err == nil {
		standings, err = p.branchStandings(ctx)
	}
	if err != nil {
		return nil, err
	}
	reverted, err := p.reverted(ctx)
	for _, id := range reverted {
		if standings[id] == index.InForce {
			standings[id] = index.Reverted
		}
	}
	return standings, err
}

func isTaskOrStep(r index.Bound) bool { return r.Kind == gitstore.Task || r.Kind == gitstore.Step }

// needsJudging reports whether a record's standing depends on its branch. An alternative has that of its decision.
func (p *pass) needsJudging(r index.Bound) bool {
	switch {
	case r.Kind == gitstore.Decision:
		return true
	case isTaskOrStep(r):
		return r.Branch != ""
	}
	return r.LostTo == "" && p.trunk != ""
}

// branchStandings judges every record that belongs to a branch.
func (p *pass) branchStandings(ctx context.Context) (map[gitstore.ID]index.Standing, error) {
	records, err := p.Index.Bound(ctx, p.trunk)
	if err != nil {
		return nil, err
	}
	records = slices.DeleteFunc(records, func(r index.Bound) bool { return !p.needsJudging(r) })
	standings := map[gitstore.ID]index.Standing{}
	if len(records) == 0 {
		return standings, nil
	}
	var ids []gitstore.ID
	var commits []string
	for _, r := range records {
		if ids = append(ids, r.ID); r.Branch == "" {
			commits = append(commits, r.Head)
		}
	}
	ties, err := p.Index.Ties(ctx, ids)
	if err != nil {
		return nil, err
	}
	commits = append(commits, commitsOf(ties)...)
	here, err := p.Repo.Reached(ctx, []string{p.At.Head}, commits)
	if err != nil {
		return nil, err
	}
	merged := here
	if tips := p.trunkTips(); !slices.Equal(tips, []string{p.At.Head}) && slices.ContainsFunc(records, isTaskOrStep) {
		if merged, err = p.Repo.Reached(ctx, tips, commits); err != nil {
			return nil, err
		}
	}
	for _, r := range records {
		standing, err := p.standing(ctx, r, ties[r.ID], here, merged)
		if err != nil {
			return nil, err
		}
		if standing == index.Elsewhere && r.Kind != gitstore.Decision { // what was found out there is still worth telling
			standing = index.Unmerged
		}
		if standing != index.InForce {
			standings[r.ID] = standing
		}
	}
	// A decision that one in force has replaced has had its effect, and so ends what it replaced in turn.
	for again := true; again; {
		again = false
		for _, r := range records {
			if r.Kind == gitstore.Decision && standings[r.ID] != index.InForce && slices.ContainsFunc(r.ReplacedBy, func(id gitstore.ID) bool { return standings[id] == index.InForce }) {
				delete(standings, r.ID)
				again = true
			}
		}
	}
	return standings, nil
}

func (p *pass) standing(ctx context.Context, r index.Bound, ties []index.Tie, here, merged map[string]bool) (_ index.Standing, err error) {
	me, _ := p.Author() // with no identity nothing is the user's
	own := p.At.Branch == "" && r.Branch == "" && (r.Head == "" || here[r.Head])
	if p.At.Branch != "" && r.Branch != "" {
		if own, err = p.onOwnBranch(ctx, r, p.At.Branch, ties, strings.EqualFold(me.Email, r.Author)); err != nil {
			return "", err
		}
	}
	came := arrived(ties, here)
	if isTaskOrStep(r) {
		switch {
		case branchMerged(ties, merged) || r.Branch == p.At.Branch && !own && !came:
			return index.Over, nil
		case !own && r.Branch != p.At.Branch:
			return index.Away, nil
		}
		return index.InForce, nil
	}
	switch _, exists := p.branches[r.Branch]; {
	case own || came:
		return index.InForce, nil
	case exists:
		return index.Elsewhere, nil
	}
	ties = slices.DeleteFunc(slices.Clone(ties), func(tie index.Tie) bool { return tie.Withdrawn || tie.Commit == "" })
	if len(ties) == 0 || slices.ContainsFunc(ties, func(tie index.Tie) bool {
		reached, known := here[tie.Commit]
		return tie.How == index.Resembles && reached || !known && p.Repo.Shallow()
	}) {
		return index.Doubtful, nil
	}
	return index.Elsewhere, nil
}

// branchMerged reports whether the last known tip of a record's branch, or a copy of it, is among the merged.
func branchMerged(ties []index.Tie, merged map[string]bool) bool {
	last := ""
	for _, tie := range ties {
		if tie.Tip == tie.Commit && tie.Tip != "" {
			last = tie.Tip
		}
	}
	return slices.ContainsFunc(ties, func(tie index.Tie) bool {
		return tie.Tip != "" && tie.Tip == last && merged[tie.Commit] && !tie.Withdrawn && tie.How != index.Resembles
	})
}

// AsOf returns the memory as it was at a moment, with the decisions that were in force there.
func AsOf(ctx context.Context, m *memory.Memory, then memory.Moment) (*memory.Memory, error) {
	past, err := m.AsOf(ctx, then)
	if err != nil {
		return nil, err
	}
	records, err := m.Index.Bound(ctx, "")
	if err != nil {
		return nil, err
	}
	var ids []gitstore.ID
	for _, r := range records {
		if r.Kind == gitstore.Decision && r.Branch != past.At.Branch {
			ids = append(ids, r.ID)
		}
	}
	// A link is often made later than its commit, so the present ones count.
	ties, err := m.Index.Ties(ctx, ids)
	if err != nil {
		return nil, err
	}
	there, err := m.Repo.Reached(ctx, []string{then.Head}, commitsOf(ties))
	absent := slices.DeleteFunc(ids, func(id gitstore.ID) bool { return arrived(ties[id], there) })
	for _, r := range records {
		if r.LostTo != "" && slices.Contains(absent, r.LostTo) {
			absent = append(absent, r.ID)
		}
	}
	past.Index = past.Index.Unbound().Without(absent)
	return past, err
}
