package recall

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
)

// EntryDetail is the detail of an entry in a daily log.
type EntryDetail struct {
	// Quotes are the records that lines of the entry repeat. Each such line
	// is an item that starts with the record's id, so that it can be withheld with it.
	Quotes []gitstore.ID `json:"quotes,omitempty"`
	Model  string        `json:"model,omitempty"` // that distilled it
}

// DetailOf returns the detail of an entry in a daily log, and nothing for another kind.
func DetailOf(e index.Entry) (detail EntryDetail) {
	if e.Kind == gitstore.LogEntry {
		_ = json.Unmarshal(e.Detail, &detail) // it then quotes nothing
	}
	return detail
}

// Quote returns the item with which a daily log repeats a record.
func Quote(id gitstore.ID, words string) string { return "[" + id.Short() + "] " + words }

// ReplacedMark ends a line that quotes a record which has been replaced.
const ReplacedMark = " (since replaced)"

// withhold changes records into what may be shown. A forgotten one loses all
// that it said, and a daily log's entry each line that quotes a forgotten one.
func (r *Recall) withhold(ctx context.Context, entries []index.Entry) ([]index.Entry, error) {
	var quoted []gitstore.ID
	for i := range entries {
		e := &entries[i]
		if e.Forgotten {
			e.Text = ""
			e.Reason = ""
			e.Files = nil
			e.Detail = nil
		}
		quoted = append(quoted, DetailOf(*e).Quotes...)
	}
	ended, err := r.endedAmong(ctx, quoted)
	if err != nil {
		return nil, fmt.Errorf("looking for forgotten quotes: %w", err)
	}
	for i, e := range entries {
		for _, id := range DetailOf(e).Quotes {
			if source, hasEnded := ended[id]; hasEnded {
				entries[i].Text = amendQuote(entries[i].Text, id, source.Forgotten)
			}
		}
	}
	return entries, nil
}

// endedAmong returns the records that were replaced or forgotten. It reads only those, as most are live.
func (r *Recall) endedAmong(ctx context.Context, ids []gitstore.ID) (map[gitstore.ID]index.Entry, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	found, err := r.m.Index.Find(ctx, index.Query{IDs: ids, Replaced: true, Ended: true})
	ended := map[gitstore.ID]index.Entry{}
	for _, e := range found {
		ended[e.ID] = e
	}
	return ended, err
}

// amendQuote drops the line of an entry that quotes a record, or else marks it as replaced.
func amendQuote(entry string, id gitstore.ID, drop bool) string {
	lines := strings.Split(entry, "\n")
	at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "- "+Quote(id, "")) })
	switch {
	case at < 0:
	case drop:
		lines = slices.Delete(lines, at, at+1)
	case !strings.HasSuffix(lines[at], ReplacedMark):
		lines[at] += ReplacedMark
	}
	return strings.Join(lines, "\n")
}
