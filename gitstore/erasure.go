package gitstore

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/safefile"
)

// ErasureKey is the key of an erasure. An erasure is otherwise a record that forgets,
// so a release that cannot erase still withholds the text, and never sends it.
const ErasureKey = "erasure"

// Erases returns the record that an erasure removes, and "" for any other record.
func (r Record) Erases() ID {
	if r.Key != ErasureKey || r.Text != "" || len(r.Replaces) == 0 {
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

// PrintsFile lists the prints of all that has been erased here. The private store has them; this copy is for hooks, which open no store.
func (r *Repo) PrintsFile() string { return filepath.Join(r.StateDir(), "erased-prints.json") }

// lastFilter spares an import the reading of the prints for each record.
var lastFilter struct {
	sync.Mutex
	path   string
	stamp  safefile.Stamp
	filter erased.Filter
}

// Erased returns the filter that any text must pass before it is written below .git.
func (r *Repo) Erased() erased.Filter {
	path := r.PrintsFile()
	stamp := safefile.Stat(path)
	if !stamp.Exists() {
		return erased.Filter{}
	}
	lastFilter.Lock()
	defer lastFilter.Unlock()
	if lastFilter.path != path || lastFilter.stamp != stamp {
		prints, _ := safefile.Load[[]erased.Print](path)
		lastFilter.path, lastFilter.stamp, lastFilter.filter = path, stamp, erased.NewFilter(prints)
	}
	return lastFilter.filter
}

// MayQuote reports whether a record is one that repeats others, and not one that somebody made on purpose.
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
	if !r.MayQuote() && !r.Inferred { // whoever says the same again means to
		filter = exact
	}
	clean = r
	clean.Text, clean.Reason, clean.Detail = filter.Text(r.Text), filter.Text(r.Reason), filter.JSON(r.Detail)
	clean.Files = slices.Clone(r.Files)
	for i, file := range r.Files {
		clean.Files[i] = exact.Text(file)
	}
	if r.Kind == Article { // its key is a path, which cannot have brackets
		clean.Key = strings.ReplaceAll(exact.Text(r.Key), erased.Mark, "erased")
	}
	same := clean.Text == r.Text && clean.Reason == r.Reason && clean.Key == r.Key
	return clean, !same || !bytes.Equal(clean.Detail, r.Detail) || !slices.Equal(clean.Files, r.Files)
}

// Reseal gives a changed copy of a stored record its id. It is not redacted again, so every clone makes the same copy.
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
