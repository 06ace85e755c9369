package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
)

const (
	// MaxText is the most characters that a text or a reason may have.
	MaxText      = 4000
	lockPatience = 2 * time.Minute
)

// CheckText refuses a text that is empty or too long. What names it in the error.
func CheckText(what, text string) error {
	if plain.Line(text) == "" {
		return fmt.Errorf("the %s is empty", what)
	}
	if n := plain.Len(text); n > MaxText {
		return fmt.Errorf("the %s has %d characters, and the limit is %d; keep the gist, and put the rest in a file", what, n, MaxText)
	}
	return nil
}

// A Draft collects the records of one write.
type Draft struct {
	// At is where the next records were made. It starts as where the work tree stands.
	At gitstore.Position

	memory          *Memory
	writer          *gitstore.Writer
	stores          map[bool]*gitstore.Store // by privacy
	shared, private []gitstore.Record
	fetched         gitstore.Batch  // what Merge was given
	unread          gitstore.Parcel // private files of a later version
	clock           time.Time
	isPublic        map[string]bool // by branch, as far as that has been asked
}

// Add completes a record with who, when and where, unless it has them, and
// returns it as it will be stored. It replaces the given entries.
func (d *Draft) Add(r gitstore.Record, private bool, replaces ...index.Entry) (gitstore.Record, error) {
	m := d.memory
	var err error
	if r.Author, err = m.Author(); err != nil {
		return r, err
	}
	if r.Time.IsZero() {
		d.clock = d.clock.Add(time.Microsecond) // so that one write's records keep their order
		r.Time = d.clock
	}
	r.Origin, r.Session, r.Position = cmp.Or(r.Origin, m.Actor.Origin), cmp.Or(r.Session, m.Actor.Session), d.At
	if r.Origin == gitstore.Agent && r.Session == m.Actor.Session {
		r.Client = cmp.Or(r.Client, m.Actor.Client)
	}
	for _, old := range replaces {
		r.Replaces = append(r.Replaces, old.ID)
	}
	if goesAtOnce(r) { // so it must not carry the name of a branch that may never be pushed
		if r.Branch, err = d.publicBranch(r.Branch); err != nil {
			return r, err
		}
	}
	if r, err = d.stores[private].Seal(r); err != nil {
		return r, err
	}
	if private {
		d.private = append(d.private, r)
	} else {
		d.shared = append(d.shared, r)
	}
	return r, nil
}

// Forget withdraws each entry, in the store that holds it.
func (d *Draft) Forget(entries ...index.Entry) error {
	for _, e := range entries {
		blank := gitstore.Record{Kind: e.Kind, Replaces: []gitstore.ID{e.ID}}
		// A record that is forgotten before a push is never sent, so this must say what it replaced.
		if onDefault, err := d.memory.onDefaultBranch(context.Background()); err != nil {
			return err
		} else if e.Kind != gitstore.Decision || e.Global || (onDefault && e.Standing.IsSure()) {
			blank.Replaces = append(blank.Replaces, e.Replaces...)
		}
		if e.Private { // it cannot withdraw a shared record from the team, so that one must stay to be forgotten
			shared, err := d.memory.SharedBehind(context.Background(), e)
			if err != nil {
				return err
			}
			for _, old := range shared {
				blank.Replaces = slices.DeleteFunc(blank.Replaces, func(id gitstore.ID) bool { return id == old.ID })
			}
		}
		if _, err := d.Add(blank, e.Private); err != nil {
			return err
		}
	}
	return nil
}

// Link adds a link.
func (d *Draft) Link(link index.Link, private bool) error {
	r, err := linkRecord(link)
	if err == nil {
		_, err = d.Add(r, private)
	}
	return err
}

func linkRecord(link index.Link) (r gitstore.Record, err error) {
	var ids []string
	for _, id := range link.All() {
		ids = append(ids, id.Short())
	}
	r = gitstore.Record{Kind: gitstore.Link, Text: fmt.Sprintf("%s (%s)", plain.List(ids, 6), link.How)}
	if link.Commit != "" {
		r.Text = fmt.Sprintf("%s at %.7s (%s)", plain.List(ids, 6), link.Commit, link.How)
	}
	r.Detail, err = json.Marshal(link)
	return r, err
}

