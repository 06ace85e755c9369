// Package trace links each record to the commits that carry its work, finds
// those commits again after they are rewritten, and from that works out what is
// in force in a work tree. With the turns of sessions, it tells why a line is there.
//
// It needs no git hook: it reads the reflog and the history afterwards.
package trace

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
)

// progress is how far the last pass over a work tree got.
type progress struct {
	gitstore.Position
	Refs     string     `json:"refs"`
	Shallow  bool       `json:"shallow"`
	Rows     index.Rows `json:"rows"`
	Anchored int64      `json:"anchored"` // the row up to which anchors have been followed through renames
}

// Follow brings links, renames and standings up to date. While neither the code
// nor others' records have moved, it starts no process.
func Follow(ctx context.Context, m *memory.Memory) error { return follow(ctx, m, false) }

// FollowAll is Follow that also links the records made since the code last moved.
func FollowAll(ctx context.Context, m *memory.Memory) error { return follow(ctx, m, true) }

func follow(ctx context.Context, m *memory.Memory, force bool) error {
	now := progress{Position: m.At, Refs: m.Repo.RefsStamp(), Shallow: m.Repo.Shallow()}
	rows, stored, err := m.Index.Progress(ctx, m.At.Branch)
	if err != nil {
		return err
	}
	var last progress
	_ = json.Unmarshal(stored, &last) // with none, everything is new
	if !force && last.Position == now.Position && last.Refs == now.Refs && last.Rows == rows {
		return nil
	}
	p, err := newPass(ctx, m)
	if err != nil {
		return err
	}
	if last.Shallow == now.Shallow { // otherwise there is older history to read
		p.last = last
		if err := p.recall(ctx); err != nil {
			return err
		}
	}
	if p.sees, err = p.look(ctx); err != nil {
		return err
	}
	if !force && !p.isFirst() {
		if err := p.findStill(ctx, rows); err != nil {
			return err
		}
	}
	// A branch's link names the records whose commits it has, so it waits for their copies to be found.
	for _, step := range []func(context.Context) error{p.linkCarriers, p.linkCopies, p.linkBranches, p.linkCopies, p.followAnchors} {
		if err := m.UnlessReadOnly(step(ctx)); err != nil {
			return err
		}
	}
	// Whatever another process adds from here on is left for the next pass.
	now.Rows, now.Anchored = index.Rows{Link: p.last.Rows.Link, Other: rows.Other}, p.last.Anchored
	standings, err := p.standings(ctx)
	if err != nil {
		return err
	}
	var settled index.Settled
	settled.Progress, _ = json.Marshal(now) // strings and numbers always encode
	settled.Seen, _ = json.Marshal(p.sees)
	return m.Index.Settle(ctx, standings, p.renames, settled)
}

// A pass is one look at the repository.
type pass struct {
	*memory.Memory
	trunk    string // the default branch, or ""
	branches map[string]gitstore.Branch
	last     progress

	saw, sees     sight           // at the last pass, and now
	resting       map[string]bool // the branches whose records can have gained no commit in between
	onlyCommitted bool            // nothing has happened in between but commits on this branch
	linked        []gitstore.ID   // by this pass

	moves     func(branch string) ([]gitstore.Move, error) // "" for HEAD's
	revisions map[string]*revision                         // those read so far
	scanned   bool                                         // the commits since the last pass have been read
	renames   []index.Rename

	sessions []*sessionWork // those that hooks have heard from lately; read when first needed
}

func newPass(ctx context.Context, m *memory.Memory) (*pass, error) {
	config, err := m.Config()
	if err != nil {
		return nil, err
	}
	p := &pass{Memory: m, revisions: map[string]*revision{}}
	if p.trunk, err = m.Repo.DefaultBranch(ctx, config); err != nil {
		return nil, err
	}
	reflogs := map[string]func() ([]gitstore.Move, error){}
	p.moves = func(branch string) ([]gitstore.Move, error) {
		if reflogs[branch] == nil {
			reflogs[branch] = sync.OnceValues(func() ([]gitstore.Move, error) { return m.Repo.Moves(ctx, branch) })
		}
		return reflogs[branch]()
	}
	p.branches, err = m.Repo.Branches(ctx, m.Repo.CodeRemote(ctx, config))
	return p, err
}

// trunkTips are where the default branch stands, here and on the remote.
func (p *pass) trunkTips() []string {
	return distinct(p.branches[p.trunk].Local, p.branches[p.trunk].Remote)
}

// distinct sorts texts, and drops repeats and empty ones.
func distinct[T ~string](texts ...T) []T {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(texts))), func(text T) bool { return text == "" })
}

func idsOf(entries []index.Entry) []gitstore.ID {
	ids := make([]gitstore.ID, len(entries))
	for i, e := range entries {
		ids[i] = e.ID
	}
	return ids
}

// write stores links, without what they repeat. One about a private record goes
// to the private store, and one about a record that is gone or unknown goes nowhere.
func (p *pass) write(ctx context.Context, links []index.Link) error {
	if _, noIdentity := p.Author(); noIdentity != nil || len(links) == 0 {
		return nil
	}
	var ids []gitstore.ID
	for _, link := range links {
		ids = append(ids, link.All()...)
	}
	p.linked = append(p.linked, ids...)
	return p.Write(ctx, func(d *memory.Draft) error {
		entries, err := p.Index.Find(ctx, index.Query{IDs: distinct(ids...), Ended: true})
		if err != nil {
			return err
		}
		records := map[gitstore.ID]index.Entry{}
		for _, e := range entries {
			records[e.ID] = e
		}
		linked, err := p.Index.Ties(ctx, idsOf(entries))
		if err != nil {
			return err
		}
		for _, link := range links {
			for _, private := range []bool{false, true} {
				keep := func(ids []gitstore.ID, likely bool) (kept []gitstore.ID) {
					claim := index.Tie{Commit: link.Commit, How: link.How, Likely: likely}
					if link.Source != nil {
						claim.Branch = link.Source.Branch
						claim.Tip = link.Source.Tip
					}
					for _, id := range ids {
						if e, known := records[id]; known && !e.Forgotten && e.Private == private && !repeats(claim, linked[id]) {
							kept = append(kept, id)
							linked[id] = append(linked[id], claim)
						}
					}
					return kept
				}
				part := link
				part.Records = keep(link.Records, false)
				part.Likely = keep(link.Likely, true)
				if len(part.All()) == 0 {
					continue
				}
				if err := d.Link(part, private); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// repeats reports whether a link would add nothing to a record's others, or bring back one that a person forgot.
func repeats(link index.Tie, others []index.Tie) bool {
	return slices.ContainsFunc(others, func(other index.Tie) bool {
		sameClaim := other.How == link.How || (other.How.Noted() && link.How.Noted())
		noSurer := link.Likely || !other.Likely
		sameSource := link.Tip == "" || (link.Tip == other.Tip && link.Branch == other.Branch)
		return other.Commit == link.Commit && (other.Withdrawn || (sameClaim && noSurer && sameSource))
	})
}
