package knowledge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/llm"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/session"
)

// Flushed is the outcome of [Base.Flush].
type Flushed struct {
	Entries  []Written `json:"entries"`
	Inferred []Written `json:"inferred"` // decisions and dead ends that nobody had logged
}

// Written names a new record.
type Written struct {
	ID   gitstore.ID   `json:"id"`
	Kind gitstore.Kind `json:"kind"`
	Log  string        `json:"log"`
	Text string        `json:"text"` // its first line
}

// Flush writes what each session has done since its last flush into the daily
// logs. In the background it leaves a running session until its next snapshot.
// What fails is written nowhere, and is tried again by the next flush.
func (b *Base) Flush(ctx context.Context) (Flushed, error) {
	result := Flushed{Entries: []Written{}, Inferred: []Written{}}
	var collectErr error
	if b.mode != Background { // the worker has just done this
		collectErr = history.CatchUp(ctx, b.m)
	}
	err := b.exclusively(ctx, func() error {
		due, err := b.due(ctx)
		if err != nil || len(due) == 0 {
			return err
		}
		model, err := b.model()
		if err != nil {
			return err
		}
		err = eachInTurn(ctx, b, due, func(name string) string { return name }, func(name string) error {
			if err := b.flushSession(ctx, model, name, &result); err != nil {
				return fmt.Errorf("session %s is not flushed yet: %w", name, err)
			}
			return nil
		})
		return errors.Join(err, b.bill(ctx))
	})
	return result, errors.Join(collectErr, b.noteOutcome(opFlush, err))
}

// FlushImported writes the daily logs of the sessions that an import has stored, and counts the entries. It calls no model.
func (b *Base) FlushImported(ctx context.Context) (entries int, err error) {
	err = b.exclusively(ctx, func() error {
		due, err := b.due(ctx)
		if err != nil {
			return err
		}
		var added Flushed
		for sessions := range slices.Chunk(due, 50) { // one commit for each would take most of an import's time
			err := b.write(ctx, b.m, func(ctx context.Context, d *memory.Draft) error { return b.addImported(ctx, d, sessions, &added) })
			if err != nil {
				return err
			}
		}
		entries = len(added.Entries)
		return nil
	})
	return entries, err
}

func (b *Base) addImported(ctx context.Context, d *memory.Draft, sessions []string, added *Flushed) error {
	for _, name := range sessions {
		pieces, _, err := b.unflushed(ctx, name, noModel)
		if err != nil {
			return err
		}
		for _, p := range pieces {
			if !p.imported { // it is left to a flush, which may have a model
				break
			}
			d.At = p.at
			if err := b.addEntry(ctx, d, p, nil, added); err != nil {
				return err
			}
		}
	}
	return nil
}

// due returns the sessions that have activity which no flush has seen, oldest first.
func (b *Base) due(ctx context.Context) ([]string, error) {
	active, activeErr := b.m.Index.LatestBySession(ctx, index.Query{Kinds: kind(gitstore.Activity), Private: true})
	flushed, err := b.m.Index.LatestBySession(ctx, index.Query{Kinds: kind(gitstore.Receipt), Keys: []string{opFlush}, Private: true, Ended: true})
	due := map[string]time.Time{}
	for agent, last := range active {
		if name := session.ParseAgent(agent).Session; name != "" && last.After(flushed[name]) && last.After(due[name]) {
			due[name] = last
		}
	}
	return slices.SortedFunc(maps.Keys(due), func(a, b string) int { return due[a].Compare(due[b]) }), errors.Join(activeErr, err)
}

func (b *Base) flushSession(ctx context.Context, model *llm.Model, name string, result *Flushed) error {
	if model == nil {
		return b.flushPieces(ctx, nil, name, noModel, result)
	}
	return b.withinContext(ctx, model, "flush", func(room int) error { return b.flushPieces(ctx, model, name, room, result) })
}

