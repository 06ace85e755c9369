package knowledge

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/llm"
)

// eachInTurn runs named steps that each call the model. It goes on after a few that fail
// for reasons of their own, and the next run tries those last, so none can block the rest.
func eachInTurn[T any](ctx context.Context, b *Base, steps []T, name func(T) string, run func(T) error) error {
	const maxFailures = 3
	if len(steps) == 0 {
		return nil
	}
	stalled, err := b.stalled(ctx)
	if err != nil {
		return err
	}
	slices.SortStableFunc(steps, func(x, y T) int { return stalled[name(x)].Compare(stalled[name(y)]) })
	var failures []error
	for _, step := range steps {
		err := run(step)
		if err == nil {
			continue
		}
		failures = append(failures, err)
		if !llm.Particular(err) {
			break
		}
		if calls := b.unbilled; len(calls) > 0 && calls[len(calls)-1].Stalled == "" {
			calls[len(calls)-1].Stalled = name(step)
		}
		if len(failures) == maxFailures {
			break
		}
	}
	return errors.Join(failures...)
}

// stalled returns when each step last failed, if that was in the past month.
func (b *Base) stalled(ctx context.Context) (map[string]time.Time, error) {
	calls, err := b.receipts(ctx, index.Query{Keys: []string{opCall}, After: time.Now().AddDate(0, -1, 0)})
	last := map[string]time.Time{}
	for _, call := range calls {
		if call.Stalled != "" {
			last[call.Stalled] = call.time
		}
	}
	return last, err
}

// mayGoOn reports whether other work is worth starting after an outcome.
func mayGoOn(err error) bool { return err == nil || llm.Particular(err) }
