package tui

import (
	"context"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/redact"
)

const (
	// A page that takes longer is said to be on its way, and is given up if the user moves on.
	patience = 150 * time.Millisecond
	// After reading, a pane rests this many times as long before it reads the same again,
	// so that a busy agent in a large repository cannot keep it at work.
	restFactor = 4
)

// A loader has one request under way at most, so a held key builds no backlog.
type loader struct {
	pending     bool
	began, rest time.Time
	// For a page:
	asked  selection
	slow   bool
	cancel context.CancelFunc
}

func (l *loader) due(same bool) bool { return !l.pending && (!same || time.Now().After(l.rest)) }

func (l *loader) end() { *l = loader{rest: time.Now().Add(restFactor * time.Since(l.began))} }

// warnings are the problems that did not stop some work.
type warnings []string

func (w *warnings) add(message string) { *w = append(*w, "warning: "+plain.Line(message)) }

func (w warnings) String() string { return strings.Join(w, "\n") }

type listLoaded struct {
	pane     *pane
	query    query
	listing  listing
	warnings warnings
	err      error
}

type pageLoaded struct {
	pane      *pane
	selection selection
	page      *page // nil if it was given up
	warnings  warnings
}

// overdue says that patience has run out for the page that was asked for then.
type overdue struct {
	pane  *pane
	began time.Time
}

// load starts on whatever the visible pane lacks.
func (d *dashboard) load() tea.Cmd {
	for _, p := range d.panes {
		if p.pageJob.slow && (p != d.pane() || !p.pageJob.asked.sameAs(p.selection())) {
			p.pageJob.cancel()
		}
	}
	if !d.state.enabled {
		return nil
	}
	return tea.Batch(d.loadList(d.pane()), d.loadPage(d.pane()))
}

// refresh has every pane read again as soon as it shows.
func (d *dashboard) refresh() {
	d.generation++
	for _, p := range d.panes {
		p.listJob.rest, p.pageJob.rest = time.Time{}, time.Time{}
	}
}

func (d *dashboard) loadList(p *pane) tea.Cmd {
	want := query{generation: d.generation}
	if !p.listsAll {
		want.words, want.limit = strings.TrimSpace(p.words), max(p.limit, firstRows)
	}
	if p.list == nil || want == p.listed || !p.listJob.due(want.words == p.listed.words && want.limit == p.listed.limit) {
		return nil
	}
	p.listJob = loader{pending: true, began: time.Now()}
	return func() tea.Msg {
		loaded := listLoaded{pane: p, query: want}
		loaded.err = app.Use(d.ctx, d.Repo, app.Options{Warn: loaded.warnings.add}, func(m *app.App) (err error) {
			loaded.listing, err = p.list(d.ctx, m, want)
			return err
		})
		return loaded
	}
}

func (s selection) sameAs(other selection) bool { return s.key == other.key && s.base == other.base }

func (d *dashboard) loadPage(p *pane) tea.Cmd {
	want := p.selection()
	want.generation = d.generation
	if want == p.shown || p.list != nil && want.key == "" || !p.pageJob.due(p.shown != selection{} && want.sameAs(p.shown)) {
		return nil
	}
	// Opening the memory may write, so only the reading can be cancelled.
	ctx, cancel := context.WithCancel(d.ctx)
	began := time.Now()
	p.pageJob = loader{pending: true, began: began, asked: want, cancel: cancel}
	return tea.Batch(tea.Tick(patience, func(time.Time) tea.Msg { return overdue{p, began} }), func() tea.Msg {
		defer cancel()
		loaded := pageLoaded{pane: p, selection: want}
		err := app.Use(d.ctx, d.Repo, app.Options{Warn: loaded.warnings.add}, func(m *app.App) (err error) {
			loaded.page, err = p.read(ctx, m, want)
			return err
		})
		if ctx.Err() != nil {
			loaded.page = nil
		} else if err != nil {
			loaded.page = errorPage(err)
		}
		return loaded
	})
}

// await takes away the page of another row, which would pass for this one's.
func (p *pane) await(o overdue) {
	if p.pageJob.began.Equal(o.began) {
		if p.pageJob.slow = true; !p.pageJob.asked.sameAs(p.shown) && p.shown != (selection{}) {
			p.page, p.shown = reader{}, selection{}
		}
	}
}

func errorPage(err error) *page {
	p := &page{title: "Cannot show this"}
	p.paragraphs(bad(redact.Text(err.Error())))
	return p
}
