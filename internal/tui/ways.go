package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/ways"
)

func loadWays(ctx context.Context, m *app.App) (*ways.Catalog, []ways.Event, error) {
	catalog, _, err := ways.Load(ctx, ways.PlaceOf(m.Repo, m.Repo.Root()))
	events, logErr := ways.History(m.Repo, "")
	return catalog, events, errors.Join(err, logErr)
}

// listWays puts first those that fired last.
func listWays(ctx context.Context, m *app.App, _ query) (listing, error) {
	catalog, events, err := loadWays(ctx, m)
	if err != nil {
		return listing{}, err
	}
	stats := map[string]ways.Stats{}
	for _, s := range ways.Summarize(events) {
		stats[s.ID] = s
	}
	all := catalog.Ways("")
	slices.SortStableFunc(all, func(a, b *ways.Way) int { return stats[b.ID].LastFired.Compare(stats[a.ID].LastFired) })
	l := listing{empty: "There are no ways. Start one with `git know ways new DOMAIN/NAME`."}
	for _, w := range all {
		r := row{key: w.ID, spans: []span{text(fmt.Sprintf("%-24s", w.ID)), dim("  " + w.Title)}}
		if s := stats[w.ID]; w.Off != "" {
			r.tail = dim("off")
		} else if s.Fires > 0 {
			r.tail = good(plain.Count(s.Fires, "fire") + ", " + ago(s.LastFired))
		}
		l.rows = append(l.rows, r)
	}
	return l, nil
}

func readWay(ctx context.Context, m *app.App, s selection) (*page, error) {
	catalog, events, err := loadWays(ctx, m)
	if err != nil {
		return nil, err
	}
	w, err := catalog.Find(s.key)
	if err != nil {
		return nil, err
	}
	p := &page{title: w.ID + " (" + w.Root + ")"}
	if w.Description != "" {
		p.add(strong(w.Description))
	}
	var lanes []string
	for _, lane := range w.Lanes() {
		lanes = append(lanes, string(lane))
	}
	p.field("Off", warning(w.Off))
	p.field("Triggers", text(strings.Join(lanes, ", ")))
	addFires(p, slices.DeleteFunc(events, func(e ways.Event) bool { return e.Way != w.ID }))
	body, err := w.Body()
	p.gap()
	p.markdown(body)
	return p, err
}

func addFires(p *page, events []ways.Event) {
	const latest = 5
	if len(events) == 0 {
		p.field("Fires", dim("none here yet"))
		return
	}
	s := ways.Summarize(events)[0]
	p.field("Fires", text(fmt.Sprintf("%d, for %s tokens", s.Fires, thousands(s.Tokens))), dim(fmt.Sprintf("; held back %d, nearly matched %d", s.Suppressions, s.NearMisses)))
	for _, e := range slices.Backward(events[max(0, len(events)-latest):]) {
		p.field("", text(string(e.Outcome)), dim(fmt.Sprintf(" (%s), %s, in session %.8s", e.Lane, ago(e.Time), e.Agent)))
	}
}
