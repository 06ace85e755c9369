package memory

import (
	"context"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/text"
)

// InFavourOf starts the reason of a rejection that lost to a decision. It is stored, so it cannot change.
const InFavourOf = "in favour of "

// lostTo names a decision and does not quote it, so that forgetting it leaves no copy.
func lostTo(decision gitstore.ID) string { return InFavourOf + decision.Short() }

// TurnedDownFor returns the live rejections that lost to a decision.
func (m *Memory) TurnedDownFor(ctx context.Context, decision gitstore.ID) ([]index.Entry, error) {
	q := index.Query{Kinds: []gitstore.Kind{gitstore.Rejection}, AllWords: []string{decision.Short()}}
	found, err := m.Index.Find(ctx, q)
	return slices.DeleteFunc(found, func(e index.Entry) bool { return e.Reason != lostTo(decision) }), err
}

// chosenAfterAll returns the alternatives that an old decision turned down and
// its replacement chooses, which are dead ends no more.
func (m *Memory) chosenAfterAll(ctx context.Context, old index.Entry, replacement string) ([]index.Entry, error) {
	chosen := text.TermsOf(replacement)
	if text.TermsOf(old.Text).Within(chosen) { // a rewording, which may name both
		return nil, nil
	}
	rejected, err := m.TurnedDownFor(ctx, old.ID)
	return slices.DeleteFunc(rejected, func(e index.Entry) bool { return !text.TermsOf(e.Text).Within(chosen) }), err
}
