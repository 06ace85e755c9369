package tui

import (
	"context"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
)

func listSessions(ctx context.Context, m *app.App, q query) (listing, error) {
	if q.words != "" {
		return searchSessions(ctx, m, q)
	}
	list, err := m.Sessions(ctx, history.Filter{Limit: q.limit})
	l := listing{total: len(list.Sessions), empty: "No sessions yet, but for trivial ones. In a shell:\n\n" +
		"- `git know install` keeps those to come\n- `git know import --sessions` takes in past ones"}
	if list.More {
		l.total = -1
	}
	for _, s := range list.Sessions {
		mark := text("  ")
		if len(s.Failing) > 0 {
			mark = bad("✗ ")
		} else if len(s.Todos) > 0 {
			mark = warning("○ ")
		}
		tail := dim(plain.Clip(s.Branch(), 20) + " " + age(s.Ended))
		l.rows = append(l.rows, row{s.ID, []span{mark, text(s.Heading())}, tail})
	}
	return l, err
}

// searchSessions lists passages. The key of each is its session's id, a space, and its record's id.
func searchSessions(ctx context.Context, m *app.App, q query) (listing, error) {
	filter := recall.Filter{Kinds: []gitstore.Kind{gitstore.Message, gitstore.Turn}, Limit: q.limit}
	found, err := m.Search(ctx, recall.Question{Text: q.words, Filter: filter, Typing: true})
	l := listing{total: len(found.Hits)}
	if len(found.Hits) == q.limit {
		l.total = -1
	}
	for _, hit := range found.Hits {
		l.rows = append(l.rows, row{index.SessionOf(hit.Record) + " " + string(hit.ID), marked(hit), dim(age(hit.Time))})
	}
	return l, err
}

// marked returns a hit's passage with its matches picked out. It starts near the first, since a row is short.
func marked(hit recall.Hit) (spans []span) {
	const maxLead = 20 // bytes
	at := 0
	if len(hit.Matches) > 0 && hit.Matches[0].Start > maxLead {
		at = strings.LastIndexByte(hit.Excerpt[:hit.Matches[0].Start-maxLead], ' ') + 1
	}
	if at > 0 {
		spans = append(spans, dim("…"))
	}
	for _, match := range hit.Matches {
		spans = append(spans, text(hit.Excerpt[at:match.Start]), warning(hit.Excerpt[match.Start:match.End]))
		at = match.End
	}
	return append(spans, text(hit.Excerpt[at:]))
}

// readPassage shows the whole turn that has a record, and leads to its session.
func readPassage(s history.Session, turns []history.Turn, record gitstore.ID) *page {
	p := &page{title: "session " + s.Short}
	p.add(linked(s.Heading(), sessionsPane, s.ID), dim(", "+plain.Count(len(turns), "turn")))
	p.conversation(slices.DeleteFunc(turns, func(t history.Turn) bool { return !t.Has(record) }), history.Whole)
	return p
}

func readSession(ctx context.Context, m *app.App, selected selection) (*page, error) {
	id, record, isPassage := strings.Cut(selected.key, " ")
	s, turns, err := m.Session(ctx, id)
	if err != nil {
		return nil, err
	}
	if isPassage {
		return readPassage(s, turns, gitstore.ID(record)), nil
	}
	p := &page{title: "session " + s.Short}
	p.paragraphs(strong(s.Heading()))
	p.field("When", text(s.When()), dim(", "+plain.Count(len(turns), "turn")+" of "+s.Client))
	p.field("Where", text(s.Where(m.Repo)))
	if s.Pull.Number != "" {
		p.field("PR", text("#"+s.Pull.Number))
	}
	for _, todo := range s.OpenTodos() {
		p.field("To do", text(todo))
	}
	for _, check := range s.FailingChecks() {
		p.field("Failing", bad(check))
	}
	resumption := s.Resume(m.Repo)
	p.field("Resume", name(resumption.Command), remark(resumption.Obstacle))
	p.conversation(turns, history.Abridged)
	addList(p, "Files changed", s.Files, fileItem)
	return p, nil
}

func (p *page) conversation(turns []history.Turn, length history.Length) {
	lines, _ := history.Lay(turns, length)
	for _, line := range lines[:min(len(lines), maxLines)] {
		if line.IsHeading {
			p.section(line.Text)
		} else {
			p.item(dim(line.Lead), text(line.Text))
		}
	}
	p.moreLines(len(lines))
}
