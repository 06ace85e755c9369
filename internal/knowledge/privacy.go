package knowledge

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/settings"
	"github.com/git-know/git-know/internal/text"
)

// privatePages are the pages of which nothing has been shared: by path, the phrases that would give each away.
type privatePages map[string][]string

// phrase makes a text comparable by whole words, whatever its case and punctuation.
func phrase(s string) string { return " " + strings.Join(text.Words(s), " ") + " " }

func (p privatePages) add(a Article) {
	p[a.Path] = []string{phrase(a.Path), phrase(a.Title)}
	if !a.isAnswer() { // an answer's slug is only the words of a question
		p[a.Path] = append(p[a.Path], phrase(path.Base(a.Path)))
	}
}

// namedIn returns those that an article links to or names, apart from what its shared revisions already say.
func (p privatePages) namedIn(a Article, revisions []index.Entry) (paths []string) {
	said := func(a Article) string { return phrase(a.Path + "\n" + a.Summary + "\n" + a.Markdown()) }
	text, public := said(a), ""
	for _, e := range revisions {
		if old, ok := articleOf(e); ok && !e.Private {
			public += said(old)
		}
	}
	for _, page := range slices.Sorted(maps.Keys(p)) {
		if page != a.Path && slices.ContainsFunc(p[page], func(name string) bool {
			return strings.TrimSpace(name) != "" && strings.Contains(text, name) && !strings.Contains(public, name)
		}) {
			paths = append(paths, page)
		}
	}
	return paths
}

func (b *Base) privatePages(ctx context.Context) (privatePages, error) {
	articles, articlesErr := b.articles(ctx, index.Query{Private: true})
	logs, logsErr := b.logs(ctx)
	pages := privatePages{}
	for _, a := range articles {
		if a.Entry.Private {
			pages.add(a)
		}
	}
	for _, log := range logs {
		if log != dailyFolder+anyDate().FindString(log) { // a bare date tells nothing
			pages[log] = []string{phrase(log)}
		}
	}
	stored, err := b.m.Index.Find(ctx, index.Query{Kinds: []gitstore.Kind{gitstore.Article, gitstore.LogEntry},
		Keys: distinct(slices.Collect(maps.Keys(pages))), Ended: true})
	for _, e := range stored {
		if !e.Private && !e.Forgotten {
			delete(pages, e.Key)
		}
	}
	return pages, errors.Join(articlesErr, logsErr, err)
}

// PrivatePagesIn returns, for each article among some records, the private pages that it links to or names.
func (b *Base) PrivatePagesIn(ctx context.Context, entries []index.Entry) (map[gitstore.ID][]string, error) {
	if !slices.ContainsFunc(entries, func(e index.Entry) bool { return e.Kind == gitstore.Article }) {
		return nil, nil
	}
	pages, err := b.privatePages(ctx)
	named := map[gitstore.ID][]string{}
	for _, e := range entries {
		if a, ok := articleOf(e); ok {
			named[e.ID] = pages.namedIn(a, nil)
		}
	}
	return named, err
}

// A sharing decides where a model's work is stored. That work comes from
// private logs, so it is private unless know.shareArticles is set.
type sharing struct {
	automatic bool
	private   privatePages // read only if it is automatic
}

func (b *Base) sharing(ctx context.Context) (s sharing, err error) {
	config, err := b.m.Config()
	if s.automatic = settings.ShareArticles.On(config); s.automatic && err == nil {
		s.private, err = b.privatePages(ctx)
	}
	return s, err
}

// holdBack counts as private each new page that names a private one, and so on for those that name it.
func (s sharing) holdBack(pages []*page) {
	for before := -1; s.automatic && before != len(s.private); {
		before = len(s.private)
		for _, p := range pages {
			if a := p.article(); p.isNew() && s.private.namedIn(a, nil) != nil {
				s.private.add(a)
			}
		}
	}
}

// mayLinkBack is false where a link would only keep a page from being shared.
func (s sharing) mayLinkBack(from *page, target string) bool {
	return s.private[target] == nil || from.was.Entry.Private || s.private[from.was.Path] != nil
}

// revise stores a model's work. What is private already stays so, as does what names a private page.
func (b *Base) revise(d *memory.Draft, s sharing, a Article, replaces []index.Entry) error {
	private := !s.automatic || slices.ContainsFunc(replaces, func(old index.Entry) bool { return old.Private })
	if !private {
		if named := s.private.namedIn(a, replaces); named != nil {
			private = true
			b.progress("Keeping %s private, since it names the private %s", a.Path, plain.List(named, 3))
		}
	}
	return a.addTo(d, gitstore.Record{Origin: gitstore.Agent}, private, replaces...)
}
