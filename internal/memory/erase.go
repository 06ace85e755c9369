package memory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/index"
)

// ErrPersonOnly refuses an agent what cannot be undone, and the sight of what was erased.
var ErrPersonOnly = errors.New("this is for a person, and not for an agent; ask the user to run this in a terminal of their own")

// ToErase is some records, or else a text wherever it is.
type ToErase struct {
	IDs  []string // prefixes will do
	Text string
}

// erasureDetail tells another clone what to look for in its own records. With no field set, that is any quote of the record.
type erasureDetail struct {
	// At is where the erased text starts and ends in the record's content. Only a clone that has the record learns the text.
	At []int `json:"at,omitempty"`
	// Alone says to look for nothing more: the record only quoted something, or came before one that did.
	Alone bool `json:"alone,omitempty"`
	// Became is the record's clean copy.
	Became gitstore.ID `json:"became,omitempty"`
}

// contentOf is what erasureDetail.At counts in, so it cannot change.
func contentOf(r gitstore.Record) string {
	return strings.Join([]string{r.Text, r.Reason, strings.Join(r.Files, "\n"), string(r.Detail)}, "\n")
}

// PlanErasing returns what Erase would do, and changes nothing.
func (m *Memory) PlanErasing(ctx context.Context, what ToErase) (Erasing, error) {
	p, err := m.newPlanner(ctx)
	if err != nil {
		return Erasing{}, err
	}
	if what.Text != "" {
		if len(what.Text) < erased.Shortest {
			return Erasing{}, fmt.Errorf("a text of under %d characters is found everywhere; give more of it, or name the records", erased.Shortest)
		}
		p.prints = []erased.Print{erased.OfString(what.Text)}
	}
	for _, prefix := range what.IDs {
		named, err := p.resolve(ctx, prefix)
		if err != nil {
			return Erasing{}, err
		}
		records, err := p.load(ctx, named)
		if err != nil {
			return Erasing{}, err
		}
		for _, t := range records {
			if err := p.remove(ctx, t, true); err != nil {
				return Erasing{}, err
			}
		}
	}
	if p.Copies, err = m.copiesOf(ctx, what); err != nil {
		return Erasing{}, err
	}
	return p.finish(ctx, nil)
}

// resolve returns the one record that has an id, or none if it has been erased, so that the command can be repeated.
func (p *planner) resolve(ctx context.Context, prefix string) ([]gitstore.ID, error) {
	e, err := p.m.Resolve(ctx, prefix)
	lost := slices.DeleteFunc(slices.Clone(p.lost), func(r gitstore.Record) bool { return !hasPrefix(r.ID, prefix) })
	if errors.Is(err, ErrUnknownID) && len(lost) == 1 {
		e, err = p.m.Entry(ctx, lost[0], false), nil
	}
	switch {
	case errors.Is(err, ErrErased):
		return nil, nil
	case err != nil:
		return nil, err
	case e.Text == "":
		return nil, fmt.Errorf("%s has no text to erase; it only withdraws %s", e.Short, e.Replaces[0].Short())
	case holdsPrints(e.Record):
		return nil, fmt.Errorf("%s is what keeps erased text from coming back, and holds none of it", e.Short)
	}
	return []gitstore.ID{e.ID}, nil
}

// ErrErased means that the one record that had an id has been erased.
var ErrErased = errors.New("was erased")

// explainUnknown returns the error for an id that no record has.
func (m *Memory) explainUnknown(ctx context.Context, id, typed string) error {
	unknown := fmt.Errorf("%w %q; `git know log` lists the ids", ErrUnknownID, typed)
	if isTooShort := len(id) < len("D7f3ka"); isTooShort { // it would match some erased record by chance
		return unknown
	}
	all, _ := m.Index.Erased(ctx) // without them it is only unknown
	i := slices.IndexFunc(all, func(e index.Erased) bool { return strings.HasPrefix(string(e.ID), id) })
	if i < 0 {
		return unknown
	}
	erasure := m.Entry(ctx, gitstore.Record{ID: all[i].By}, false)
	return fmt.Errorf("%s %w by %s on %s", all[i].ID.Short(), ErrErased, Who(erasure), erasure.Time.Local().Format(time.DateOnly))
}

// Erase writes the erasures, and takes the records out of both stores. Their last traces go at the next Sweep.
func (m *Memory) Erase(ctx context.Context, what ToErase) (plan Erasing, err error) {
	if m.Actor.Origin != gitstore.Person {
		return plan, ErrPersonOnly
	}
	me, err := m.Author()
	if err != nil {
		return plan, err
	}
	err = m.writeErasing(ctx, func(d *Draft) error {
		if plan, err = m.PlanErasing(ctx, what); err != nil {
			return err
		}
		return d.addErasing(ctx, plan, eraser{author: me, origin: gitstore.Person})
	})
	if err != nil {
		return plan, err
	}
	isPlanned := func(c gitstore.Copy) bool {
		return slices.ContainsFunc(plan.Copies, func(t Touched) bool { return t.ID == c.ID })
	}
	if err := errors.Join(m.removeErased(ctx), m.dropCopies(ctx, isPlanned)); err != nil {
		return plan, err
	}
	// The new prints have been applied, which spares FollowErasures a second reading of the stores.
	receipts, err := m.Index.FindIDs(ctx, printReceipts())
	if err != nil {
		return plan, err
	}
	return plan, m.changeErasingState(ctx, func(state *erasingState) { state.Checked.Receipts = receipts })
}

// ErasedIDs returns the set of the records that some erasure names.
func (m *Memory) ErasedIDs(ctx context.Context) (map[gitstore.ID]bool, error) {
	all, err := m.Index.Erased(ctx)
	ids := make(map[gitstore.ID]bool, len(all))
	for _, e := range all {
		ids[e.ID] = true
	}
	return ids, err
}

