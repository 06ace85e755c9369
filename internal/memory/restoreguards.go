package memory

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/settings"
)

// A backup is older than what has expired or been erased since, and must not bring that back.

// An expiry applies the rule of the index's Expired to records that are not stored yet.
type expiry struct {
	before   time.Time
	working  map[string]bool // the sessions that have worked since
	replaced map[gitstore.ID]bool
}

func (m *Memory) expiresBefore() (time.Time, error) {
	config, err := m.Config()
	if err != nil {
		return time.Time{}, err
	}
	return settings.Retention.Read(config)
}

func (m *Memory) newExpiry(ctx context.Context) (e expiry, err error) {
	e = expiry{working: map[string]bool{}, replaced: map[gitstore.ID]bool{}}
	if e.before, err = m.expiresBefore(); err != nil {
		return e, err
	}
	sessions, err := m.Index.SessionsAtWork(ctx, e.before)
	for _, session := range sessions {
		e.working[session] = true
	}
	return e, err
}

// note must have seen every record before hasPassed is asked of any.
func (e expiry) note(r gitstore.Record) {
	if r.Kind == gitstore.Activity && r.Session != "" && !r.Time.Before(e.before) {
		e.working[r.Session] = true
	}
	if expires(r.Kind) {
		for _, old := range r.Replaces {
			e.replaced[old] = true
		}
	}
}

func (e expiry) hasPassed(r gitstore.Record) bool {
	isKeptWithSession := r.Kind != gitstore.Activity && e.working[r.Session]
	return expires(r.Kind) && r.Time.Before(e.before) && r.Text != "" && !e.replaced[r.ID] && !isKeptWithSession
}

func expires(kind gitstore.Kind) bool {
	return kind == gitstore.Activity || kind == gitstore.Message || kind == gitstore.Turn
}

// Overdue lists the records that have had their time, and that the worker has yet to delete.
func (m *Memory) Overdue(ctx context.Context) ([]gitstore.ID, error) {
	before, err := m.expiresBefore()
	if err != nil {
		return nil, err
	}
	return m.Index.ExpiredIDs(ctx, before)
}

// learnErased stores the prints of erased records that this clone never had. An erasure holds
// no text, so until now it could not tell what quotes them. FollowErasures then removes that.
func (m *Memory) learnErased(ctx context.Context, records []gitstore.Record, erasureOf map[gitstore.ID]gitstore.ID) error {
	if len(records) == 0 || m.IsRehearsing() {
		return nil
	}
	known, err := m.allPrints(ctx)
	if err != nil {
		return err
	}
	p, err := m.newPlanner(ctx)
	if err != nil {
		return err
	}
	for _, r := range records {
		if slices.ContainsFunc(known, func(print erased.Print) bool { return isKnownBy(r, print) }) {
			continue
		}
		erasure := m.Entry(ctx, gitstore.Record{ID: erasureOf[r.ID]}, false)
		if err := p.followErasure(ctx, erasure.Record, Touched{Record: r}); err != nil {
			return err
		}
	}
	if err := p.printSources(ctx); err != nil || len(p.prints) == 0 {
		return err
	}
	me, _ := m.Author() // an erasure must be followed even with no identity
	return m.writeErasing(ctx, func(d *Draft) error { return d.addPrints(p.prints, eraser{author: me, origin: gitstore.Person}) })
}

// allPrints includes those that the user has withdrawn, so that they are not learnt again.
func (m *Memory) allPrints(ctx context.Context) (prints []erased.Print, err error) {
	q := printReceipts()
	q.Ended = true
	receipts, err := m.Index.Find(ctx, q)
	for _, e := range receipts {
		var detail printsDetail
		_ = json.Unmarshal(e.Detail, &detail) // it then has none
		prints = append(prints, detail.Prints...)
	}
	return prints, err
}
