package tui

import (
	"context"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/plain"
)

func listSessions(ctx context.Context, m *app.App, q query) (listing, error) {
	list, err := m.Sessions(ctx, history.Filter{Limit: q.limit})
	l := listing{total: len(list.Sessions), empty: "No sessions yet, but for trivial ones. In a shell:\n\n" +
		"- `git know claude install` keeps those to come\n- `git know import --claude` takes in past ones"}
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

func readSession(ctx context.Context, m *app.App, selected selection) (*page, error) {
	s, turns, err := m.Session(ctx, selected.key)
	if err != nil {
		return nil, err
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
