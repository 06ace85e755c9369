package index

import (
	"context"
	"encoding/json"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
)

// NotePrefix starts the key of a lesson that was imported from instructions for an agent, or from an agent's memory.
const NotePrefix = "note:"

// A Note is the detail of such a lesson.
type Note struct {
	Sources []string `json:"sources"` // the files that hold it, or that include one that does
}

// NoteOf returns a record's detail as a note's.
func NoteOf(r gitstore.Record) (note Note) {
	_ = json.Unmarshal(r.Detail, &note) // what cannot be read has no sources
	return note
}

// WithoutNotesFrom returns a view of the index for an agent that has read some files, given as patterns.
func (ix *Index) WithoutNotesFrom(files []string) *Index {
	view := *ix
	view.loaded = files
	return &view
}

func hasNotes(ctx context.Context, from cachedb.Source) (bool, error) {
	found, err := cachedb.Column[int](ctx, from, "SELECT 1 FROM records WHERE key != '' AND key GLOB '"+NotePrefix+"*' LIMIT 1")
	return len(found) > 0, err
}

// notFrom is the condition that a record is no note from a file that matches one of some patterns.
func (s *statement) notFrom(patterns []string) string {
	return "(NOT r.imported OR r.key NOT GLOB '" + NotePrefix + "*' OR NOT EXISTS (" +
		"SELECT 1 FROM json_each(CAST(r.file AS TEXT), '$.detail.sources') source, json_each(" + s.arg(cachedb.List(patterns)) + ") pattern" +
		" WHERE lower(source.value) GLOB lower(pattern.value)))"
}
