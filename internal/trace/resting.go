package trace

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
)

// A clone may have hundreds of branches and thousands of decisions, and between two
// passes little moves. This file tells a pass what it can leave alone.

// A sight is what one pass saw of the branches.
type sight struct {
	Main   []string          `json:"main"`   // HEAD, and the tips of the default branch
	Local  map[string]string `json:"local"`  // the commit of each local branch
	Others string            `json:"others"` // a digest of all that is known of the branches, but for where HEAD's stands
	Row    index.Row         `json:"row"`    // the index's last
}

// look returns what this pass sees.
func (p *pass) look(ctx context.Context) (now sight, err error) {
	now = sight{Main: distinct(append(p.trunkTips(), p.At.Head)...), Local: map[string]string{}}
	digest := sha256.New()
	fmt.Fprintln(digest, p.trunk)
	for _, name := range slices.Sorted(maps.Keys(p.branches)) {
		branch := p.branches[name]
		if branch.Local != "" {
			now.Local[name] = branch.Local
		}
		if name == p.At.Branch {
			branch.Local = ""
		}
		fmt.Fprintln(digest, name, branch.Local, branch.Remote, branch.Follows)
	}
	now.Others = fmt.Sprintf("%x", digest.Sum(nil))
	now.Row, err = p.Index.LastRow(ctx)
	return now, err
}

// tips are the commits whose history matters: HEAD, the default branch, and the local branches but for some.
func (s sight) tips(except map[string]bool) []string {
	tips := slices.Clone(s.Main)
	for name, commit := range s.Local {
		if !except[name] {
			tips = append(tips, commit)
		}
	}
	return distinct(tips...)
}

// recall reads what the last pass saw.
func (p *pass) recall(ctx context.Context) error {
	stored, err := p.Index.Seen(ctx)
	_ = json.Unmarshal(stored, &p.saw) // with none, everything is new
	return err
}

// isFirst reports whether all of the history is still to be read.
func (p *pass) isFirst() bool { return len(p.saw.Main)+len(p.saw.Local) == 0 }

// findStill finds the resting branches, and whether anything has happened but commits.
func (p *pass) findStill(ctx context.Context, rows index.Rows) error {
	recordedOn, err := p.Index.BranchesAfter(ctx, p.saw.Row)
	if err != nil {
		return err
	}
	moves, err := p.moves("")
	inUse := p.branchesInUse(moves)
	p.resting = map[string]bool{}
	for name, commit := range p.saw.Local {
		if p.sees.Local[name] == commit && !inUse[name] && !slices.Contains(recordedOn, name) {
			p.resting[name] = true
		}
	}
	sameRecords := len(recordedOn) == 0 && rows == p.last.Rows
	p.onlyCommitted = sameRecords && p.sees.Others == p.saw.Others && onlyCommitsSince(p.last.Position, moves)
	return err
}

// branchesInUse returns HEAD's, and those whose records may be carried by a commit on
// another: the default branch, and any that HEAD left without moving, as for a new branch.
func (p *pass) branchesInUse(moves []gitstore.Move) map[string]bool {
	inUse := map[string]bool{p.trunk: true, p.At.Branch: true, p.last.Branch: true}
	for i := 1; i < len(moves); i++ {
		if moves[i].Action == gitstore.Switched && moves[i].Head == moves[i-1].Head {
			inUse[moves[i-1].Branch] = true
		}
	}
	return inUse
}

// onlyCommitsSince reports whether HEAD has left a branch's commit by new commits alone.
func onlyCommitsSince(was gitstore.Position, moves []gitstore.Move) bool {
	for age := range moves {
		move := moves[len(moves)-1-age]
		if move.Position == was {
			return age > 0 && was.Branch != ""
		}
		if move.Action != gitstore.Committed {
			break
		}
	}
	return false
}

// keptStandings returns what the last pass made of the records' branches, if that still holds.
// New commits bring in no work that was elsewhere, unless they have just been linked to it.
func (p *pass) keptStandings(ctx context.Context) (standings map[gitstore.ID]index.Standing, hold bool, err error) {
	if !p.onlyCommitted {
		return nil, false, nil
	}
	standings, err = p.Index.Standings(ctx)
	maps.DeleteFunc(standings, func(_ gitstore.ID, s index.Standing) bool { return s == index.Reverted }) // a commit can change that
	return standings, !slices.ContainsFunc(p.linked, func(id gitstore.ID) bool { return standings[id] != index.InForce }), err
}
