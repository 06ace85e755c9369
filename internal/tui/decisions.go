package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/trace"
)

// signOf names a record's kind, in the same width for each.
func signOf(e index.Entry) span {
	switch e.Kind {
	case gitstore.Decision:
		return good("decision  ")
	case gitstore.Rejection:
		return bad("rejection ")
	case gitstore.Lesson:
		return warning("lesson    ")
	default:
		return dim(fmt.Sprintf("%-10s", e.Kind))
	}
}

// findEntries returns the newest records of some kinds that are in force, or the best matches on any branch.
// The total is -1 if it is not known.
func findEntries(ctx context.Context, m *app.App, q query, kinds ...gitstore.Kind) (entries []index.Entry, total int, err error) {
	if q.words != "" {
		found, err := m.Recall.Search(ctx, recall.Question{Text: q.words, Filter: recall.Filter{Kinds: kinds, Limit: q.limit}, Typing: true})
		entries = found.Entries()
		if len(entries) == q.limit {
			return entries, -1, err
		}
		return entries, len(entries), err
	}
	newest := recall.Filter{Kinds: kinds, Limit: q.limit}
	if entries, err = m.Recall.List(ctx, newest); len(entries) < q.limit {
		return entries, len(entries), err
	}
	total, err = m.Recall.Count(ctx, newest)
	return entries, total, err
}

func listFindings(ctx context.Context, m *app.App, q query) (listing, error) {
	entries, total, err := findEntries(ctx, m, q, memory.FindingKinds()...)
	l := listing{total: total, empty: "No decisions yet. Agents record them as they work, and so can you:\n\n" +
		"- `/decide Dates are UTC -r servers span time zones`\n- `/reject OFFSET paging -r skips rows during writes`\n- `/learn The test database needs TZ=UTC`"}
	for _, e := range entries {
		tail := dim(age(e.Time))
		if !e.Standing.Holds() {
			tail = warning("not in force")
		} else if e.Standing == index.Reverted || e.Standing == index.Unmerged {
			tail = warning(string(e.Standing))
		} else if by := m.Attribution(e); by != "" {
			who, _, _ := strings.Cut(by, "@")
			tail.text = plain.Clip(who, 12) + " " + tail.text
		}
		l.rows = append(l.rows, row{e.Short, []span{signOf(e), text(memory.OneLine(e.Text, "", 200))}, tail})
	}
	return l, err
}

func readFinding(ctx context.Context, m *app.App, s selection) (*page, error) {
	e, err := m.Recall.Record(ctx, s.key)
	if err != nil {
		return nil, err
	}
	p := &page{title: strings.TrimSpace(signOf(e).text) + " " + e.Short}
	p.paragraphs(strong(memory.Shown(e)))
	if e.Forgotten {
		return p, nil
	}
	changed, err := trace.Changed(ctx, m.Memory, []index.Entry{e})
	for reason := range strings.Lines(plain.Text(e.Reason)) {
		p.add(withIDs(strings.TrimSuffix(reason, "\n"))...)
	}
	p.gap()
	p.field("By", text(memory.Who(e)), dim(", "+e.Time.Local().Format("2006-01-02 15:04")))
	if e.Branch != "" && e.Head != "" {
		p.field("Made on", text(e.Branch), dim(fmt.Sprintf(" at %.7s", e.Head)))
	}
	remarks := m.Remarks(e, changed[e.ID])
	if m.Attribution(e) != "" {
		remarks = remarks[1:] // the author has a line already
	}
	p.field("Note", warning(strings.Join(remarks, "; ")))
	p.field("Files", links(e.Files, mapPane)...)
	p.field("Replaces", links(shortIDs(e.Replaces), decisionsPane)...)
	p.field("Now see", links(shortIDs(e.ReplacedBy), decisionsPane)...)
	rejected, findErr := m.TurnedDownFor(ctx, e.ID)
	addList(p, "Turned down for it", rejected, func(r index.Entry) (span, []span) {
		return bullet(linked(r.Short, decisionsPane, r.Short), text(" "+r.Text))
	})
	return p, errors.Join(err, findErr)
}

func links(keys []string, pane paneID) (spans []span) {
	for i, key := range keys {
		if i > 0 {
			spans = append(spans, dim(", "))
		}
		spans = append(spans, linked(key, pane, key))
	}
	return spans
}

func shortIDs(ids []gitstore.ID) (short []string) {
	for _, id := range ids {
		short = append(short, id.Short())
	}
	return short
}
