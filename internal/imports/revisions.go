package imports

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
)

// The key of a record that follows a file starts with one of these. The file's path comes next, and for a
// part of the file, the mark and that part's name. Only a note's is otherwise, since several files may hold it.
const adrPrefix, knowhookPrefix, partMark = "adr:", "knowhook:", " # "

// sourcesOf returns the files that a record was imported from, and nil for any other record.
func sourcesOf(r gitstore.Record) []string {
	switch prefix, rest, _ := strings.Cut(r.Key, ":"); {
	case !r.Imported:
	case prefix+":" == index.NotePrefix:
		return index.NoteOf(r).Sources
	case prefix+":" == adrPrefix, prefix+":" == knowhookPrefix:
		source, _, _ := strings.Cut(rest, partMark)
		return []string{source}
	}
	return nil
}

// revisions sets what the files say now against what earlier imports wrote.
type revisions struct {
	draft   *memory.Draft
	outcome *Outcome
	err     error

	sources   map[string]bool          // the files of this import
	stored    map[string][]gitstore.ID // by key, all that say something
	live      map[string][]index.Entry // by key
	overruled map[string]bool          // the keys and the texts of those that something other than these files has ended
	orphans   map[string]string        // by text, the key of a live record whose file is gone
	first     map[string]gitstore.ID   // by key, the id that a first import gives it
	standing  map[string]bool          // the keys that the files stand by
	written   map[gitstore.ID]bool
}

func loadRevisions(ctx context.Context, m *memory.Memory, draft *memory.Draft, sources, paths map[string]bool, outcome *Outcome) (*revisions, error) {
	v := &revisions{draft: draft, outcome: outcome, sources: sources, stored: map[string][]gitstore.ID{}, live: map[string][]index.Entry{},
		overruled: map[string]bool{}, orphans: map[string]string{}, first: map[string]gitstore.ID{}, standing: map[string]bool{}, written: map[gitstore.ID]bool{}}
	entries, err := m.Index.Find(ctx, index.Query{Kinds: append(memory.FindingKinds(), gitstore.Snapshot), Ended: true})
	entries = slices.DeleteFunc(entries, func(e index.Entry) bool { return !e.Imported || e.Key == "" })
	byID := map[gitstore.ID]gitstore.Record{}
	for _, e := range entries {
		byID[e.ID] = e.Record
	}
	for _, e := range entries {
		if e.Text == "" || sourcesOf(e.Record) == nil {
			continue
		}
		v.stored[e.Key] = append(v.stored[e.Key], e.ID)
		if e.Live() {
			v.live[e.Key] = append(v.live[e.Key], e)
		}
		isADR := strings.HasPrefix(e.Key, adrPrefix)
		if isADR && e.Live() && !v.covers(e.Record) && !paths[sourcesOf(e.Record)[0]] {
			v.orphans[e.Text] = e.Key
		}
		for _, id := range e.ReplacedBy {
			successor, imported := byID[id]
			isFromNewerCheckout := isADR && successor.Key != e.Key && !v.covers(successor)
			if !imported || isFromNewerCheckout {
				v.overruled[e.Key] = true
			}
			if !imported {
				v.overruled[e.Text] = true
			}
		}
	}
	return v, err
}

// covers reports whether this import has read a file that a record came from.
func (v *revisions) covers(r gitstore.Record) bool {
	return slices.ContainsFunc(sourcesOf(r), func(source string) bool { return v.sources[source] })
}

// asFirst returns a record as a first import writes it.
func (v *revisions) asFirst(r gitstore.Record, supersedes []string) gitstore.Record {
	for _, key := range supersedes {
		if id, known := v.first[key]; known {
			r.Replaces = append(r.Replaces, id)
		}
	}
	r, err := v.draft.Sealed(r)
	v.first[r.Key], v.err = r.ID, errors.Join(v.err, err)
	return r
}

// put makes a record the only live one of its key, and of the keys that it supersedes.
func (v *revisions) put(r gitstore.Record, private bool, supersedes ...string) {
	if v.standing[r.Key] { // an option that is listed twice
		return
	}
	r, v.standing[r.Key] = v.asFirst(r, supersedes), true
	own := v.live[r.Key]
	if renamed, found := v.orphans[r.Text]; found && own == nil {
		supersedes = append(supersedes, renamed)
	} else if own == nil && (v.overruled[r.Key] || v.overruled[r.Text]) {
		v.outcome.Overruled++
		return
	}
	stillLive := slices.ContainsFunc(supersedes, func(key string) bool { return v.live[key] != nil })
	if len(own) == 1 && saysTheSame(own[0].Record, r) && !stillLive {
		v.outcome.Known++
		return
	}
	v.add(r, private, supersedes)
	if own == nil {
		v.outcome.Added++
	} else {
		v.outcome.Updated++
	}
}

func saysTheSame(a, b gitstore.Record) bool {
	return a.Kind == b.Kind && a.Text == b.Text && a.Reason == b.Reason && slices.Equal(a.Files, b.Files) && bytes.Equal(a.Detail, b.Detail)
}

// rekey has the next record of a new key take the place of those of an old one.
func (v *revisions) rekey(old, now string) {
	v.live[now] = v.live[old]
	delete(v.live, old)
}

// putSuperseded adds a record that another is about to replace, for the history, unless that has it.
func (v *revisions) putSuperseded(r gitstore.Record, supersedes []string) {
	if r = v.asFirst(r, supersedes); v.stored[r.Key] == nil && !v.overruled[r.Text] {
		v.add(r, false, supersedes)
	}
}

// add writes a record that asFirst gave, or if that would not end all that it must, a revision of it.
func (v *revisions) add(r gitstore.Record, private bool, supersedes []string) {
	var more []gitstore.ID
	if v.live[r.Key] == nil {
		more = slices.Clone(v.stored[r.Key]) // it is back, and needs a new id
	}
	for _, key := range append(supersedes, r.Key) {
		for _, old := range v.live[key] {
			if !slices.Contains(r.Replaces, old.ID) {
				more = append(more, old.ID)
			}
			if key != r.Key && !v.written[old.ID] {
				v.outcome.Ended++
			}
		}
		delete(v.live, key)
	}
	if more != nil {
		// It replaces its own first form too, which a teammate who starts now will write.
		r.Replaces = slices.Concat(r.Replaces, more, []gitstore.ID{r.ID})
	}
	r, err := v.draft.AddAsGiven(r, private)
	v.live[r.Key] = []index.Entry{{Record: r, Private: private}}
	v.written[r.ID] = true
	v.err = errors.Join(v.err, err)
}

// finish ends the live records that their files no longer stand by. A file that
// is missing ends nothing, because this checkout may only be behind.
func (v *revisions) finish() error {
	for _, key := range slices.Sorted(maps.Keys(v.live)) {
		if v.standing[key] || !v.covers(v.live[key][0].Record) {
			continue
		}
		for _, old := range v.live[key] {
			_, err := v.draft.AddAsGiven(gitstore.Record{Kind: old.Kind, Time: old.Time, Author: old.Author, Origin: old.Origin,
				Global: true, Imported: true, Key: key, Replaces: []gitstore.ID{old.ID}}, old.Private)
			if v.err = errors.Join(v.err, err); !v.written[old.ID] {
				v.outcome.Ended++
			}
		}
	}
	return v.err
}
