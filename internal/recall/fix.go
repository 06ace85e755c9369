package recall

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/turn"
)

const (
	maxFailedTurns = 12 // the latest that had a failure are looked into
	maxLaterParts  = 10 // records of the same session in which its fix may lie
	maxLaterTurns  = 3
)

// A Fix is what an agent did between a failure and the pass that followed.
type Fix struct {
	Session string
	Time    time.Time   // of the pass
	Failed  string      // the command line
	Steps   []turn.Step // the edits, and the commands that changed something
	Passed  string      // the line that passed, if it added something to the one that failed
}

// A Failure finds the earlier ones like it. A [turn.Signature] is one.
type Failure interface {
	Tags() []string
	Matches(earlier turn.Signature) bool
}

// FixFor returns the latest fix of a failure that is worth telling and is not known, or nil.
func (r *Recall) FixFor(ctx context.Context, failure Failure, known func(Fix) bool) (*Fix, error) {
	records, err := r.findIfAny(ctx, turnsWith(failure))
	if err != nil {
		return nil, err
	}
	for _, e := range records {
		steps := turn.Of(e.Record).Steps
		var later []turn.Step
		for i, s := range slices.Backward(steps) {
			if s.Ran == nil || !failure.Matches(s.Ran.Signature()) {
				continue
			}
			if later == nil {
				if later, err = r.stepsAfter(ctx, e); err != nil {
					return nil, err
				}
			}
			fix, found := fixIn(*s.Ran, slices.Concat(steps[i+1:], later))
			fix.Session = e.Session
			if found && !known(fix) {
				return &fix, nil
			}
		}
	}
	return nil, nil
}

// findIfAny is Find for a query that seldom selects anything. Counting is much the cheaper statement to prepare.
func (r *Recall) findIfAny(ctx context.Context, q index.Query) ([]index.Entry, error) {
	count, err := r.m.Index.CountUpTo(ctx, q, 1)
	if err != nil {
		return nil, fmt.Errorf("reading the index: %w", err)
	}
	if count == 0 {
		return nil, nil
	}
	return r.Find(ctx, q)
}

func turnsWith(failure Failure) index.Query {
	tags := append([]string{}, failure.Tags()...) // nil would select every turn
	return index.Query{Tags: tags, Private: true, Anywhere: true, Limit: maxFailedTurns}
}

// stepsAfter returns those of the next few turns of a record's session, up to one that is forgotten.
func (r *Recall) stepsAfter(ctx context.Context, e index.Entry) ([]turn.Step, error) {
	q := index.Query{Session: e.Session, Kinds: []gitstore.Kind{gitstore.Turn}, After: e.Time, Private: true, Ended: true}
	ids, err := r.m.Index.FindIDs(ctx, q)
	if err != nil {
		return nil, fmt.Errorf("listing the later turns: %w", err)
	}
	steps := []turn.Step{}
	if len(ids) == 0 {
		return steps, nil
	}
	records, err := r.Find(ctx, index.Query{IDs: first(ids, maxLaterParts), Ended: true})
	turns := 0
	for _, next := range slices.Backward(records) {
		detail := turn.Of(next.Record)
		if detail.Opens {
			turns++
		}
		if next.Forgotten || turns > maxLaterTurns {
			break
		}
		steps = append(steps, detail.Steps...)
	}
	return steps, err
}

// CatchUpOn stores what the hooks have heard of other sessions than one, if that may hold the fix of a failure.
// Without that test, two agents at work would write to the store whenever either had a failure.
func (r *Recall) CatchUpOn(ctx context.Context, failure Failure, except session.Agent) error {
	if !history.Behind(r.m.Repo, except) {
		return nil
	}
	stored, err := r.m.Index.CountUpTo(ctx, turnsWith(failure), 1)
	if err != nil {
		return fmt.Errorf("looking for the failure: %w", err)
	}
	isSame := func(s session.Step) bool { return s.Ran != nil && failure.Matches(s.Ran.Signature()) }
	metIt := func(who session.Agent) bool {
		return who != except && slices.ContainsFunc(who.PeekSteps(r.m.Repo), isSame)
	}
	if stored == 0 && !slices.ContainsFunc(session.WithSteps(r.m.Repo), metIt) {
		return nil
	}
	return history.CatchUp(ctx, r.m)
}
