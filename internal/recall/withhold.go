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
type EntryDetail = index.EntryDetail

// DetailOf returns the detail of an entry in a daily log, and nothing for another kind.
func DetailOf(e index.Entry) (detail EntryDetail) {
	if e.Kind == gitstore.LogEntry {
		_ = json.Unmarshal(e.Detail, &detail) // it then quotes nothing
	}
	return detail
}

// Quote returns the item with which a daily log repeats a record.
func Quote(id gitstore.ID, words string) string { return "[" + id.Short() + "] " + words }

// replacedMark ends a line that quotes a record which has been replaced.
const replacedMark = " (since replaced)"

// withhold changes records into what may be shown. A forgotten one loses all that it said.
func (r *Recall) withhold(ctx context.Context, entries []index.Entry) ([]index.Entry, error) {
	for i := range entries {
		if e := &entries[i]; e.Forgotten {
			e.Text = ""
			e.Reason = ""
			e.Files = nil
			e.Detail = nil
		}
	}
	return r.WithholdQuotes(ctx, entries)
}

// WithholdQuotes returns the entries of daily logs without each line that quotes
// a forgotten record. It is for an import, which compares a file with both forms.
func (r *Recall) WithholdQuotes(ctx context.Context, entries []index.Entry) ([]index.Entry, error) {
	var quoted []gitstore.ID
	for _, e := range entries {
		quoted = append(quoted, DetailOf(e).Quotes...)
	}
	if len(quoted) == 0 {
		return entries, nil
	}
	ended, err := r.m.Index.Find(ctx, index.Query{IDs: quoted, Replaced: true, Ended: true})
	if err != nil {
		return nil, fmt.Errorf("looking for forgotten quotes: %w", err)
	}
	forgotten := map[gitstore.ID]bool{}
	for _, e := range ended {
		forgotten[e.ID] = e.Forgotten
	}
	entries = slices.Clone(entries)
	for i, e := range entries {
		for _, id := range DetailOf(e).Quotes {
			if isForgotten, hasEnded := forgotten[id]; hasEnded {
				entries[i].Text = amendQuote(entries[i].Text, id, isForgotten)
			}
		}
	}
	return entries, nil
}

// amendQuote drops the lines of an entry that quote a record, or else marks them as replaced.
func amendQuote(entry string, id gitstore.ID, drop bool) string {
	var lines []string
	for line := range strings.SplitSeq(entry, "\n") {
		switch {
		case !strings.HasPrefix(line, "- "+Quote(id, "")):
			lines = append(lines, line)
		case !drop:
			lines = append(lines, strings.TrimSuffix(line, replacedMark)+replacedMark)
		}
	}
	return strings.Join(lines, "\n")
}
