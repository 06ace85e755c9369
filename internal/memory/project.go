package memory

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/settings"
)

func projectKinds() []gitstore.Kind {
	return []gitstore.Kind{gitstore.Project, gitstore.Goal, gitstore.Stack, gitstore.Rule, gitstore.Task, gitstore.Step}
}

// StatementKinds are the kinds that someone records on purpose, as opposed to those that hooks capture.
func StatementKinds() []gitstore.Kind { return append(projectKinds(), FindingKinds()...) }

// A Project is the standing context, as one actor sees it.
type Project struct {
	Name    string
	NameBy  string // who gave it that, if it was fetched
	Task    *Task  // nil if there is none
	Goals   []Item
	Stack   []Item
	Rules   []Item
	Pending []Item
	Done    []Item

	live map[gitstore.Kind][]index.Entry // the records behind the above, oldest first
}

// An Item is one entry of a project's lists.
type Item struct {
	Text string
	By   string // see [Memory.Remarks]
	// Trusted is set on what the user wrote or confirmed, or with know.trustTeam a teammate.
	// Records get no code review, so any other rule stays out of the rule file.
	Trusted bool
	// Users is set on what the user wrote or confirmed themselves.
	Users bool
}

// Texts returns the texts of items.
func Texts(items []Item) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.Text
	}
	return texts
}

// A Task is what is being worked on.
type Task struct {
	Item
	Progress
	Entry index.Entry // zero for the task of a tracked .context.yaml
}

// Progress is the detail of a task or a step. Owner and Since say who set it
// and when, and pass unchanged to a record that only amends it.
type Progress struct {
	ID     string    `json:"id,omitempty"` // the user's own, such as a ticket number
	Status string    `json:"status"`
	Owner  string    `json:"owner,omitempty"` // an agent's session
	Since  time.Time `json:"since"`
}

// ProgressOf returns the detail of a task or a step.
func ProgressOf(r gitstore.Record) Progress {
	var p Progress
	_ = json.Unmarshal(r.Detail, &p) // what cannot be read keeps the defaults below
	if p.Status, _ = contextfile.ParseStatus(p.Status); p.Status == "" {
		p.Status = contextfile.Active
	}
	if p.Since.IsZero() || p.Since.After(r.Time) { // the index dates back a record whose clock was ahead
		p.Since = r.Time
	}
	return p
}

// Project folds the records, and a tracked .context.yaml over them.
func (m *Memory) Project(ctx context.Context) (Project, error) {
	p, err := m.storedProject(ctx)
	if err != nil || m.overlay == nil {
		return p, err
	}
	over := func(texts []string, stored []Item) (items []Item) {
		for _, text := range texts {
			items = append(items, Item{Text: m.asStored(text), Trusted: true, Users: true})
		}
		return distinct(append(items, stored...))
	}
	file := m.overlay
	if file.Project != "" {
		p.Name, p.NameBy = file.Project, ""
	}
	p.Goals, p.Stack, p.Rules = over(file.Goals, p.Goals), over(file.Stack, p.Stack), over(file.Rules, p.Rules)
	if ownTask := p.Task != nil && p.Task.Owner != "" && p.Task.Owner == m.Actor.Session; file.Task.Description != "" && !ownTask {
		p.Task = &Task{Item: Item{Text: m.asStored(file.Task.Description), Trusted: true}, Progress: Progress{ID: file.Task.ID, Status: file.Task.Status}}
	}
	return p, nil
}

