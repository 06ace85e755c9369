package gitstore

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/erased"
)

// Erases returns the id of the record that an erasure removes, and "" for any other record.
func (r Record) Erases() ID {
	if r.Key != erased.Key || r.Text != "" || len(r.Replaces) == 0 {
		return ""
	}
	return r.Replaces[0]
}

// pathsOf returns where a store has, or had, some records.
func pathsOf(ids []ID) (paths []string) {
	for _, id := range ids {
		if kind := strings.IndexByte(kindLetters, id[0]); kind >= 0 {
			paths = append(paths, Record{ID: id, Kind: Kinds()[kind]}.path())
		}
	}
	return paths
}

// MayQuote reports whether a record is of a kind that repeats what was said elsewhere, as a turn or an article
// does, and not one that somebody makes on purpose, such as a decision.
func (r Record) MayQuote() bool {
	return slices.Contains([]Kind{Snapshot, Activity, Message, Turn, LogEntry, Article, Receipt}, r.Kind)
}

// Without returns a record with a filter's text taken out, and whether it had any. The result is not sealed.
func (r Record) Without(filter erased.Filter) (clean Record, changed bool) {
	if filter.IsEmpty() || r.Text == "" {
		return r, false
	}
	session, _, _ := strings.Cut(r.Session, "+")
	filter = filter.In(session, r.Time)
	exact := filter.Exact()
	// Somebody who records the same words again does so on purpose, so only an erased string is taken from them.
	if !r.MayQuote() && !r.Inferred {
		filter = exact
	}
	clean = r
	clean.Text = filter.Text(r.Text)
	clean.Reason = filter.Text(r.Reason)
	clean.Detail = filter.JSON(r.Detail)
	clean.Files = slices.Clone(r.Files)
	for i, file := range r.Files {
		clean.Files[i] = exact.Text(file)
	}
	if r.Kind == Article { // its key is a path, which cannot have brackets
		clean.Key = strings.ReplaceAll(exact.Text(r.Key), erased.Mark, "erased")
	}
	same := clean.Text == r.Text && clean.Reason == r.Reason && clean.Key == r.Key &&
		bytes.Equal(clean.Detail, r.Detail) && slices.Equal(clean.Files, r.Files)
	return clean, !same
}

// Reseal is [Store.Seal] without the redaction, so that every clone gives the same record the same id. Use it
// only for a changed copy of a stored record, or for one with no text of anybody's, such as an erasure.
func Reseal(r Record) (Record, error) {
	file, err := r.encode()
	if err != nil {
		return Record{}, err
	}
	return Parse(file)
}

func (r Record) encode() ([]byte, error) {
	r.Version, r.Time = formatVersion, r.Time.UTC()
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(r)
	return file.Bytes(), err
}
