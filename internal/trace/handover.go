package trace

import (
	"context"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
)

// A snapshot has no standing in the index, since there are so many. A handover
// is the one that must end with its branch, so it is judged when it is needed.

// LinkToTip links a handover to the tip of its branch, by which any clone can tell that the branch was merged or squashed.
func LinkToTip(ctx context.Context, m *memory.Memory, e index.Entry) error {
	p, err := newPass(ctx, m)
	if err != nil || p.trunk == "" || e.Branch == p.trunk || e.Head == "" {
		return err
	}
	onTrunk, err := m.Repo.Reached(ctx, p.trunkTips(), []string{e.Head})
	if err != nil || onTrunk[e.Head] { // the branch has no commit of its own yet
		return err
	}
	link, err := p.branchLink(ctx, e.Branch, e.Head, []index.Entry{e}, nil)
	if err != nil {
		return err
	}
	return p.writeWithPatches(ctx, []index.Link{link})
}

// Outlived reports whether a handover's branch has been merged, or is not the one that has its name here.
func Outlived(ctx context.Context, m *memory.Memory, e index.Entry) (bool, error) {
	p, err := newPass(ctx, m)
	if err != nil || e.Branch == p.trunk {
		return false, err
	}
	ties, err := m.Index.Ties(ctx, []gitstore.ID{e.ID})
	if err != nil {
		return false, err
	}
	merged, err := m.Repo.Reached(ctx, p.trunkTips(), commitsOf(ties))
	if err != nil {
		return false, err
	}
	if branchMerged(ties[e.ID], merged) {
		return true, nil
	}
	if len(ties[e.ID]) > 0 && m.Repo.Contains(ctx, p.branches[e.Branch].Local, e.Head) {
		return false, nil
	}
	// The branch may have been rebased, so its reflog must tell. The one link says nothing of later commits.
	own, err := p.onOwnBranch(ctx, index.Bound{Position: e.Position, Time: e.Time}, e.Branch, nil, m.Mine(e.Record))
	return !own, err
}

// Predates returns a test for whether a time is from before a branch was begun here, and so of an earlier one of that name.
func Predates(ctx context.Context, m *memory.Memory, branch string) (func(time.Time) bool, error) {
	p, err := newPass(ctx, m)
	if err != nil {
		return nil, err
	}
	own, err := p.moves(branch)
	begunHere := branch != p.trunk && len(own) > 0 && own[0].Action == gitstore.Created && !isCheckout(own, branch)
	return func(when time.Time) bool { return begunHere && p.madeAfter(branch, own, when) }, err
}