// Merge adds what came from a fetched commit, as it is.
func (d *Draft) Merge(parcel gitstore.Parcel, commit string) {
	d.fetched = gitstore.Batch{Parcel: parcel, Merges: commit}
}

// addParcel adds records as they are, to the store that they came from.
func (d *Draft) addParcel(p gitstore.Parcel, private bool) {
	if !private {
		d.Merge(p, "")
		return
	}
	d.private = append(d.private, p.Records...)
	p.Records = nil
	d.unread = p
}

// addArrived adds a sealed record that was made elsewhere. If it is marked as fetched, that is stored first.
func (d *Draft) addArrived(r gitstore.Record, private bool) {
	if private {
		d.private = append(d.private, r)
	} else {
		d.fetched.Records = append(d.fetched.Records, r)
	}
}

func (d *Draft) isEmpty() bool {
	return d.fetched.Size()+d.unread.Size()+len(d.shared)+len(d.private) == 0
}

// Write calls fill with the write lock held and the index up to date, so that
// what it reads still holds, and then commits what it added.
func (m *Memory) Write(ctx context.Context, fill func(*Draft) error) error {
	return m.withWriter(ctx, func(writer *gitstore.Writer) error { return m.write(ctx, writer, fill) })
}

func (m *Memory) write(ctx context.Context, writer *gitstore.Writer, fill func(*Draft) error) (err error) {
	d := &Draft{At: m.At, memory: m, writer: writer, isPublic: map[string]bool{}, clock: time.Now().Truncate(time.Microsecond),
		stores: map[bool]*gitstore.Store{false: m.Repo.Shared(), true: m.Repo.Private()}}
	if err := fill(d); err != nil || d.isEmpty() {
		return err
	}
	if err := d.dropErased(ctx); err != nil || d.isEmpty() {
		return err
	}
	if m.rehearsed != nil {
		m.rehearsed(d.entries())
		return nil
	}
	stamp := m.Repo.Stamp()
	me, _ := m.Author() // only a merge gets this far without one
	shared, private := d.fetched, gitstore.Batch{Parcel: d.unread, Committer: me}
	private.Records = d.private
	shared.Records, shared.Committer = slices.Concat(shared.Records, d.shared), me
	err = m.Index.Add(ctx, shared.Records, d.private, func(notes map[string]string) (before, after index.Tips, err error) {
		before, after, shared.Notes = m.Index.Tips(), m.Index.Tips(), notes
		privateDone := background.Do(func() (err error) {
			if private.Size() > 0 {
				before.Private, after.Private, err = writer.Append(ctx, d.stores[true], private)
			}
			return err
		})
		// What marks records as fetched goes first, so that a kill cannot leave them passing for the user's.
		if d.fetched.Size() > 0 {
			if err := privateDone(); err != nil {
				return before, after, err
			}
		}
		if shared.Size() > 0 {
			before.Shared, after.Shared, err = writer.Append(ctx, d.stores[false], shared)
		}
		privateErr := privateDone()
		return before, after, errors.Join(err, privateErr)
	})
	// This spares the agent's next read the catching up, and if it fails that read does it.
	if current, _ := index.MayBeAnchored(m.Repo, stamp.String(), "."); current && err == nil {
		stamp.Stores = m.Repo.Stamp().Stores
		_ = m.Index.KeepAnchorFilter(ctx, stamp.String())
	}
	if unread := append(shared.Unread(), private.Unread()...); err == nil && len(unread) > 0 {
		return m.Index.AddSkipped(ctx, unread)
	}
	return err
}

// Entry returns a record that was just written, as the index sees it.
func (m *Memory) Entry(ctx context.Context, r gitstore.Record, private bool) index.Entry {
	found, err := m.Index.Find(ctx, index.Query{Prefix: string(r.ID), Ended: true})
	if err != nil || len(found) == 0 { // the write stands, so a lagging index must not fail it
		return index.Entry{Record: r, Short: r.ID.Short(), Private: private}
	}
	return found[0]
}
