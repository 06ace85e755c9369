package tui

import (
	"context"
	"fmt"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
)

func listArticles(ctx context.Context, m *app.App, q query) (listing, error) {
	entries, total, err := findEntries(ctx, m, q, gitstore.Article)
	l := listing{total: total, empty: "No articles yet. In a shell:\n\n" +
		"- `git know flush` distils your sessions into daily logs\n- `git know compile` turns those into linked articles\n- `git know import DIR` takes in a knowledge base that you have"}
	listed := map[string]bool{}
	for _, e := range entries {
		if listed[e.Key] { // a rival revision, which the page mentions
			l.total--
			continue
		}
		listed[e.Key] = true
		summary, _, _ := strings.Cut(e.Reason, "\n")
		l.rows = append(l.rows, row{e.Key, []span{text(fmt.Sprintf("%-30s", e.Key)), dim("  " + summary)}, dim(age(e.Time))})
	}
	return l, err
}

func readArticle(ctx context.Context, m *app.App, s selection) (*page, error) {
	found, err := m.Base().Page(ctx, s.key)
	if err != nil {
		return nil, err
	}
	p, article := &page{title: found.Path}, found.Article
	if article == nil {
		p.markdown(found.Markdown)
		return p, nil
	}
	if len(article.Rivals) > 0 {
		p.add(warning("There is another revision of this article; git know compile merges them."))
	}
	p.markdown(article.Entry.Text)
	p.gap()
	p.field("Revised", text(article.Entry.Time.Local().Format("2006-01-02")), remark(m.Remarks(article.Entry, nil)...))
	p.field("Sources", links(article.Sources(), articlesPane)...)
	return p, nil
}
