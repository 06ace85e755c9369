package tui

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/mapview"
	"github.com/git-know/git-know/internal/plain"
)

// listFiles puts the most depended-on first, and those of unsupported languages last.
func listFiles(ctx context.Context, m *app.App, _ query) (listing, error) {
	whole, err := depmap.Build(ctx, m.Repo, depmap.Options{})
	if err != nil {
		return listing{}, err
	}
	l := listing{empty: mapview.NoSource(whole)}
	neededBy := whole.NeededBy()
	for _, file := range slices.SortedFunc(maps.Keys(whole.Needs), func(a, b string) int {
		return cmp.Or(len(neededBy[b])-len(neededBy[a]), cmp.Compare(a, b))
	}) {
		r := row{key: file, spans: []span{text(file)}}
		if n := len(neededBy[file]); n > 0 {
			r.tail = dim("needed by " + thousands(n))
		}
		l.rows = append(l.rows, r)
	}
	for _, file := range slices.Sorted(maps.Keys(whole.Unsupported)) {
		l.rows = append(l.rows, row{key: file, spans: []span{text(file)}, tail: dim("unsupported")})
	}
	return l, nil
}

func readFile(ctx context.Context, m *app.App, s selection) (*page, error) {
	around, err := depmap.Around(ctx, m.Repo, []string{s.key}, nil)
	if err != nil {
		return nil, err
	}
	var needs, neededBy []depmap.Edge
	for _, e := range around.Edges {
		if e.From == s.key {
			needs = append(needs, e)
		} else {
			neededBy = append(neededBy, e)
		}
	}
	p := &page{title: s.key}
	addList(p, "Needs", needs, func(e depmap.Edge) (span, []span) { return dim("→ "), edgeSpans(e.To, e) })
	addList(p, "Needed by", neededBy, func(e depmap.Edge) (span, []span) { return dim("← "), edgeSpans(e.From, e) })
	if !around.Whole && len(around.Edges) > 0 {
		p.add(dim("  and more; /map " + s.key + " --reverse lists them all"))
	}
	if len(neededBy) == 0 {
		whole, err := depmap.Build(ctx, m.Repo, depmap.Options{Details: true})
		if err != nil {
			return nil, err
		}
		p.add(dim(whyNotNeeded(whole, s.key)))
	}
	findings, err := m.Recall.AboutFiles(ctx, []string{s.key})
	addList(p, "Recorded about it", findings, func(e index.Entry) (span, []span) {
		return signOf(e), []span{linked(e.Short, decisionsPane, e.Short), text(" " + m.Line(e, nil))}
	})
	return p, err
}

// whyNotNeeded tells a file that nothing needs from one of which the map cannot know.
func whyNotNeeded(whole *depmap.Map, file string) string {
	if _, mapped := whole.Needs[file]; !mapped {
		return "This file " + whole.WhyAbsent(file, false) + "."
	}
	if doubt := whole.Doubt(file, true); doubt != "" {
		return "No file was found to need it, but " + doubt + "."
	}
	return "No file here needs it."
}

func edgeSpans(other string, e depmap.Edge) []span {
	spans := []span{linked(other, mapPane, other), remark(plain.List(e.Symbols, 4))}
	if e.Broken {
		spans = append(spans, bad(" broken"))
	}
	return spans
}
