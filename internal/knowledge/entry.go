package knowledge

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
)

// An entry's key is the path of its log, such as daily/2026-04-01. The first
// line of its text is its heading.
const dailyFolder = "daily/"

func dayOf(t time.Time) string { return t.Local().Format(time.DateOnly) }

var anyDate = plain.Pattern(`\d{4}-\d\d-\d\d`)

// validLog is validPath for a daily log.
func validLog(key string) bool {
	name, ok := strings.CutPrefix(key, dailyFolder)
	return ok && validPath("x/"+name)
}

type entryDetail struct {
	// Quotes are the records that lines of the entry repeat. Each such line
	// starts with the record's id, so that it can be withheld with it.
	Quotes []gitstore.ID `json:"quotes,omitempty"`
	Model  string        `json:"model,omitempty"` // that distilled it
}

func entryDetailOf(e index.Entry) (detail entryDetail) {
	_ = json.Unmarshal(e.Detail, &detail) // it then quotes nothing
	return detail
}

func quote(id gitstore.ID, text string) string { return "[" + id.Short() + "] " + text }

const replacedMark = " (since replaced)"

// Withhold returns records as they may be shown: an entry loses each line that
// quotes a record which has been forgotten since.
func (b *Base) Withhold(ctx context.Context, entries []index.Entry) ([]index.Entry, error) {
	var quoted []gitstore.ID
	for _, e := range entries {
		if e.Kind == gitstore.LogEntry {
			quoted = append(quoted, entryDetailOf(e).Quotes...)
		}
	}
	if len(quoted) == 0 {
		return entries, nil
	}
	live, err := b.m.Index.FindIDs(ctx, index.Query{IDs: quoted, Anywhere: true})
	if err != nil {
		return nil, err
	}
	isLive := setOf(live)
	ended, err := b.byIDs(ctx, slices.DeleteFunc(quoted, func(id gitstore.ID) bool { return isLive[id] }))
	if err != nil || len(ended) == 0 {
		return entries, err
	}
	entries = slices.Clone(entries)
	for i, e := range entries {
		if e.Kind != gitstore.LogEntry {
			continue
		}
		lines := strings.Split(e.Text, "\n")
		for _, id := range entryDetailOf(e).Quotes {
			source, found := ended[id]
			at := slices.IndexFunc(lines, func(line string) bool { return found && strings.HasPrefix(line, "- "+quote(id, "")) })
			if at >= 0 && source.Forgotten {
				lines = slices.Delete(lines, at, at+1)
			} else if at >= 0 && !strings.HasSuffix(lines[at], replacedMark) {
				lines[at] += replacedMark
			}
		}
		entries[i].Text = strings.Join(lines, "\n")
	}
	return entries, nil
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// entries returns the entries that q selects, as they may be shown, oldest first.
func (b *Base) entries(ctx context.Context, q index.Query) ([]index.Entry, error) {
	q.Kinds = kind(gitstore.LogEntry)
	found, err := b.m.Index.Find(ctx, q)
	if err != nil {
		return nil, err
	}
	slices.Reverse(found)
	return b.Withhold(ctx, slices.DeleteFunc(found, func(e index.Entry) bool { return !validLog(e.Key) }))
}

// renderLog writes the entries of one log as its file.
func renderLog(key string, entries []index.Entry) string {
	var text strings.Builder
	text.WriteString("# Daily Log: " + strings.TrimPrefix(key, dailyFolder) + "\n\n## Sessions\n")
	for _, e := range entries {
		text.WriteString("\n### " + closed(strings.TrimSpace(plain.Text(e.Text))) + "\n")
	}
	return text.String()
}

// A writeUp is an entry before it is written. Each item is one line.
type writeUp struct {
	title, context                                string
	exchanges, decisions, lessons, actions, files []string
}

func (w writeUp) empty() bool {
	return len(w.exchanges)+len(w.decisions)+len(w.lessons)+len(w.files) == 0
}

func (w writeUp) text(when time.Time) string {
	parts := []string{"Session (" + when.Local().Format("15:04") + ") - " + w.title}
	if w.context != "" {
		parts = append(parts, "**Context:** "+w.context)
	}
	list := func(label string, items []string) {
		if len(items) > 0 {
			parts = append(parts, "**"+label+":**\n- "+strings.Join(items, "\n- "))
		}
	}
	list("Key Exchanges", w.exchanges)
	list("Decisions Made", w.decisions)
	list("Lessons Learned", w.lessons)
	list("Action Items", w.actions)
	if len(w.files) > 0 {
		parts = append(parts, filesLabel+plain.Line(plain.List(w.files, 100)))
	}
	return strings.Join(parts, "\n\n")
}

const filesLabel = "**Files:** "

// addFinding lists a decision, a rejection or a lesson under its label.
func (w *writeUp) addFinding(r gitstore.Record) {
	text := describe(r)
	if r.Kind == gitstore.Rejection {
		text = "Rejected: " + text
	}
	if r.Inferred {
		text += " (inferred)"
	}
	if r.Kind == gitstore.Lesson {
		w.lessons = append(w.lessons, quote(r.ID, text))
	} else {
		w.decisions = append(w.decisions, quote(r.ID, text))
	}
}
