package memory

import (
	"context"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/text"
)

// TurnedDownFor returns the live rejections that lost to a decision, oldest first.
func (m *Memory) TurnedDownFor(ctx context.Context, decision gitstore.ID) ([]index.Entry, error) {
	ids, err := m.Index.Alternatives(ctx, decision)
	if len(ids) == 0 || err != nil {
		return nil, err
	}
	found, err := m.Index.Find(ctx, index.Query{IDs: ids, Anywhere: true})
	slices.Reverse(found)
	return found, err
}

// chosenAfterAll returns the alternatives that an old decision turned down and its replacement chooses.
// They all end with that decision, but an earlier version of git know ends only those that the replacement names.
func (m *Memory) chosenAfterAll(ctx context.Context, old index.Entry, replacement string) ([]index.Entry, error) {
	chosen := text.TermsOf(replacement)
	if text.TermsOf(old.Text).Within(chosen) { // a rewording, which may name both
		return nil, nil
	}
	rejected, err := m.TurnedDownFor(ctx, old.ID)
	return slices.DeleteFunc(rejected, func(e index.Entry) bool { return !text.TermsOf(e.Text).Within(chosen) }), err
}

// carryAlternatives makes what lost to an old decision lose to its successor, since it would end with the old one.
func (d *Draft) carryAlternatives(ctx context.Context, old index.Entry, successor gitstore.Record) error {
	alternatives, err := d.memory.TurnedDownFor(ctx, old.ID)
	if err != nil {
		return err
	}
	for _, e := range alternatives {
		why, _ := index.SplitReason(e.Reason)
		f := Finding{Text: e.Text, Reason: index.ReasonLostTo(why, successor.ID.Short()), Files: e.Files}
		if slices.Equal(e.Files, old.Files) {
			f.Files = successor.Files
		}
		if _, err := d.revise(ctx, e, f); err != nil {
			return err
		}
	}
	return nil
}
