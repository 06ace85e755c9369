package session

import (
	"cmp"
	"slices"
	"time"
)

// Limits on what an activity holds. The oldest go first.
const (
	maxFiles    = 500
	maxTodos    = 100
	maxCommands = 200
	maxFailures = 10
)

// An Activity is what one agent has done and been told.
type Activity struct {
	Assignment string    `json:"assignment,omitempty"` // a subagent's
	Files      []File    `json:"files,omitempty"`
	Todos      []Todo    `json:"todos,omitempty"`
	Failing    []Failure `json:"failing,omitempty"`
	Pull       Pull      `json:"pull,omitzero"`
	Judgement  Judgement `json:"judgement,omitzero"`
	Commands   []Command `json:"commands,omitempty"` // since the snapshot before
	Said       []Said    `json:"-"`                  // oldest first; each is a record of its own
	// Sifted is the time up to which Said has only the lasting messages. The records have the others too.
	Sifted time.Time `json:"-"`
}

// A File is one that the agent has touched.
type File struct {
	Path  string    `json:"path"`
	How   string    `json:"how"`
	Time  time.Time `json:"time"`            // of the agent's last change
	Stamp string    `json:"stamp,omitempty"` // its size and time when last looked at
	Hash  string    `json:"hash,omitempty"`
	// Outside is when a change was noticed that was not the agent's.
	Outside time.Time `json:"outside,omitzero"`
}

// Fold returns the activity after these events. Folding an event twice changes nothing.
func (a Activity) Fold(events []Event) Activity {
	a.Files, a.Todos, a.Failing, a.Commands = slices.Clone(a.Files), slices.Clone(a.Todos), slices.Clone(a.Failing), nil
	// Calls read from the transcript are from before the first hook, whenever they were spooled.
	for _, past := range []bool{true, false} {
		for _, e := range events {
			if e.Past == past {
				a.apply(e)
			}
		}
	}
	a.Files, a.Todos = newest(a.Files, maxFiles), newest(a.Todos, maxTodos)
	a.Failing, a.Commands = newest(a.Failing, maxFailures), newest(a.Commands, maxCommands)
	a.Said = mergeSaid(a.Said, a.Sifted, events)
	for i, said := range a.Said {
		a.Said[i].Verdict = a.Judgement.Of(said)
	}
	return a
}

func newest[T any](items []T, limit int) []T { return items[max(0, len(items)-limit):] }

func (a *Activity) apply(e Event) {
	switch {
	case e.Assignment != "":
		a.Assignment = cmp.Or(a.Assignment, e.Assignment)
	case e.Edit != nil:
		file := File{Path: e.Edit.Path, How: e.Edit.How, Time: e.Time}
		if old, known := a.file(file.Path); known {
			if old.Time.After(e.Time) {
				return
			}
			if old.How == Written { // that it made the file says more than that it changed it again
				file.How = Written
			}
		}
		a.Files = append(slices.DeleteFunc(a.Files, func(f File) bool { return f.Path == file.Path }), file)
	case e.Seen != nil && e.Seen.How == vanished:
		a.Files = slices.DeleteFunc(a.Files, func(f File) bool { return f.Path == e.Seen.Path })
	case e.Seen != nil:
		if i := slices.IndexFunc(a.Files, func(f File) bool { return f.Path == e.Seen.Path }); i >= 0 {
			a.Files[i] = *e.Seen
		} else {
			a.Files = append(a.Files, *e.Seen)
		}
	case e.Ran != nil:
		a.ran(*e.Ran, e.Time)
	case e.Judged != nil && e.Judged.Time.After(a.Judgement.Time):
		a.Judgement = *e.Judged
	case e.Todos != nil:
		a.Todos = slices.Clone(*e.Todos)
	case e.Todo != nil:
		a.todo(*e.Todo)
	}
}

func (a *Activity) file(path string) (File, bool) {
	if i := slices.IndexFunc(a.Files, func(f File) bool { return f.Path == path }); i >= 0 {
		return a.Files[i], true
	}
	return File{}, false
}

