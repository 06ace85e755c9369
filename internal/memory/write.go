package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
)

const (
	// MaxText is the most characters that a text or a reason may have.
	MaxText = 4000
	// A note is rewritten whole for each new line, so it names only the newest records.
	maxNoteLines = 1000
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
	memory          *Memory
	stores          map[bool]*gitstore.Store // by privacy
	shared, private []gitstore.Record
	replaced        []index.Entry
	clock           time.Time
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
	r.Origin, r.Session, r.Position = cmp.Or(r.Origin, m.Actor.Origin), cmp.Or(r.Session, m.Actor.Session), m.At
	for _, old := range replaces {
		r.Replaces = append(r.Replaces, old.ID)
	}
	if r, err = d.stores[private].Seal(r); err != nil {
		return r, err
	}
	if private {
		d.private = append(d.private, r)
	} else {
		d.shared, d.replaced = append(d.shared, r), append(d.replaced, replaces...)
	}
	return r, nil
}

// forget withdraws each entry, in the store that holds it.
func (d *Draft) forget(entries ...index.Entry) error {
	for _, e := range entries {
		if _, err := d.Add(gitstore.Record{Kind: e.Kind}, e.Private, e); err != nil {
			return err
		}
	}
	return nil
}

// Write calls fill with the write lock held and the index up to date, so that
// what it reads still holds, and then commits what it added.
func (m *Memory) Write(ctx context.Context, fill func(*Draft) error) error {
	patience, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	writer, err := m.Repo.Lock(patience)
	if err != nil {
		return err
	}
	defer writer.Unlock()
	if err := m.Index.CatchUp(ctx); err != nil {
		return err
	}
	d := &Draft{memory: m, clock: time.Now().Truncate(time.Microsecond),
		stores: map[bool]*gitstore.Store{false: m.Repo.Shared(), true: m.Repo.Private()}}
	if err := fill(d); err != nil || len(d.shared)+len(d.private) == 0 {
		return err
	}
	notes, err := d.notes(ctx)
	if err != nil {
		return err
	}
	before, after := m.Index.Tips(), m.Index.Tips()
	private := background.Do(func() (err error) {
		if len(d.private) > 0 {
			before.Private, after.Private, err = writer.Append(ctx, d.stores[true], gitstore.Batch{Records: d.private})
		}
		return err
	})
	if len(d.shared) > 0 {
		before.Shared, after.Shared, err = writer.Append(ctx, d.stores[false], gitstore.Batch{Records: d.shared, Notes: notes})
	}
	if privateErr := private(); err != nil || privateErr != nil {
		return errors.Join(err, privateErr)
	}
	// The records are safe, and an index that failed to take them catches up when it is next opened.
	_ = m.Index.Add(ctx, before, after, d.shared, d.private)
	return nil
}

// notes derives the note of each commit whose records this draft changes.
func (d *Draft) notes(ctx context.Context) (map[string]string, error) {
	added, gone := map[string][]string{}, map[gitstore.ID]bool{}
	for _, old := range d.replaced {
		if !old.Private && index.Noted(old.Record) {
			added[old.Head], gone[old.ID] = nil, true
		}
	}
	for _, r := range d.shared {
		if index.Noted(r) {
			added[r.Head] = append(added[r.Head], r.Line()+"\n")
		}
	}
	notes := map[string]string{}
	for commit, fresh := range added {
		stored, err := d.memory.Index.Note(ctx, commit, maxNoteLines+len(gone)+1)
		if err != nil {
			return nil, err
		}
		var lines []string
		for _, line := range slices.Backward(stored) {
			if !gone[line.ID] {
				lines = append(lines, line.Text+"\n")
			}
		}
		if lines = append(lines, fresh...); len(lines) > maxNoteLines {
			lines = append([]string{"(older records are in `git know log`)\n"}, lines[len(lines)-maxNoteLines:]...)
		}
		notes[commit] = strings.Join(lines, "")
	}
	return notes, nil
}

// Entry returns a record that was just written, as the index sees it.
func (m *Memory) Entry(ctx context.Context, r gitstore.Record, private bool) index.Entry {
	found, err := m.Index.Find(ctx, index.Query{Prefix: string(r.ID), Ended: true})
	if err != nil || len(found) == 0 { // the write stands, so a lagging index must not fail it
		return index.Entry{Record: r, Short: r.ID.Short(), Private: private}
	}
	return found[0]
}
