package tui

import (
	"context"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/app"
)

type paneID int

const (
	projectPane paneID = iota
	decisionsPane
	snapshotsPane
	briefingPane
	mapPane
	articlesPane
	waysPane
	sessionsPane
)

func newPanes() []*pane {
	return []*pane{
		projectPane:   {name: "Project", read: readProject},
		decisionsPane: {name: "Decisions", list: listFindings, read: readFinding},
		snapshotsPane: {name: "Snapshots", list: listSnapshots, read: readSnapshot, compares: true},
		briefingPane:  {name: "Briefing", read: readBriefing},
		mapPane:       {name: "Map", list: listFiles, read: readFile, listsAll: true},
		articlesPane:  {name: "Articles", list: listArticles, read: readArticle},
		waysPane:      {name: "Ways", list: listWays, read: readWay, listsAll: true},
		sessionsPane:  {name: "Sessions", list: listSessions, read: readSession},
	}
}

// firstRows is how many rows are read at first. More are as the cursor nears the end.
const firstRows = 200

// A query asks for a pane's list.
type query struct {
	words             string
	limit, generation int
}

// A listing answers a query.
type listing struct {
	rows  []row
	total int    // with those past the limit; -1 if there may be more, and nobody has counted
	empty string // Markdown that says how the pane comes to be filled
}

type row struct {
	key   string
	spans []span
	tail  span // at the right, if there is room
}

// A selection asks for a page.
type selection struct {
	key        string
	base       string // in a pane that compares, the marked row, or else the next one
	generation int
}

// A pane is one tab: a page, and usually a list to choose it from.
type pane struct {
	name     string
	list     func(context.Context, *app.App, query) (listing, error)
	read     func(context.Context, *app.App, selection) (*page, error)
	listsAll bool // its list ignores the query, and is filtered here
	compares bool

	listing listing
	listErr error
	listed  query // what the listing answers
	listJob loader

	words       string
	limit       int
	rows        []row // of the listing, those that match
	cursor, top int
	marked      string
	followed    string // the key of a link, which need not be in the list

	reading     bool // the keys go to the page
	page, aside reader
	shown       selection // what the page answers
	pageJob     loader
}

func (p *pane) keyAt(i int) string {
	if i < len(p.rows) {
		return p.rows[i].key
	}
	return ""
}

func (p *pane) selection() selection {
	s := selection{key: p.keyAt(p.cursor)}
	if p.followed != "" {
		s.key = p.followed
	}
	if p.compares {
		if s.base = p.marked; s.base == "" || s.base == s.key {
			s.base = p.keyAt(p.cursor + 1)
		}
	}
	return s
}

func (p *pane) setList(loaded listLoaded) {
	// The cursor stays with its row, except that at the top it shows what arrives.
	key := p.selection().key
	if p.followed == "" && (loaded.query.words != p.listed.words || p.cursor == 0 && !p.reading) {
		key, p.cursor = "", 0
	}
	p.listing, p.listErr, p.listed = loaded.listing, loaded.err, loaded.query
	p.filter()
	p.point(key)
}

func (p *pane) setPage(loaded pageLoaded) {
	if loaded.selection.key != p.shown.key && loaded.selection.key != p.followed {
		p.page = reader{}
	}
	p.page.page, p.shown = loaded.page, loaded.selection
}

func (p *pane) filter() {
	if p.rows = p.listing.rows; p.listsAll && p.words != "" {
		words := strings.Fields(strings.ToLower(p.words))
		p.rows = slices.DeleteFunc(slices.Clone(p.rows), func(r row) bool {
			var all string
			for _, s := range r.spans {
				all += strings.ToLower(s.text)
			}
			return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) })
		})
	}
}

// point moves the cursor to a key, if the list has it.
func (p *pane) point(key string) {
	if at := slices.IndexFunc(p.rows, func(r row) bool { return r.key == key }); at >= 0 {
		p.cursor = at
	}
	p.cursor = max(0, min(p.cursor, len(p.rows)-1))
}

func (p *pane) find(words string) {
	if words != p.words {
		p.words, p.limit, p.cursor, p.followed = words, 0, 0, ""
		p.filter()
	}
}

func (p *pane) move(by int) {
	p.cursor, p.followed = max(0, min(p.cursor+by, len(p.rows)-1)), ""
	if !p.listsAll && p.listing.total != len(p.rows) && len(p.rows) > p.listed.limit/2 && p.cursor > len(p.rows)-firstRows/2 {
		p.limit = 2 * p.listed.limit
	}
}

// A place is a page as it was being read.
type place struct {
	link
	page    reader
	reading bool
	output  *reader
}

func (d *dashboard) follow(to link) {
	p := d.pane()
	d.trail = append(d.trail, place{link{d.current, p.selection().key}, p.page, p.reading, d.output})
	d.visit(place{link: to, reading: true})
}

func (d *dashboard) visit(to place) {
	d.current, d.output = to.pane, to.output
	p := d.pane()
	p.followed, p.page, p.reading, p.shown = to.key, to.page, to.reading, selection{}
	p.point(to.key)
}
