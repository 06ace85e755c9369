package memory

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/turn"
)

// A clean copy has a new id. What named the old one, such as the receipt of a flush
// or a record that forgets it, must name the new one, and so gets a new id in turn.

var quotedID = plain.Pattern(`"[A-Z][0-9a-z]{26}"`)

// idsNamedIn returns the records that one refers to. An id in a turn or a message is only something that was said.
func idsNamedIn(r gitstore.Record) []gitstore.ID {
	ids := slices.Clone(r.Replaces)
	if r.Kind != gitstore.Turn && r.Kind != gitstore.Message {
		for _, quoted := range quotedID().FindAll(r.Detail, -1) {
			ids = append(ids, gitstore.ID(bytes.Trim(quoted, `"`)))
		}
	}
	return ids
}

// makeCopies fills in the Erasing from what has been found.
func (p *planner) makeCopies(ctx context.Context) error {
	changing, err := p.withFollowers(ctx)
	if err != nil {
		return err
	}
	for id, t := range p.removed {
		if t.clean, err = placeholderOf(t, p.filter); err != nil {
			return err
		}
		p.removed[id] = t
		if t.clean.ID != "" {
			changing[id] = t
		}
	}
	for _, t := range inOrder(changing) {
		if t.clean, err = p.copyOf(t.ID, changing); err != nil {
			return fmt.Errorf("rewriting %s: %w", t.ID.Short(), err)
		}
		_, quotes := p.quoting[t.ID]
		switch {
		case p.isRemoved(t.ID), t.clean.ID == t.ID: // it is listed already, or it stays as it is
		case t.Text == "":
			p.blanks = append(p.blanks, t.clean)
		case quotes || t.Kind == gitstore.LogEntry:
			p.Rewritten = append(p.Rewritten, t)
		default:
			p.follow = append(p.follow, t)
		}
	}
	p.Removed = inOrder(p.removed)
	return nil
}

// withFollowers returns the quoting records, and all that name one of those or a removed one, however indirectly.
func (p *planner) withFollowers(ctx context.Context) (map[gitstore.ID]Touched, error) {
	changing := maps.Clone(p.quoting)
	named := slices.Collect(maps.Keys(p.quoting))
	named = slices.AppendSeq(named, maps.Keys(p.removed))
	for len(named) > 0 {
		var naming []gitstore.ID
		for _, id := range named {
			naming = append(naming, p.namedBy[id]...)
		}
		records, err := p.load(ctx, naming)
		if err != nil {
			return nil, err
		}
		named = nil
		for _, t := range records {
			if _, known := changing[t.ID]; !known && !p.isRemoved(t.ID) {
				changing[t.ID] = t
				named = append(named, t.ID)
			}
		}
	}
	return changing, nil
}

// placeholderOf returns what must stay of a removed message or turn, or the transcript would bring it back:
// that there was a message, and how far the transcript has been read.
func placeholderOf(t Touched, filter erased.Filter) (r gitstore.Record, err error) {
	switch {
	case t.Private && t.Kind == gitstore.Message:
		r, _ = t.Without(filter)
		r.Text = erased.Mark
	case t.Private && t.Kind == gitstore.Turn:
		detail := turn.Of(t.Record)
		detail.Steps = nil
		r = t.Record
		r.Text = erased.Mark
		if r.Detail, err = json.Marshal(detail); err != nil {
			return r, err
		}
	default:
		return r, nil
	}
	r, err = gitstore.Reseal(r)
	if r.ID == t.ID { // it is a placeholder itself
		return gitstore.Record{}, err
	}
	return r, err
}

// copyOf returns a record without erased text, naming the copies of those that it named. Ids are hashes, so there is no cycle.
func (p *planner) copyOf(id gitstore.ID, changing map[gitstore.ID]Touched) (gitstore.Record, error) {
	t := changing[id]
	if t.clean.ID != "" {
		return t.clean, nil
	}
	r, changed := t.Without(p.filter)
	r.Replaces = slices.Clone(r.Replaces)
	for _, old := range idsNamedIn(t.Record) {
		if p.isRemoved(old) && r.Kind == gitstore.LogEntry {
			rest := withoutQuoteOf(r.Text, old)
			changed = changed || rest != r.Text
			r.Text = rest
		}
		if _, changes := changing[old]; !changes {
			continue
		}
		next, err := p.copyOf(old, changing)
		if err != nil {
			return r, err
		}
		if next.ID != old {
			r, changed = naming(r, old, next.ID), true
		}
	}
	var err error
	t.clean = t.Record
	if changed {
		t.clean, err = gitstore.Reseal(r)
	}
	changing[id] = t
	return t.clean, err
}

// naming returns a record that names the next id wherever it named the old one.
func naming(r gitstore.Record, old, next gitstore.ID) gitstore.Record {
	if i := slices.Index(r.Replaces, old); i >= 0 {
		r.Replaces[i] = next
	}
	r.Detail = bytes.ReplaceAll(r.Detail, []byte(old), []byte(next))
	r.Text = strings.ReplaceAll(r.Text, "["+old.Short()+"]", "["+next.Short()+"]")
	return r
}

// withoutQuoteOf drops the lines with which a daily log repeats a record.
func withoutQuoteOf(entry string, id gitstore.ID) string {
	repeats := func(line string) bool { return strings.HasPrefix(line, "- ["+id.Short()+"] ") }
	lines := slices.DeleteFunc(strings.Split(entry, "\n"), repeats)
	if len(lines) == 0 {
		return erased.Mark
	}
	return strings.Join(lines, "\n")
}
