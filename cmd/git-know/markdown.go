package main

import (
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/handoff"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/snapshot"
)

// printMarkdown writes records for a pull request's description, so it leaves out the private ones.
func (a *cli) printMarkdown(entries []index.Entry) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e index.Entry) bool { return e.Private || !e.Live() })
	slices.Reverse(entries)
	var sections []string
	section := func(heading string, kind gitstore.Kind, lines func(index.Entry) []string) {
		var items []string
		for _, e := range entries {
			if e.Kind == kind {
				items = append(items, lines(e)...)
			}
		}
		if len(items) > 0 {
			sections = append(sections, "### "+heading+"\n\n- "+strings.Join(items, "\n- ")+"\n")
		}
	}
	var latestNote gitstore.ID
	for _, e := range entries {
		if e.Kind == gitstore.Snapshot && snapshot.SharedContents(e).Noted {
			latestNote = e.ID
		}
	}
	section("Task", gitstore.Task, func(e index.Entry) []string {
		return []string{plain.Markdown(memory.ProgressOf(e.Record).ID + " " + e.Text)}
	})
	section("Decisions", gitstore.Decision, statementItem)
	section("Rejected approaches", gitstore.Rejection, statementItem)
	section("Lessons", gitstore.Lesson, statementItem)
	section("Steps", gitstore.Step, func(e index.Entry) []string {
		if memory.ProgressOf(e.Record).Status == contextfile.Active {
			return []string{"[ ] " + plain.Markdown(e.Text)}
		}
		return []string{"[x] " + plain.Markdown(e.Text)}
	})
	section("Latest note", gitstore.Snapshot, func(e index.Entry) []string {
		if e.ID != latestNote {
			return nil
		}
		note := e.Text
		if handover, ok := handoff.Of(e.Record); ok { // whose other lines are for an agent
			note = handover.Note
		}
		var items []string
		if note != "" {
			items = append(items, plain.Markdown(note))
		}
		for _, todo := range snapshot.SharedContents(e).Pending {
			items = append(items, "[ ] "+plain.Markdown(todo))
		}
		return items
	})
	section("Goals", gitstore.Goal, statementItem)
	section("Rules", gitstore.Rule, statementItem)
	a.printf("%s", strings.Join(sections, "\n"))
}

func statementItem(e index.Entry) []string {
	remarks := []string{"`" + e.Short + "`"}
	if e.Origin == gitstore.Agent {
		remarks = append(remarks, "agent")
	}
	if e.Standing == index.Reverted { // the other caveats are about this work tree, and the text is for a pull request
		remarks = append(remarks, memory.Caveat(e))
	}
	return []string{memory.OneLine(plain.Markdown(e.Text), plain.Markdown(e.Reason), 0, remarks...)}
}
