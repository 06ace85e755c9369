package memory

import (
	"context"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

// Infer adds the findings that a model picked out of a conversation, if they say
// something new, and returns those. They are private, since they come from the user's words.
func (d *Draft) Infer(ctx context.Context, findings []Finding) (added []gitstore.Record, err error) {
	m := d.memory
	onDefault, err := m.onDefaultBranch(ctx)
	if err != nil {
		return nil, err
	}
	for _, f := range findings {
		f.Text = plain.Clip(plain.Line(m.Repo.Portable(f.Text)), 400)
		f.Reason = plain.Clip(plain.Line(m.Repo.Portable(f.Reason)), 600)
		r := f.record(onDefault)
		r.Inferred = true
		if known, err := m.isKnown(ctx, r, added); err != nil {
			return nil, err
		} else if known {
			continue
		}
		if r, err = d.Add(r, true); err != nil {
			return nil, err
		}
		added = append(added, r)
	}
	return added, nil
}

// isKnown counts ended records too, or a model would bring back what was replaced or forgotten.
func (m *Memory) isKnown(ctx context.Context, r gitstore.Record, added []gitstore.Record) (bool, error) {
	words := text.Keywords(r.Text)
	if len(words) == 0 {
		return true, nil
	}
	// A model does not hold to the line between a decision and a lesson, but a rejection says the opposite of either.
	kinds := []gitstore.Kind{gitstore.Decision, gitstore.Lesson}
	if r.Kind == gitstore.Rejection {
		kinds = []gitstore.Kind{gitstore.Rejection}
	}
	stored, err := m.Index.Find(ctx, index.Query{AnyWords: words[:min(len(words), 12)], Kinds: kinds, Ended: true, Limit: 8})
	for _, e := range stored {
		added = append(slices.Clip(added), e.Record)
	}
	terms := text.TermsOf(r.Text)
	return slices.ContainsFunc(added, func(other gitstore.Record) bool {
		return slices.Contains(kinds, other.Kind) && terms.IsTwinOf(text.TermsOf(other.Text))
	}), err
}
