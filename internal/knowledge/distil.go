package knowledge

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/llm"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

// A distillation is a model's account of a piece.
type distillation struct {
	Title, Context     string
	Exchanges, Lessons texts
	Actions            texts
	Decisions          []pick
	DeadEnds           []pick `json:"dead_ends"`

	model string
}

// A pick is a decision or a dead end that the model found in the conversation.
type pick struct{ Text, Reason string }

func (p *pick) UnmarshalJSON(data []byte) error {
	type fields pick
	if data[0] == '"' {
		return json.Unmarshal(data, &p.Text)
	}
	return json.Unmarshal(data, (*fields)(p))
}

// distil makes one call, or several if a message alone is more than the model has room for.
func (b *Base) distil(ctx context.Context, model *llm.Model, p piece, room int) (*distillation, error) {
	share := conversationShare(room)
	recorded := plain.Clip(p.recorded(), room-share)
	whole := &distillation{model: model.Name}
	for turns := p.turns(share); len(turns) > 0; {
		n := howManyFit(turns, share, plain.Len)
		var material prompt
		material.part("conversation", strings.Join(turns[:n], "\n\n"), "day", dayOf(p.time()), "branch", p.at.Branch)
		material.part("recorded", recorded)
		part, err := ask[distillation](ctx, b, model, "flush", material.String())
		if err != nil {
			return nil, err
		}
		whole.add(part)
		turns = turns[n:]
	}
	return whole, nil
}

// turns returns what was said. A message of over size characters becomes several turns.
func (p piece) turns(size int) (turns []string) {
	for _, e := range p.events {
		speaker := "User: "
		if e.agent != "" {
			speaker = "Agent: "
		}
		for _, said := range partsOf(plain.Text(e.user+e.agent), size) {
			// Indented, a pasted "User:" cannot pass for a turn.
			turns = append(turns, speaker+strings.ReplaceAll(said, "\n", "\n  "))
		}
	}
	return turns
}

// recorded lists what goes into the entry without the model.
func (p piece) recorded() string {
	var lines []string
	for _, e := range p.events {
		if e.finding != nil {
			lines = append(lines, "- "+string(e.finding.Kind)+": "+describe(*e.finding))
		}
	}
	failed := distinct(p.failed)
	for _, item := range failed[max(0, len(failed)-10):] {
		lines = append(lines, "- command: "+item)
	}
	for _, item := range first(p.open, 30) {
		lines = append(lines, "- open item: "+item)
	}
	if len(p.files) > 0 {
		lines = append(lines, "- files changed: "+plain.List(p.files, 40))
	}
	return cmp.Or(strings.Join(lines, "\n"), "Nothing.")
}

// add takes in the account of the next part of a piece.
func (d *distillation) add(part distillation) {
	d.Title = cmp.Or(d.Title, part.Title)
	d.Context = cmp.Or(d.Context, part.Context)
	// A small model says the same thing many times.
	d.Exchanges = distinct(append(d.Exchanges, part.Exchanges...))
	d.Lessons = distinct(append(d.Lessons, part.Lessons...))
	d.Actions = distinct(append(d.Actions, part.Actions...))
	d.Decisions = distinct(append(d.Decisions, part.Decisions...))
	d.DeadEnds = distinct(append(d.DeadEnds, part.DeadEnds...))
}

// applyTo puts the model's account in place of the conversation. What was recorded stays as it is.
func (d *distillation) applyTo(w *writeUp) {
	lines := func(items texts, prefix string) (lines []string) {
		for _, item := range first(items, 20) {
			if line := oneLine(strings.TrimPrefix(strings.TrimSpace(item), "- "), 800); line != "" {
				lines = append(lines, prefix+line)
			}
		}
		return lines
	}
	w.title, w.context = cmp.Or(oneLine(d.Title, 100), w.title), cmp.Or(oneLine(d.Context, 600), w.context)
	w.exchanges, w.lessons = lines(d.Exchanges, ""), append(w.lessons, lines(d.Lessons, "")...)
	w.actions = distinct(append(w.actions, lines(d.Actions, "[ ] ")...))
}

// findings returns the first of the model's picks.
func (d *distillation) findings() (findings []memory.Finding) {
	const maxPicks = 10
	for _, p := range first(d.Decisions, maxPicks) {
		findings = append(findings, memory.Finding{Kind: gitstore.Decision, Text: p.Text, Reason: p.Reason})
	}
	for _, p := range first(d.DeadEnds, maxPicks) {
		findings = append(findings, memory.Finding{Kind: gitstore.Rejection, Text: p.Text, Reason: p.Reason})
	}
	return findings
}
