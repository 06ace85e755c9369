package main

import (
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/snapshot"
)

// printMarkdown writes records for a pull request's description, so it leaves out the private ones.
func (a *cli) printMarkdown(entries []index.Entry) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e index.Entry) bool { return e.Private || !e.Live() })
	slices.Reverse(entries)
	started := false
	section := func(heading string, kind gitstore.Kind, lines func(index.Entry) []string) {
		var all []string
		for _, e := range entries {
			if e.Kind == kind {
				all = append(all, lines(e)...)
			}
		}
		if len(all) > 0 {
			a.printf("%s### %s\n\n", map[bool]string{true: "\n"}[started], heading)
			started = true
		}
		for _, line := range all {
			a.printf("- %s\n", line)
		}
	}
	statement := func(e index.Entry) []string {
		line := plain.Markdown(e.Text)
		if e.Reason != "" {
			line += " — " + plain.Markdown(e.Reason)
		}
		remarks := []string{"`" + e.Short + "`"}
		if e.Origin == gitstore.Agent {
			remarks = append(remarks, "agent")
		}
		return []string{line + inBrackets(remarks)}
	}
	box := func(done bool, text string) string {
		return map[bool]string{true: "[x] ", false: "[ ] "}[done] + plain.Markdown(text)
	}
	section("Task", gitstore.Task, func(e index.Entry) []string {
		return []string{plain.Markdown(memory.ProgressOf(e.Record).ID + " " + e.Text)}
	})
	section("Decisions", gitstore.Decision, statement)
	section("Rejected approaches", gitstore.Rejection, statement)
	section("Lessons", gitstore.Lesson, statement)
	section("Steps", gitstore.Step, func(e index.Entry) []string {
		return []string{box(memory.ProgressOf(e.Record).Status != contextfile.Active, e.Text)}
	})
	var noted index.Entry
	for _, e := range entries {
		if e.Kind == gitstore.Snapshot && snapshot.SharedContents(e).Noted {
			noted = e
		}
	}
	section("Latest note", gitstore.Snapshot, func(e index.Entry) (lines []string) {
		if e.ID != noted.ID {
			return nil
		}
		for _, todo := range snapshot.SharedContents(e).Pending {
			lines = append(lines, box(false, todo))
		}
		return append([]string{plain.Markdown(e.Text)}, lines...)
	})
	section("Goals", gitstore.Goal, statement)
	section("Rules", gitstore.Rule, statement)
}
