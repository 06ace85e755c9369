package snapshot

import (
	"context"
	"encoding/json"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

// Contents is what a snapshot holds beyond its text and files.
type Contents struct {
	Trigger     Trigger  `json:"trigger"`
	Noted       bool     `json:"noted,omitempty"` // its text is a note that someone wrote
	Uncommitted []string `json:"uncommitted,omitempty"`
	Pending     []string `json:"pending,omitempty"`
	Done        []string `json:"done,omitempty"`
	Edges       []string `json:"edges,omitempty"`
	Commands    []string `json:"commands,omitempty"` // private, and so only on the machine that took it
}

// SharedContents returns the contents of a snapshot's shared half.
func SharedContents(e index.Entry) Contents {
	d := detailOf(e.Record)
	c := Contents{Trigger: d.Trigger, Noted: d.Noted, Uncommitted: d.Uncommitted, Pending: d.Pending, Done: d.Done}
	for _, edge := range d.Edges {
		c.Edges = append(c.Edges, describeEdge(edge))
	}
	return c
}

// ContentsOf returns the contents of a snapshot, with its private half if that is here.
func ContentsOf(ctx context.Context, m *memory.Memory, e index.Entry) (Contents, error) {
	c := SharedContents(e)
	if e.Session == "" {
		return c, nil
	}
	halves, err := m.Index.Find(ctx, index.Query{Session: e.Session, Kinds: []gitstore.Kind{gitstore.Activity}, After: e.Time})
	for _, half := range halves {
		var private history.ActivityDetail
		if json.Unmarshal(half.Detail, &private) != nil || private.Snapshot != e.ID {
			continue
		}
		for _, todo := range private.Todos {
			switch {
			case c.Noted: // the shared half has them, with those of the branch's other sessions
			case todo.Done():
				c.Done = append(c.Done, todo.Text)
			default:
				c.Pending = append(c.Pending, todo.Text)
			}
		}
		for _, command := range private.Commands {
			line := plain.Line(command.Line)
			if command.Failed {
				line += " (failed: " + plain.Line(command.Output) + ")"
			}
			c.Commands = append(c.Commands, line)
		}
	}
	return c, err
}
