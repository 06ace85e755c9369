// Package handoff is the written form of a handover: the draft that a person
// edits, and the snapshot that holds what they approved.
package handoff

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/plain"
)

// Key marks the snapshots that `git know handoff` writes.
const Key = "handover"

// A Handover is what the next person on a branch should know. All but its note are single lines.
type Handover struct {
	Note         string
	Tasks        []string
	Requests     []string
	Instructions []string
	Todos        []string
	Failing      []string
}

// The labels that start the lines of a handover.
const (
	Task        = "Task:"
	Request     = "Request:"
	Instruction = "Instruction:"
	Todo        = "To do:"
	Failing     = "Failing:"
)

// A part is the lines that have one label.
type part struct {
	label string
	lines *[]string
}

func (h *Handover) parts() []part {
	return []part{{Task, &h.Tasks}, {Request, &h.Requests}, {Instruction, &h.Instructions}, {Todo, &h.Todos}, {Failing, &h.Failing}}
}

// String returns the note, and then a labelled line for each of the rest. It is "" for an empty handover.
func (h Handover) String() string {
	var labelled strings.Builder
	for _, p := range h.parts() {
		for _, line := range *p.lines {
			labelled.WriteString(p.label + " " + plain.Line(line) + "\n")
		}
	}
	return strings.TrimSpace(h.Note + "\n\n" + labelled.String())
}

// Parse is the inverse of [Handover.String]. Every line with no label is part of the note, so nothing typed is lost.
func Parse(text string) Handover {
	var h Handover
	var note []string
	for line := range strings.Lines(plain.Text(text)) {
		if !h.addLabelled(plain.Line(line)) {
			note = append(note, strings.TrimRight(line, " \t\n"))
		}
	}
	isBlank := func(line string) bool { return line == "" }
	note = slices.CompactFunc(note, func(a, b string) bool { return isBlank(a) && isBlank(b) })
	h.Note = strings.TrimSpace(strings.Join(note, "\n"))
	return h
}

// addLabelled takes a line that starts with a label, and reports whether it does.
func (h *Handover) addLabelled(line string) bool {
	for _, p := range h.parts() {
		if len(line) < len(p.label) || !strings.EqualFold(line[:len(p.label)], p.label) {
			continue
		}
		if words := strings.TrimSpace(line[len(p.label):]); words != "" {
			*p.lines = append(*p.lines, words)
		}
		return true
	}
	return false
}

const guidance = `
# This is the handover of your branch. It quotes your private messages, and your
# team can read what you leave in it. Delete what they should not see.
#
# A line starts with Task:, Request:, Instruction:, To do: or Failing:, or else it
# is part of your note. Lines that start with # are dropped.
#
# Save and quit to approve it. To hand nothing over, delete every line.
`

// Draft returns the handover as a person is given it to edit.
func (h Handover) Draft() string {
	// A note such as "#12 is done" must not pass for a comment.
	indented := strings.ReplaceAll("\n"+h.String(), "\n#", "\n #")
	if h.Note != "" { // otherwise the first line is left free for one
		indented = strings.TrimPrefix(indented, "\n")
	}
	return indented + "\n" + guidance
}

// ParseDraft reads an edited draft.
func ParseDraft(draft string) Handover {
	lines := slices.DeleteFunc(strings.Split(draft, "\n"), func(line string) bool { return strings.HasPrefix(line, "#") })
	return Parse(strings.ReplaceAll(strings.Join(lines, "\n"), "\n #", "\n#"))
}

// Text returns the text of the handover's snapshot. That is what every release
// shows and searches. The to-dos go in the detail, as those of any snapshot do.
func (h Handover) Text() string {
	rest := h
	rest.Todos = nil
	if text := rest.String(); text != "" {
		return text
	}
	return h.String() // a record with no text would be one that forgets
}

// Approved reports whether a record is a handover that `git know handoff` wrote.
func Approved(r gitstore.Record) bool { return r.Kind == gitstore.Snapshot && r.Key == Key }

// Of returns what a record hands over, if it is an approved handover or another snapshot with a note.
func Of(r gitstore.Record) (h Handover, ok bool) {
	var detail struct {
		Noted   bool     `json:"noted"`
		Pending []string `json:"pending"`
	}
	if r.Kind != gitstore.Snapshot || json.Unmarshal(r.Detail, &detail) != nil || !detail.Noted {
		return Handover{}, false
	}
	h.Note = r.Text
	if Approved(r) {
		h = Parse(r.Text)
	}
	h.Todos = detail.Pending
	return h, true
}
