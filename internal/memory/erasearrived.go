package memory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
)

// Two things may arrive from another clone: an erasure of a record that is here,
// and a record with text that was erased here. Either way, more erasures follow.

// eraseArrived writes an erasure for each record that quotes an erased one, or has erased text.
func (m *Memory) eraseArrived(ctx context.Context) (warnings []string, err error) {
	err = m.writeErasing(ctx, func(d *Draft) error {
		now, err := m.erasuresNow(ctx)
		if err != nil {
			return err
		}
		earlier, err := m.printSets(ctx)
		if err != nil {
			return err
		}
		plan, by, err := m.planArrived(ctx, now.present, earlier)
		if err != nil {
			return err
		}
		arrived := slices.Concat(plan.Removed, plan.Rewritten)
		if isOldText := len(now.present) == 0 && len(arrived) > 0; isOldText {
			by = earlier.eraserOf(arrived, by)
			warnings = append(warnings, "erased "+plain.Count(len(arrived), "newly arrived record")+
				" with text that had been erased before; `git know push` passes that on")
		}
		if by.fetched {
			if err := m.keepCopies(ctx, d, plan, erased.NewFilter(earlier.own().prints())); err != nil {
				return fmt.Errorf("keeping a copy: %w", err)
			}
		}
		return d.addErasing(ctx, plan, by)
	})
	return warnings, err
}

// planArrived also returns whose erasures those are: the user's, unless one of the present records was erased elsewhere.
func (m *Memory) planArrived(ctx context.Context, present []index.Erased, earlier printSets) (Erasing, eraser, error) {
	by := eraser{origin: gitstore.Person}
	by.author, _ = m.Author() // an erasure must be followed even with no identity
	p, err := m.newPlanner(ctx)
	if err != nil {
		return Erasing{}, by, err
	}
	own := m.erasingState().Own
	for _, e := range present {
		records, err := p.load(ctx, []gitstore.ID{e.ID})
		if err != nil || len(records) == 0 {
			return Erasing{}, by, errors.Join(err, fmt.Errorf("reading %s", e.ID.Short()))
		}
		erasure := m.Entry(ctx, gitstore.Record{ID: e.By}, false)
		if !slices.Contains(own, e.ID) {
			by = eraser{author: erasure.Author, origin: erasure.Origin, fetched: true}
		}
		if err := p.followErasure(ctx, erasure.Record, records[0]); err != nil {
			return Erasing{}, by, err
		}
	}
	plan, err := p.finish(ctx, earlier.prints())
	return plan, by, err
}

// followErasure removes a record that an erasure names, and learns from it what else to look for.
func (p *planner) followErasure(ctx context.Context, erasure gitstore.Record, t Touched) error {
	var detail erasureDetail
	_ = json.Unmarshal(erasure.Detail, &detail) // it then names the whole record
	if text, named := detail.textIn(t.Record); named {
		p.prints = append(p.prints, erased.OfString(text))
	}
	if erasesQuotes := !detail.Alone && detail.At == nil; erasesQuotes {
		return p.remove(ctx, t, true)
	}
	if !p.isRemoved(t.ID) {
		p.removed[t.ID] = t
	}
	return nil
}

// textIn returns the string that an erasure points at. Anyone can write one, so its numbers may be anything.
func (detail erasureDetail) textIn(r gitstore.Record) (text string, named bool) {
	if len(detail.At) != 2 {
		return "", false
	}
	content := contentOf(r)
	start, end := detail.At[0], detail.At[1]
	if start < 0 || start >= end || end > len(content) {
		return "", false
	}
	return content[start:end], true
}

// keepCopies comes before the erasures are committed, under the draft's lock.
// What the user has erased themselves gets none.
func (m *Memory) keepCopies(ctx context.Context, d *Draft, plan Erasing, own erased.Filter) error {
	copies, err := m.Repo.Copies(ctx)
	if err != nil {
		return err
	}
	skip := map[gitstore.ID]bool{}
	for _, id := range m.erasingState().Own {
		skip[id] = true
	}
	for _, c := range copies {
		skip[c.ID] = true
	}
	for _, t := range slices.Concat(plan.Removed, plan.Rewritten) {
		if !skip[t.ID] && !isChangedBy(own, t.Record) {
			copies = append(copies, gitstore.Copy{Record: t.Record, Kept: d.clock.Truncate(time.Second)})
		}
	}
	return d.writer.KeepCopies(ctx, copies)
}