// An eraser is whose erasures are written.
type eraser struct {
	author  gitstore.Author
	origin  gitstore.Origin
	fetched bool // they follow from another clone's
}

// writeErasing is Write, after which hooks know the new prints.
func (m *Memory) writeErasing(ctx context.Context, fill func(*Draft) error) error {
	if err := m.Write(ctx, fill); err != nil {
		return err
	}
	return m.refreshPrints(ctx)
}

// addErasing adds the prints, the clean copies, and an erasure for each record that has none.
func (d *Draft) addErasing(ctx context.Context, plan Erasing, by eraser) error {
	m := d.memory
	hasErasure, err := m.ErasedIDs(ctx)
	if err != nil {
		return err
	}
	state := m.erasingState()
	for _, t := range plan.all() {
		if !by.fetched {
			state.Own = append(state.Own, t.ID)
		}
		if hasErasure[t.ID] {
			continue
		}
		erasure, err := by.erasureOf(t, plan.filter, d.clock)
		if err != nil {
			return err
		}
		state.Unpushed = state.Unpushed || !t.Private
		d.addSealed(erasure, t.Private)
		if t.clean.ID != "" {
			d.addSealed(t.clean, t.Private)
		}
	}
	for _, blank := range plan.blanks {
		d.addSealed(blank, true)
	}
	if err := d.addPrints(plan.prints, by); err != nil {
		return err
	}
	if err := d.releaseCopies(ctx, plan.all()); err != nil {
		return err
	}
	return errors.Join(m.keepErasingState(state), m.FilesChore().Owe())
}

// releaseCopies lets the clean copy of each pushed record go with its erasure. It has none of the
// original's links, so a push might hold it back, and the team would be left with neither.
func (d *Draft) releaseCopies(ctx context.Context, records []Touched) error {
	m := d.memory
	if _, noIdentity := m.Author(); noIdentity != nil { // then no record is the user's, and none is held back
		return nil
	}
	fetched, err := m.fetchedTips(ctx)
	if err != nil {
		return err
	}
	link := index.Link{How: index.Releases}
	for _, t := range records {
		if t.Private || t.clean.ID == "" {
			continue
		}
		if pushed, err := m.Repo.Holds(ctx, fetched.Records, t.Record); err != nil {
			return err
		} else if pushed {
			link.Records = append(link.Records, t.clean.ID)
		}
	}
	if len(link.Records) == 0 {
		return nil
	}
	return d.Link(link, true)
}

func (d *Draft) addSealed(r gitstore.Record, private bool) {
	if private {
		d.private = append(d.private, r)
	} else {
		d.shared = append(d.shared, r)
	}
}

// erasureOf names no branch, so that it holds everywhere and goes with the next push.
func (by eraser) erasureOf(t Touched, filter erased.Filter, now time.Time) (gitstore.Record, error) {
	r := gitstore.Record{Kind: t.Kind, Key: erased.Key, Replaces: []gitstore.ID{t.ID}, Time: now, Author: by.author, Origin: by.origin}
	if t.clean.ID == "" { // what it had replaced stays replaced
		r.Replaces = append(r.Replaces, t.Replaces...)
	}
	detail := erasureDetail{Became: t.clean.ID}
	switch start, end, hasString := filter.Exact().Index(contentOf(t.Record)); {
	case t.source: // other clones look for any quote of it
	case hasString:
		detail.At = []int{start, end}
	default:
		detail.Alone = true
	}
	var err error
	if r.Detail, err = json.Marshal(detail); err != nil {
		return r, err
	}
	return gitstore.Reseal(r)
}

// removeErased starts afresh each store that still has an erased record.
func (m *Memory) removeErased(ctx context.Context) error {
	return m.withWriter(ctx, func(writer *gitstore.Writer) error {
		all, err := m.erased(ctx)
		if err != nil {
			return err
		}
		var present []gitstore.ID
		for _, e := range all {
			if e.Present {
				present = append(present, e.ID)
			}
		}
		if len(present) > 0 {
			if err := m.restartWithout(ctx, writer, present); err != nil {
				return err
			}
		}
		state := m.erasingState()
		state.Own = nil
		return errors.Join(m.keepErasingState(state), m.Index.CatchUp(ctx))
	})
}

func (m *Memory) restartWithout(ctx context.Context, writer *gitstore.Writer, ids []gitstore.ID) error {
	inPrivate, err := m.Index.Find(ctx, index.Query{IDs: ids, Private: true, Ended: true})
	if err != nil {
		return err
	}
	onlyPrivate := map[gitstore.ID]bool{}
	for _, e := range inPrivate {
		onlyPrivate[e.ID] = e.Private
	}
	if err := m.sweepChore().Owe(); err != nil {
		return err
	}
	shared := slices.DeleteFunc(ids, func(id gitstore.ID) bool { return onlyPrivate[id] })
	if len(shared) > 0 {
		if err := m.dropChore().Owe(); err != nil {
			return err
		}
		if err := writer.RestartShared(ctx, shared); err != nil {
			return fmt.Errorf("starting the shared store afresh: %w", err)
		}
	}
	if len(inPrivate) > 0 {
		if _, err := writer.Restart(ctx, m.Repo.Private(), recordsOf(inPrivate)); err != nil {
			return fmt.Errorf("starting the private store afresh: %w", err)
		}
	}
	return nil
}

func recordsOf(entries []index.Entry) (records []gitstore.Record) {
	for _, e := range entries {
		records = append(records, e.Record)
	}
	return records
}
