package trace

import (
	"context"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
)

// SeenBy says of each record whether the team's remote has seen the work that
// it is about, as far as the last fetch or push tells. One that is about no
// branch's work, or that came from the remote, counts as seen. Heads are
// branches of the remote that this clone does not fetch.
func SeenBy(ctx context.Context, m *memory.Memory, entries []index.Entry, heads map[string]string) (map[gitstore.ID]bool, error) {
	p, err := newPass(ctx, m)
	if err != nil {
		return nil, err
	}
	for name, commit := range heads {
		branch := p.branches[name]
		branch.Remote = commit
		p.branches[name] = branch
	}
	seen := map[gitstore.ID]bool{}
	var open []index.Entry
	var commits, tips []string
	for _, e := range entries {
		link := index.LinkOf(e.Record)
		ofBranch := slices.Contains(append(memory.FindingKinds(), gitstore.Task, gitstore.Step, gitstore.Snapshot), e.Kind) &&
			!e.Global && !e.Imported && (e.Branch != p.trunk && p.trunk != "" || e.Branch == "")
		if e.Text == "" || e.Fetched || !ofBranch && link.Commit == "" {
			seen[e.ID] = true
		} else {
			open, commits = append(open, e), append(commits, e.Head, link.Commit)
		}
	}
	if len(open) == 0 {
		return seen, nil
	}
	ties, err := m.Index.Ties(ctx, idsOf(open))
	if err != nil {
		return nil, err
	}
	for _, branch := range p.branches {
		tips = append(tips, branch.Remote)
	}
	there, err := m.Repo.Reached(ctx, tips, append(commits, commitsOf(ties)...))
	if err != nil {
		return nil, err
	}
	me, _ := m.Author() // with no identity nothing is the user's
	for _, e := range open {
		switch {
		case !strings.EqualFold(me.Email, e.Author.Email) && !p.madeHere(e.Record):
			seen[e.ID] = true
		case e.Kind == gitstore.Link:
			seen[e.ID] = there[index.LinkOf(e.Record).Commit]
		case slices.ContainsFunc(ties[e.ID], func(tie index.Tie) bool {
			return !tie.Withdrawn && (tie.How == index.Releases || there[tie.Commit] && tie.How != index.Resembles)
		}):
			seen[e.ID] = true
		case e.Branch == "":
			seen[e.ID] = e.Head == "" || there[e.Head] && len(ties[e.ID]) == 0
		default:
			if seen[e.ID], err = p.branchPushed(ctx, e.Record, ties[e.ID]); err != nil {
				return nil, err
			}
		}
	}
	return seen, nil
}

// madeHere tells a record of the user's under an earlier address from a teammate's, which a rewound remote lacks.
func (p *pass) madeHere(r gitstore.Record) bool {
	b, exists := p.branches[r.Branch]
	return exists && b.Remote == "" && r.Branch != p.trunk
}

// branchPushed reports whether the remote has the very branch that a record was made on.
func (p *pass) branchPushed(ctx context.Context, r gitstore.Record, ties []index.Tie) (bool, error) {
	l, err := p.lineOf(ctx, r)
	b := p.branches[l.branch]
	if b.Remote == "" || b.Local == "" || err != nil {
		return false, err
	}
	own, err := p.moves(l.branch)
	if !b.Follows && b.Local != b.Remote && !passedThrough(own, b.Remote) { // it is someone else's, of the same name
		return false, err
	}
	return p.onOwnBranch(ctx, index.Bound{Position: r.Position, Time: r.Time}, l.branch, ties, true)
}
