package adr

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
)

// A key is the prefix and a file's path, and for an option that it turned down, the mark and that option's words.
const keyPrefix, optionMark = "adr:", " # "

func sourceOf(key string) string {
	source, _, _ := strings.Cut(strings.TrimPrefix(key, keyPrefix), optionMark)
	return source
}

// revisions sets what the files say now against what earlier imports wrote.
type revisions struct {
	draft   *memory.Draft
	outcome *Outcome
	err     error

	sources   map[string]bool              // the files of this import
	stored    map[string][]gitstore.ID     // by key, all that say something
	live      map[string][]gitstore.Record // by key
	overruled map[string]bool              // the keys and the texts of those that something other than these files has ended
	orphans   map[string]string            // by text, the key of a live record whose file is gone
	first     map[string]gitstore.ID       // by key, the id that a first import gives it
	standing  map[string]bool              // the keys that the files stand by
	written   map[gitstore.ID]bool
}

func loadRevisions(ctx context.Context, m *memory.Memory, draft *memory.Draft, sources, paths map[string]bool, outcome *Outcome) (*revisions, error) {
	v := &revisions{draft: draft, outcome: outcome, sources: sources, stored: map[string][]gitstore.ID{}, live: map[string][]gitstore.Record{},
		overruled: map[string]bool{}, orphans: map[string]string{}, first: map[string]gitstore.ID{}, standing: map[string]bool{}, written: map[gitstore.ID]bool{}}
	entries, err := m.Index.Find(ctx, index.Query{Kinds: memory.FindingKinds(), Ended: true})
	entries = slices.DeleteFunc(entries, func(e index.Entry) bool { return !e.Imported || !strings.HasPrefix(e.Key, keyPrefix) })
	keys := map[gitstore.ID]string{}
	for _, e := range entries {
		keys[e.ID] = e.Key
	}
	for _, e := range entries {
		if e.Text == "" {
			continue
		}
		if v.stored[e.Key] = append(v.stored[e.Key], e.ID); e.Live() {
			v.live[e.Key] = append(v.live[e.Key], e.Record)
		}
		if source := sourceOf(e.Key); e.Live() && !sources[source] && !paths[source] {
			v.orphans[e.Text] = e.Key
		}
		for _, id := range e.ReplacedBy {
			// A successor that is not here was imported from a newer checkout.
			if key, imported := keys[id]; !imported || key != e.Key && !sources[sourceOf(key)] {
				v.overruled[e.Key], v.overruled[e.Text] = true, v.overruled[e.Text] || !imported
			}
		}
	}
	return v, err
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
func (v *revisions) put(r gitstore.Record, supersedes []string) {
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
	if len(own) == 1 && own[0].Kind == r.Kind && own[0].Text == r.Text && own[0].Reason == r.Reason && slices.Equal(own[0].Files, r.Files) && !stillLive {
		v.outcome.Known++
		return
	}
	if v.add(r, supersedes); own == nil {
		v.outcome.Added++
	} else {
		v.outcome.Updated++
	}
}

// putSuperseded adds a record that another is about to replace, for the history, unless that has it.
func (v *revisions) putSuperseded(r gitstore.Record, supersedes []string) {
	if r = v.asFirst(r, supersedes); v.stored[r.Key] == nil && !v.overruled[r.Text] {
		v.add(r, supersedes)
	}
}

// add writes a record that asFirst gave, or if that would not end all that it must, a revision of it.
func (v *revisions) add(r gitstore.Record, supersedes []string) {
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
	r, err := v.draft.AddAsGiven(r)
	v.live[r.Key], v.written[r.ID], v.err = []gitstore.Record{r}, true, errors.Join(v.err, err)
}

// finish ends the live records that their files no longer stand by. A file that
// is missing ends nothing, because this checkout may only be behind.
func (v *revisions) finish() error {
	for _, key := range slices.Sorted(maps.Keys(v.live)) {
		if v.standing[key] || !v.sources[sourceOf(key)] {
			continue
		}
		for _, old := range v.live[key] {
			_, err := v.draft.AddAsGiven(gitstore.Record{Kind: old.Kind, Time: old.Time, Author: old.Author, Origin: old.Origin,
				Global: true, Imported: true, Key: key, Replaces: []gitstore.ID{old.ID}})
			if v.err = errors.Join(v.err, err); !v.written[old.ID] {
				v.outcome.Ended++
			}
		}
	}
	return v.err
}
