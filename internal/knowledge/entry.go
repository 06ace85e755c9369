package knowledge

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/text/markdown"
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
	found, err := b.recall.Find(ctx, q)
	slices.Reverse(found)
	return slices.DeleteFunc(found, func(e index.Entry) bool { return !validLog(e.Key) }), err
}

// renderLog writes the entries of one log as its file.
func renderLog(key string, entries []index.Entry) string {
	var text strings.Builder
	text.WriteString("# Daily Log: " + strings.TrimPrefix(key, dailyFolder) + "\n\n## Sessions\n")
	for _, e := range entries {
		text.WriteString("\n### " + markdown.Closed(strings.TrimSpace(plain.Text(e.Text))) + "\n")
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
		w.lessons = append(w.lessons, recall.Quote(r.ID, text))
	} else {
		w.decisions = append(w.decisions, recall.Quote(r.ID, text))
	}
}