func (b *Base) flushPieces(ctx context.Context, model *llm.Model, name string, room int, result *Flushed) error {
	pieces, snapshotted, err := b.unflushed(ctx, name, room)
	if err != nil || b.mode == Background && !snapshotted && b.running(name) {
		return err
	}
	for i, p := range pieces {
		var distilled *distillation
		if model != nil && p.hasConversation() && !p.imported {
			b.progress("Distilling session %s, part %d of %d, with %s", plain.Clip(name, 9), i+1, len(pieces), model.Name)
			if distilled, err = b.distil(ctx, model, p, room); err != nil {
				return err
			}
		}
		// What is picked out belongs to the session's branch, wherever this process runs.
		as := b.m.As(memory.Actor{Origin: gitstore.Agent, Session: name})
		as.At = p.at
		var added Flushed
		if err := b.write(ctx, as, func(ctx context.Context, d *memory.Draft) error { return b.addEntry(ctx, d, p, distilled, &added) }); err != nil {
			return err
		}
		result.Entries, result.Inferred = append(result.Entries, added.Entries...), append(result.Inferred, added.Inferred...)
	}
	return nil
}

func (b *Base) running(name string) bool {
	agent := session.Agent{Session: name}
	state, known := agent.State(b.m.Repo)
	return known && state.Ended.IsZero() && agent.ActiveAfter(b.m.Repo, time.Now().Add(-session.Abandoned))
}

func (p piece) hasConversation() bool {
	return slices.ContainsFunc(p.events, func(e event) bool { return e.user != "" || e.agent != "" })
}

// addEntry adds a piece's entry, if it has anything to say, and its receipt.
func (b *Base) addEntry(ctx context.Context, d *memory.Draft, p piece, distilled *distillation, added *Flushed) error {
	w, detail := p.captured()
	log := dailyFolder + dayOf(p.time())
	if distilled != nil {
		inferred, err := d.Infer(ctx, distilled.findings())
		if err != nil {
			return err
		}
		for _, r := range inferred {
			w.addFinding(r)
			detail.Quotes, p.receipt.Covers = append(detail.Quotes, r.ID), append(p.receipt.Covers, r.ID)
			added.Inferred = append(added.Inferred, Written{r.ID, r.Kind, log, r.Text})
		}
		distilled.applyTo(&w)
		detail.Model = distilled.model
	}
	p.receipt.text = "nothing to log"
	if !w.empty() {
		r := gitstore.Record{Kind: gitstore.LogEntry, Key: log, Origin: gitstore.Agent, Session: p.session, Imported: p.imported, Time: p.time(), Text: w.text(p.time())}
		var err error
		if r.Detail, err = json.Marshal(detail); err != nil {
			return err
		}
		if r, err = d.Add(r, true); err != nil {
			return err
		}
		heading, _, _ := strings.Cut(r.Text, "\n")
		added.Entries, p.receipt.text = append(added.Entries, Written{r.ID, r.Kind, log, heading}), "flush into "+log
	}
	return p.receipt.addTo(d)
}

// captured writes a piece up from what was captured alone.
func (p piece) captured() (w writeUp, detail recall.EntryDetail) {
	requests := 0
	for _, e := range p.events {
		if e.finding != nil {
			w.addFinding(*e.finding)
		}
		if line := e.line(); line != "" {
			w.exchanges = append(w.exchanges, line)
		}
		if e.user != "" {
			requests++
		}
		w.files, detail.Quotes = append(w.files, e.file), append(detail.Quotes, e.id)
	}
	w.files, detail.Quotes = distinct(append(w.files, p.files...)), distinct(detail.Quotes)
	for _, item := range p.open {
		w.actions = append(w.actions, "[ ] "+item)
	}
	// The title quotes nobody, so that it has nothing to withhold.
	w.title = plain.Count(requests, "request") + ", " + plain.Count(len(w.files), "file")
	if p.at.Branch != "" {
		w.context = "Work on the branch " + oneLine(p.at.Branch, 100) + "."
	}
	return w, detail
}
