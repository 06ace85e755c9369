package trace

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/safefile"
)

const maxSubjects = 20

func pullsPath(repo *gitstore.Repo) string { return filepath.Join(repo.StateDir(), "pulls.json") }

// NotePull remembers the number of a branch's pull request, by which its squash can be known.
func NotePull(repo *gitstore.Repo, branch, number string) error {
	pulls, _ := safefile.Load[map[string]pull](pullsPath(repo))
	maps.DeleteFunc(pulls, func(_ string, old pull) bool { return time.Since(old.Opened) > 6*patience })
	if pulls == nil {
		pulls = map[string]pull{}
	}
	pulls[branch] = pull{number, time.Now()}
	return safefile.Save(pullsPath(repo), pulls)
}

type pull struct {
	Number string    `json:"number"`
	Opened time.Time `json:"opened"`
}

// pullOf returns the number of the pull request of a branch whose oldest record was made at a time, or "".
func (p *pass) pullOf(branch string, oldest time.Time) string {
	pulls, _ := safefile.Load[map[string]pull](pullsPath(p.Repo))
	if own, _ := p.moves(branch); len(own) > 0 && own[0].Action == gitstore.Created {
		oldest = own[0].Time
	}
	if pulls[branch].Opened.Before(oldest) { // it was an earlier branch of that name
		return ""
	}
	return pulls[branch].Number
}

// linkBranches links the user's records to the tip of their branch, with a
// patch of the whole branch, by which any clone can know its squash.
func (p *pass) linkBranches(ctx context.Context) error {
	kinds := append(memory.FindingKinds(), gitstore.Task, gitstore.Step)
	records, err := p.own(ctx, index.Query{Kinds: kinds, After: time.Now().Add(-patience)})
	if err == nil && p.At.Branch != "" && p.At.Branch != p.trunk {
		var older []index.Entry
		older, err = p.own(ctx, index.Query{Kinds: kinds, Branch: p.At.Branch})
		records = append(records, slices.DeleteFunc(older, func(e index.Entry) bool { return time.Since(e.Time) < patience })...)
	}
	if err == nil {
		var theirs []index.Entry
		theirs, err = p.takenOver(ctx, kinds)
		records = append(records, theirs...)
	}
	records = slices.DeleteFunc(records, func(e index.Entry) bool { return e.Branch == "" || e.Branch == p.trunk })
	if len(records) == 0 || p.trunk == "" || err != nil {
		return err
	}
	ties, err := p.Index.Ties(ctx, idsOf(records))
	if err != nil {
		return err
	}
	// Where each record's branch stands now, and its last commit that was made here.
	type ends struct{ branch, tip, made string }
	groups := map[ends][]index.Entry{}
	for _, e := range slices.Backward(records) {
		l, err := p.lineOf(ctx, e.Record)
		if err != nil {
			return err
		}
		end := ends{branch: cmp.Or(l.branch, e.Branch), tip: e.Head}
		if e.Ahead {
			end.made = e.Head
		}
		for _, move := range l.moves {
			if end.tip = move.Head; move.Action != gitstore.Jumped && move.Action != gitstore.Switched && move.Action != gitstore.Created {
				end.made = move.Head
			}
		}
		if b := p.branches[l.branch]; b.Local != "" && (end.made != "" || l.before == nil && time.Since(e.Time) > patience) {
			end.branch, end.tip = l.branch, b.Local
		} else if end.made == "" {
			continue // nothing has been committed for it
		}
		if !slices.ContainsFunc(ties[e.ID], func(tie index.Tie) bool { return tie.Tip == end.tip && tie.Branch == end.branch }) {
			groups[end] = append(groups[end], e)
		}
	}
	var links []index.Link
	for end, group := range groups {
		tip := end.tip
		if tip != end.made { // it may have been reset to the default branch, or brought up to it
			merged, err := p.Repo.Reached(ctx, p.trunkTips(), []string{tip})
			if err != nil {
				return err
			}
			if merged[tip] {
				tip = end.made
			}
		}
		group = slices.DeleteFunc(group, func(e index.Entry) bool {
			return slices.ContainsFunc(ties[e.ID], func(tie index.Tie) bool { return tie.Tip == tip && tie.Branch == end.branch })
		})
		if tip == "" || len(group) == 0 {
			continue
		}
		link, err := p.branchLink(ctx, end.branch, tip, group, ties)
		if err != nil {
			return err
		}
		links = append(links, link)
	}
	return p.writeWithPatches(ctx, joined(links))
}

// joined makes one link of those to the same tip.
func joined(links []index.Link) (all []index.Link) {
	for _, link := range links {
		if i := slices.IndexFunc(all, func(other index.Link) bool { return *other.Source == *link.Source }); i >= 0 {
			all[i].Records, all[i].Likely = append(all[i].Records, link.Records...), append(all[i].Likely, link.Likely...)
		} else if len(link.All()) > 0 {
			all = append(all, link)
		}
	}
	return all
}

// branchLink takes its records oldest first.
func (p *pass) branchLink(ctx context.Context, branch, tip string, records []index.Entry, ties map[gitstore.ID][]index.Tie) (index.Link, error) {
	link := index.Link{How: index.BranchTip, Commit: tip, Source: &index.Source{Branch: branch, Tip: tip, Pull: p.pullOf(branch, records[0].Time)}}
	var carriers []string
	for _, e := range records {
		for _, tie := range ties[e.ID] {
			carriers = append(carriers, tie.Commit)
		}
	}
	inBranch, err := p.Repo.Reached(ctx, []string{tip}, carriers)
	if err != nil {
		return link, err
	}
	base, err := p.Repo.ForkPoint(ctx, tip, p.trunkTips())
	if err != nil {
		return link, err
	}
	var whole *change
	if base != "" && base != tip {
		if whole, link.Whole, err = p.wholePatch(ctx, base, tip); err != nil {
			return link, err
		}
	}
	for _, e := range records {
		has := func(wanted func(index.Tie) bool) bool {
			return slices.ContainsFunc(ties[e.ID], func(tie index.Tie) bool { return wanted(tie) && inBranch[tie.Commit] })
		}
		switch {
		case e.Kind == gitstore.Task || e.Kind == gitstore.Step || has(index.Tie.Firm):
			link.Records = append(link.Records, e.ID)
		case slices.ContainsFunc(ties[e.ID], index.Tie.Firm): // its commit was dropped from the branch
		case tip != e.Head || len(e.Files) == 0 || whole == nil || touched(whole.files, e.Files):
			link.Likely = append(link.Likely, e.ID)
		}
	}
	return link, nil
}

// wholePatch returns the change from base to tip, and its patch unless that is the tip's own.
func (p *pass) wholePatch(ctx context.Context, base, tip string) (*change, *index.Patch, error) {
	commits, err := p.Repo.History(ctx, []string{tip}, append(p.trunkTips(), base), time.Time{}, 500)
	if len(commits) == 0 {
		return nil, nil, err
	}
	changes, err := p.changes(ctx, []gitstore.Span{{Commit: tip, Base: base}})
	if err != nil || len(commits) == 1 && len(commits[0].Parents) == 1 {
		return changes[0], nil, err
	}
	patch := changes[0].patch(commits[len(commits)-1])
	if patch == nil {
		return changes[0], nil, nil
	}
	patch.Base = base
	for _, commit := range commits[:min(len(commits)-1, maxSubjects)] {
		if len(commit.Parents) == 1 {
			patch.Subjects = append(patch.Subjects, subjectOf(commit))
		}
	}
	return changes[0], patch, nil
}
