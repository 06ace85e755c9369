package team

import (
	"context"
	"maps"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
)

// The earlier revisions of a forgotten record say much the same, so those that the remote lacks stay home.
type revisions struct {
	home map[gitstore.ID]bool
	// loose has, by forgotten record, what the remote has and only a revision that stays home replaces.
	// It would be live for the team, unless another record ends it.
	loose map[gitstore.ID][]gitstore.ID
}

// A revision is a record that was forgotten, or that came before one.
type revision struct {
	of     gitstore.ID // the forgotten one
	branch string      // if not "", the one of a forgotten decision, which ends nothing of any other
}

// earlierRevisions follows every forgotten record back, through those that the remote lacks.
func earlierRevisions(ctx context.Context, ix *index.Index, unsent map[gitstore.ID]bool) (revisions, error) {
	found := revisions{map[gitstore.ID]bool{}, map[gitstore.ID][]gitstore.ID{}}
	blanks, err := ix.Find(ctx, index.Query{Blank: true, Ended: true})
	if err != nil {
		return found, err
	}
	ended := map[gitstore.ID]bool{} // by a record that goes, or has gone
	pending := map[gitstore.ID]revision{}
	for _, blank := range blanks {
		for _, id := range blank.Replaces {
			if !blank.Private && (id == blank.Replaces[0] || unsent[id]) {
				pending[id] = revision{of: blank.Replaces[0]}
			}
			ended[id] = ended[id] || !blank.Private
		}
	}
	for visited := map[gitstore.ID]bool{}; len(pending) > 0; {
		level := pending
		pending = map[gitstore.ID]revision{}
		err := inChunks(ctx, ix, slices.Collect(maps.Keys(level)), func(entries []index.Entry) error {
			for _, e := range entries {
				r := level[e.ID]
				isOfOtherBranch := r.branch != "" && (e.Global || e.Branch != r.branch)
				if visited[e.ID] || e.Live() || isOfOtherBranch {
					continue
				}
				visited[e.ID] = true
				if !unsent[e.ID] && e.ID != r.of {
					if !ended[e.ID] && !e.Private {
						found.loose[r.of] = append(found.loose[r.of], e.ID)
					}
					continue
				}
				found.home[e.ID] = unsent[e.ID]
				earlier, err := before(ctx, ix, e, unsent, ended[e.ID])
				if err != nil {
					return err
				}
				if e.ID == r.of && isForgottenOnBranch(e, ended) {
					r.branch = e.Branch
				}
				for _, id := range earlier {
					pending[id] = r
				}
			}
			return nil
		})
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

// before lists what a record ends, and the remote would not learn of: what it replaces, and a decision's alternatives.
func before(ctx context.Context, ix *index.Index, e index.Entry, unsent map[gitstore.ID]bool, isEnded bool) ([]gitstore.ID, error) {
	earlier := slices.Clone(e.Replaces)
	if !unsent[e.ID] { // the remote knows what it replaces
		earlier = slices.DeleteFunc(earlier, func(id gitstore.ID) bool { return !unsent[id] })
	}
	if e.Kind != gitstore.Decision {
		return earlier, nil
	}
	alternatives, err := ix.Alternatives(ctx, e.ID)
	if isEnded { // and they with it
		alternatives = slices.DeleteFunc(alternatives, func(id gitstore.ID) bool { return !unsent[id] })
	}
	return append(earlier, alternatives...), err
}

// isForgottenOnBranch reports whether a decision was forgotten before it reached the default branch, where what it replaced still holds.
func isForgottenOnBranch(e index.Entry, ended map[gitstore.ID]bool) bool {
	leftStanding := func(id gitstore.ID) bool { return !ended[id] }
	return e.Kind == gitstore.Decision && !e.Global && slices.ContainsFunc(e.Replaces, leftStanding)
}

// endLooseRevisions writes the records that tell the team what the revisions which stay home had replaced.
func endLooseRevisions(ctx context.Context, m *memory.Memory, loose map[gitstore.ID][]gitstore.ID) error {
	return m.Write(ctx, func(d *memory.Draft) error {
		return inChunks(ctx, m.Index, slices.Collect(maps.Keys(loose)), func(forgotten []index.Entry) error {
			for _, e := range forgotten {
				blank := gitstore.Record{Kind: e.Kind, Replaces: append([]gitstore.ID{e.ID}, loose[e.ID]...)}
				if _, err := d.Add(blank, false); err != nil {
					return err
				}
			}
			return nil
		})
	})
}