func (m *Memory) storedProject(ctx context.Context) (Project, error) {
	entries, err := m.Index.Find(ctx, index.Query{Kinds: projectKinds(), Anywhere: true})
	if err != nil {
		return Project{}, err
	}
	config, err := m.Config()
	if err != nil {
		return Project{}, err
	}
	onDefault, err := m.onDefaultBranch(ctx)
	if err != nil {
		return Project{}, err
	}
	p := Project{live: map[gitstore.Kind][]index.Entry{}}
	for _, e := range slices.Backward(entries) {
		if e.Kind != gitstore.Task && e.Kind != gitstore.Step || e.Standing != index.Over && m.concerns(e.Record, onDefault) {
			p.live[e.Kind] = append(p.live[e.Kind], e)
		}
	}
	item := func(e index.Entry) Item {
		remarks := m.Remarks(index.Entry{Record: e.Record, Fetched: e.Fetched, Confirmed: e.Confirmed && e.Kind == gitstore.Rule, Private: e.Private}, nil)
		trustedAuthor := e.Origin == gitstore.Person && settings.TrustTeam.On(config)
		return Item{Text: e.Text, By: strings.Join(remarks, "; "), Trusted: m.isUsers(e) || trustedAuthor, Users: m.isUsers(e)}
	}
	list := func(kind gitstore.Kind) (items []Item) {
		for _, e := range p.live[kind] {
			items = append(items, item(e))
		}
		return distinct(items)
	}
	p.Goals, p.Stack, p.Rules = list(gitstore.Goal), list(gitstore.Stack), list(gitstore.Rule)
	for _, e := range p.live[gitstore.Project] {
		if p.Name == "" || !e.Inferred {
			p.Name, p.NameBy = e.Text, m.nameBy(e)
		}
	}
	for _, e := range p.live[gitstore.Task] {
		if task := (&Task{item(e), ProgressOf(e.Record), e}); p.Task == nil || m.prefers(task, p.Task) {
			p.Task = task
		}
	}
	for _, e := range p.live[gitstore.Step] {
		if ProgressOf(e.Record).Status == contextfile.Active {
			p.Pending = append(p.Pending, item(e))
		} else if p.Task == nil || e.Time.After(p.Task.Since) {
			p.Done = append(p.Done, item(e))
		}
	}
	return p, nil
}

// nameBy marks a project's name that came from elsewhere, unless it only says what this clone's directory does.
func (m *Memory) nameBy(e index.Entry) string {
	if m.Mine(e.Record) && !e.Fetched || e.Text == filepath.Base(m.Repo.Root()) {
		return ""
	}
	return m.Attribution(e)
}

// concerns reports whether a task or a step can be the actor's.
func (m *Memory) concerns(r gitstore.Record, onDefaultBranch bool) bool {
	actor, progress := m.Actor, ProgressOf(r)
	switch {
	case actor.Session != "" && progress.Owner == actor.Session:
		return true
	case actor.Session != "" && progress.Owner != "" && (progress.Since.After(actor.Started) || (r.Branch == m.At.Branch || r.Branch == actor.Branch) && actor.Overlaps(progress.Owner)):
		return false // it is the work of another agent that runs beside this one
	case !m.Mine(r):
		return r.Branch == m.At.Branch && !onDefaultBranch
	}
	// The task that a session started with follows it to a new branch.
	return r.Branch == m.At.Branch || actor.Session != "" && r.Branch == actor.Branch
}

// prefers puts the user's task before a teammate's, and then the later one.
func (m *Memory) prefers(task, other *Task) bool {
	if mine := m.Mine(task.Entry.Record); mine != m.Mine(other.Entry.Record) {
		return mine
	}
	return !task.Since.Before(other.Since)
}

// distinct keeps one item for each text, in the first one's place: a trusted one if there is any.
func distinct(items []Item) []Item {
	var kept []Item
	places := map[string]int{}
	for _, item := range items {
		if i, seen := places[item.Text]; !seen {
			places[item.Text], kept = len(kept), append(kept, item)
		} else if item.Trusted && !kept[i].Trusted || item.Users && !kept[i].Users {
			kept[i] = item
		}
	}
	return kept
}

// Content returns the part of a project that .context.yaml shows.
func (p Project) Content() contextfile.Content {
	content := contextfile.Content{Project: p.Name, Goals: Texts(p.Goals), Stack: Texts(p.Stack), Rules: Texts(p.Rules)}
	if p.Task != nil {
		content.Task = contextfile.Task{ID: p.Task.ID, Description: p.Task.Text, Status: p.Task.Status}
	}
	return content
}
