package trace

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
)

// A line is what became of a record's branch after the record was made.
type line struct {
	before  []gitstore.Move // up to the one in force when it was made
	moves   []gitstore.Move // on its branch, under any later name
	spinoff []gitstore.Move // on a branch started from there before any commit
	branch  string          // the present name
}

// lineOf reads it from HEAD's reflog or, for a record made in another work tree, from the branch's.
func (p *pass) lineOf(ctx context.Context, r gitstore.Record) (l line, err error) {
	moves, err := p.moves("")
	if r.Global && r.Branch == "" { // it does not name a branch that was unpushed
		r.Branch = branchWhenMade(r, moves)
	}
	start, found := startOf(r, moves)
	switch {
	case found || err != nil:
	case r.Branch == p.trunk && len(r.Files) > 0 && p.Repo.Linked():
		since := slices.DeleteFunc(slices.Clone(moves), func(move gitstore.Move) bool {
			return move.Time.Before(r.Time.Truncate(time.Second)) || move.Head == r.Head
		})
		return line{moves: since, branch: r.Branch}, nil
	case p.branches[r.Branch].Local != "":
		moves, err = p.moves(r.Branch)
		start, found = startOf(r, moves)
	default:
		return p.mergedLine(ctx, r, moves)
	}
	if l.branch = r.Branch; !found || err != nil {
		return l, err
	}
	l.before = moves[:start+1]
	spinoff := ""
	for i := start + 1; i < len(moves); i++ {
		move := moves[i]
		switch {
		case move.Action == gitstore.Renamed && move.From == l.branch:
			l.branch = move.Branch
		case move.Action == gitstore.Switched && (r.Branch != p.trunk || len(r.Files) == 0) && move.Head == moves[i-1].Head && moves[i-1].Branch == l.branch && spinoff == "" && move.Branch != p.trunk &&
			!slices.ContainsFunc(l.moves, isWork) && !slices.ContainsFunc(moves[:i], func(old gitstore.Move) bool { return old.Branch == move.Branch }):
			spinoff = move.Branch
		// What the default branch decides about a file is carried out on any other.
		case move.Branch == l.branch, r.Branch == p.trunk && len(r.Files) > 0:
			l.moves = append(l.moves, move)
		case move.Branch == spinoff && spinoff != "":
			l.spinoff = append(l.spinoff, move)
		}
	}
	return l, p.stopAtReuse(r, &l)
}

// branchWhenMade reads from HEAD's reflog which branch was checked out when a record was made.
func branchWhenMade(r gitstore.Record, moves []gitstore.Move) string {
	for _, move := range slices.Backward(moves) {
		if move.Head == r.Head && !move.Time.After(r.Time) {
			return move.Branch
		}
	}
	return ""
}

// mergedLine reads the commits of a branch that was merged here, and whose reflogs went with its work tree.
func (p *pass) mergedLine(ctx context.Context, r gitstore.Record, moves []gitstore.Move) (line, error) {
	i := slices.IndexFunc(moves, func(move gitstore.Move) bool {
		return (move.Action == gitstore.Merged || move.Action == gitstore.Jumped) && move.From == r.Branch && r.Branch != "" && !move.Time.Before(r.Time.Truncate(time.Second))
	})
	if i < 1 || r.Head == "" {
		return line{branch: r.Branch}, nil
	}
	commits, err := p.Repo.History(ctx, []string{moves[i].Head}, []string{moves[i-1].Head, r.Head}, time.Time{}, 200)
	l := line{branch: r.Branch}
	for _, commit := range slices.Backward(commits) {
		if len(commit.Parents) == 1 && (commit.Parents[0] == r.Head || passedThrough(l.moves, commit.Parents[0])) {
			l.moves = append(l.moves, gitstore.Move{Position: gitstore.Position{Branch: r.Branch, Head: commit.Hash}, Time: commit.Authored, Action: gitstore.Committed})
		}
	}
	return l, err
}

// startOf finds the move that was in force when a record was made: -1 before the first commit.
func startOf(r gitstore.Record, moves []gitstore.Move) (start int, found bool) {
	if r.Head == "" {
		return -1, len(moves) > 0 && moves[0].Action == gitstore.Committed && moves[0].Branch == r.Branch
	}
	for i, move := range moves {
		// A reflog has whole seconds. Within the record's own second the earliest is safe,
		// since work that came before the record would have left HEAD somewhere else.
		if move.Position == r.Position && (!found || move.Time.Before(r.Time.Truncate(time.Second))) {
			start, found = i, true
		}
	}
	return start, found
}