func (a *Activity) ran(command Command, when time.Time) {
	a.Commands = append(a.Commands, Command{Line: command.Line, Time: when, Failed: command.Failed, Output: command.Output})
	if command.Opened != nil {
		a.Pull = *command.Opened
	}
	rerun := command.Passed
	if command.Broke != nil {
		rerun = command.Broke.Checks
	}
	// A failure ends when its last check runs again: in `build && test`, tests that pass have built.
	a.Failing = slices.DeleteFunc(a.Failing, func(f Failure) bool {
		return len(f.Checks) == 0 || slices.ContainsFunc(rerun, func(c Check) bool { return c.covers(f.Checks[len(f.Checks)-1]) })
	})
	if command.Broke != nil {
		a.Failing = append(a.Failing, Failure{command.Broke.Checks, command.Broke.Detail, when})
	}
}

func (a *Activity) todo(change Todo) {
	switch i := slices.IndexFunc(a.Todos, func(t Todo) bool { return t.ID == change.ID }); {
	case i >= 0 && change.Status == "deleted":
		a.Todos = slices.Delete(a.Todos, i, i+1)
	case i >= 0:
		a.Todos[i] = Todo{ID: change.ID, Text: cmp.Or(change.Text, a.Todos[i].Text), Status: cmp.Or(change.Status, a.Todos[i].Status)}
	case change.Text != "":
		a.Todos = append(a.Todos, change)
	}
}

// mergeSaid joins the two accounts of the user's words. Hooks give prompts at
// once; the transcript gives them again, late or never, with the question that
// they answer, and among the words that no hook reports.
func mergeSaid(stored []Said, sifted time.Time, events []Event) []Said {
	var fresh []Said
	// A hook's repeat of earlier words is a new message; the transcript's is the same one, late.
	isStored := func(said Said, fromHook bool) bool {
		isSifted := !said.Time.IsZero() && !said.Time.After(sifted)
		return isSifted || slices.ContainsFunc(stored, func(old Said) bool {
			return old.Text == said.Text && old.How == said.How && (said.How != Answer || old.About == said.About) &&
				(!fromHook || !old.Time.Before(said.Time))
		})
	}
	withTime := func(e Event) Said {
		said := *e.Said
		said.Time = e.Time.Truncate(time.Microsecond)
		return said
	}
	for _, e := range events {
		if e.Said != nil && !e.Past && !isStored(withTime(e), true) {
			fresh = append(fresh, withTime(e))
		}
	}
	next := 0 // everything before it has been placed in the transcript's order
	for _, e := range events {
		if e.Said == nil || !e.Past {
			continue
		}
		said := withTime(e)
		if i := slices.IndexFunc(fresh[next:], func(heard Said) bool { return heard.Text == said.Text && heard.How == said.How }); i >= 0 {
			said.Time = fresh[next+i].Time
			said.Branch = cmp.Or(fresh[next+i].Branch, said.Branch)
			fresh[next+i], next = said, next+i+1
			continue
		}
		if said.Machine || isStored(said, false) || slices.ContainsFunc(fresh[:next], func(placed Said) bool {
			return placed.Text == said.Text && placed.About == said.About
		}) {
			continue
		}
		for next < len(fresh) && fresh[next].Time.Before(said.Time) {
			next++
		}
		fresh, next = slices.Insert(fresh, next, said), next+1
	}
	// Records are ordered by time, so the times must agree with the order found here.
	all := slices.Concat(stored, slices.DeleteFunc(fresh, func(said Said) bool { return said.Machine }))
	for i := len(stored); i < len(all); i++ {
		if i == 0 && all[i].Time.IsZero() {
			all[i].Time = time.Unix(0, 0)
		} else if i > 0 && !all[i].Time.After(all[i-1].Time) {
			all[i].Time = all[i-1].Time.Add(time.Microsecond)
		}
	}
	return all
}
