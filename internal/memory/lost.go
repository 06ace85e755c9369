package memory

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/safefile"
)

// Lost returns the records that the shared store lacks because something else deleted or rewound its ref.
func (m *Memory) Lost(ctx context.Context) ([]gitstore.Record, error) {
	if err := m.Repo.NoticeLoss(ctx, nil); err != nil {
		return nil, err
	}
	return m.stillLost(ctx)
}

// stillLost is Lost for a caller whose index has just caught up, which notices a loss too.
func (m *Memory) stillLost(ctx context.Context) ([]gitstore.Record, error) {
	lost := m.Repo.Lost()
	if len(lost) == 0 {
		return nil, nil
	}
	ids := make([]gitstore.ID, len(lost))
	for i, r := range lost {
		ids[i] = r.ID
	}
	found, err := m.Index.Find(ctx, index.Query{IDs: ids, Ended: true})
	back := map[gitstore.ID]bool{}
	for _, e := range found {
		back[e.ID] = !e.Private
	}
	return slices.DeleteFunc(lost, func(r gitstore.Record) bool { return back[r.ID] }), err
}

// LossNotice tells of the lost records, and is "" if there are none.
func (m *Memory) LossNotice(ctx context.Context) (string, error) {
	lost, err := m.Lost(ctx)
	if len(lost) == 0 {
		return "", err
	}
	return fmt.Sprintf("refs/know/main was deleted or rewound, and lost %s; `git know doctor --fix` mends that", plain.Count(len(lost), "record")), err
}

// Recover puts the lost records back, with the ids that they had.
func (m *Memory) Recover(ctx context.Context) error {
	err := m.Write(ctx, func(d *Draft) error {
		lost, err := m.Lost(ctx)
		d.Merge(gitstore.Parcel{Records: lost}, "")
		return err
	})
	if err != nil {
		return err
	}
	return safefile.Remove(m.Repo.LostFile())
}

// RecoverErasures puts lost erasures back without waiting for the user, since a ref
// that was rewound past them has the erased records again. They hold no text.
func (m *Memory) RecoverErasures(ctx context.Context) error {
	if erasures, err := m.lostErasures(ctx); err != nil || len(erasures) == 0 {
		return err
	}
	return m.Write(ctx, func(d *Draft) error {
		erasures, err := m.lostErasures(ctx)
		if err != nil {
			return err
		}
		d.Merge(gitstore.Parcel{Records: erasures}, "")
		state := m.erasingState()
		for _, erasure := range erasures { // any copy that was due has been made
			state.Own = append(state.Own, erasure.Erases())
		}
		state.Checked = standing{}
		return m.keepErasingState(state)
	})
}

func (m *Memory) lostErasures(ctx context.Context) ([]gitstore.Record, error) {
	lost, err := m.stillLost(ctx)
	return slices.DeleteFunc(lost, func(r gitstore.Record) bool { return r.Erases() == "" }), err
}

// erased is Index.Erased, where a record that is kept aside as lost counts as present.
func (m *Memory) erased(ctx context.Context) ([]index.Erased, error) {
	all, err := m.Index.Erased(ctx)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	isLost := map[gitstore.ID]bool{}
	for _, r := range m.Repo.Lost() {
		isLost[r.ID] = r.Text != ""
	}
	for i, e := range all {
		all[i].Present = e.Present || isLost[e.ID]
	}
	return all, nil
}