func isWork(move gitstore.Move) bool {
	return move.Action == gitstore.Committed || move.Action == gitstore.Amended
}

// stopAtReuse drops the moves of a later branch that took the same name.
func (p *pass) stopAtReuse(r gitstore.Record, l *line) error {
	if l.branch == p.trunk || p.branches[l.branch].Local == "" {
		return nil
	}
	own, err := p.moves(l.branch)
	// A checkout of the remote's branch is younger than its records, and still theirs.
	if len(own) == 0 || own[0].Action != gitstore.Created || isCheckout(own, l.branch) && passedThrough(own, r.Head) {
		return err
	}
	inOwn := func(move gitstore.Move) bool { return passedThrough(own, move.Head) }
	reused := p.madeAfter(l.branch, own, r.Time) || r.Head != "" && !passedThrough(own, r.Head) ||
		slices.ContainsFunc(l.moves, func(move gitstore.Move) bool {
			return move.Action == gitstore.Committed && !move.Time.After(own[0].Time) && !inOwn(move)
		})
	if !reused {
		return nil
	}
	if i := slices.IndexFunc(l.moves, func(move gitstore.Move) bool { return inOwn(move) && move.Head != r.Head }); i >= 0 {
		l.moves = l.moves[:i]
	}
	l.branch = ""
	return nil
}

func passedThrough(moves []gitstore.Move, commit string) bool {
	return slices.ContainsFunc(moves, func(move gitstore.Move) bool { return move.Head == commit })
}

// madeAfter reports whether a branch, whose reflog starts with its creation, is younger than a time.
func (p *pass) madeAfter(branch string, own []gitstore.Move, when time.Time) bool {
	by, exact := p.Repo.Made(branch)
	if !by.IsZero() && by.Before(when) {
		return false
	}
	return own[0].Time.After(when) || own[0].Time.Equal(when.Truncate(time.Second)) && (exact || len(own) == 1 && !by.IsZero())
}

// isCheckout reports whether a branch was made from a remote's of the same name.
func isCheckout(own []gitstore.Move, branch string) bool {
	return len(own) > 0 && own[0].Action == gitstore.Created && strings.HasSuffix(own[0].From, "/"+branch)
}

// onOwnBranch reports whether a record was made on the branch that has its name now, or had it.
func (p *pass) onOwnBranch(ctx context.Context, r index.Bound, branch string, ties []index.Tie, mine bool) (bool, error) {
	own, err := p.moves(branch)
	if r.Branch != branch && !slices.ContainsFunc(own, func(move gitstore.Move) bool { return move.Action == gitstore.Renamed && move.From == r.Branch }) {
		return false, err
	}
	ties = slices.DeleteFunc(slices.Clone(ties), func(tie index.Tie) bool { return tie.How != index.BranchTip && tie.How != index.Carries })
	hadItsWork := slices.ContainsFunc(ties, func(tie index.Tie) bool { return passedThrough(own, tie.Commit) })
	created := len(own) > 0 && own[0].Action == gitstore.Created
	switch {
	case branch == p.trunk || hadItsWork:
		return true, err
	case mine && !created: // its reflog is off, or has expired
		return true, err
	case mine && !p.madeAfter(branch, own, r.Time):
		// Where the clock cannot tell, the branch must have passed through the record's commits.
		by, exact := p.Repo.Made(branch)
		unsure := exact && by.After(r.Time) || !exact && own[0].Time.Equal(r.Time.Truncate(time.Second))
		return !unsure || len(ties) == 0 && (r.Head == "" || exact || passedThrough(own, r.Head)), err
	}
	// It was made in another clone, so this must be a checkout of the branch that they pushed.
	b := p.branches[branch]
	theirs := b.Remote != "" && (b.Follows || passedThrough(own, b.Remote) || isCheckout(own, branch))
	if !theirs || len(ties) == 0 || b.Remote == b.Local {
		return theirs && len(ties) == 0, err
	}
	// Its commits may be waiting to be pulled.
	return p.Repo.Contains(ctx, b.Remote, ties[len(ties)-1].Commit), err
}
