package snapshot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
)

// A Trigger is what a snapshot was taken for.
type Trigger string

// The triggers.
const (
	Compaction Trigger = "compaction"
	SessionEnd Trigger = "session end"
	longWork   Trigger = "long work"
	manual     Trigger = "manual"
)

const maxListed = 100

// detail is the detail of a snapshot record, whose Files are those that the
// agent touched. It is shared, so it holds nothing that the user or a command
// said, except what `snapshot -m` asks for.
type detail struct {
	Trigger     Trigger       `json:"trigger"`
	Tip         string        `json:"tip,omitempty"` // of the shared store, just before
	Task        gitstore.ID   `json:"task,omitempty"`
	Findings    []gitstore.ID `json:"findings,omitempty"` // those of the session
	Uncommitted []string      `json:"uncommitted,omitempty"`
	Edges       []depmap.Edge `json:"edges,omitempty"`       // around its scope
	AllEdges    bool          `json:"all_edges,omitempty"`   // none was left out
	MapVersion  int           `json:"map_version,omitempty"` // that found the edges
	Noted       bool          `json:"noted,omitempty"`       // the record's text is a note
	Pending     []string      `json:"pending,omitempty"`
	Done        []string      `json:"done,omitempty"`
}

func detailOf(r gitstore.Record) (d detail) {
	_ = json.Unmarshal(r.Detail, &d) // what cannot be read is left empty
	return d
}

// Take snapshots the agent, unless nothing has changed since its last
// snapshot or its start.
func (s Present) Take(ctx context.Context, trigger Trigger) error {
	_, err := s.take(ctx, trigger, noted{})
	if err == nil {
		s.Journal.State.Owed = false
	}
	return err
}

// noted is what `snapshot -m` shares beyond paths and ids.
type noted struct {
	note string
	work *unfinished // of the branch; nil if there is no note, or no branch
}

// TakeNow snapshots the work tree, and the agent that is asking or else the last one here.
func TakeNow(ctx context.Context, m *memory.Memory, note string) (_ index.Entry, err error) {
	n, err := readNoted(ctx, m, note) // before the journal is locked, since it catches up with every session
	if err != nil {
		return index.Entry{}, err
	}
	s := inShell(ctx, m)
	if agent, found := currentAgent(m); found {
		if s.Journal, err = session.Open(ctx, m.Repo, agent); err != nil {
			return index.Entry{}, err
		}
		defer func() { err = errors.Join(err, s.Journal.Close()) }()
		if m.Actor.Session != "" {
			// No hook has reported the command that is running now, and it may have changed files first.
			if err := s.Journal.Report(session.Event{Time: time.Now(), Ran: &session.Command{Line: "git know snapshot"}}); err != nil {
				return index.Entry{}, err
			}
		}
	}
	r, err := s.take(ctx, manual, n)
	return m.Entry(ctx, r, false), err
}

func readNoted(ctx context.Context, m *memory.Memory, note string) (noted, error) {
	if note == "" {
		return noted{}, nil
	}
	if err := memory.CheckText("note", note); err != nil {
		return noted{}, err
	}
	n := noted{note: strings.TrimSpace(note)}
	if m.At.Branch == "" {
		return n, nil
	}
	_ = history.CatchUp(ctx, m) // one damaged transcript must not cost the note
	work, err := readUnfinished(ctx, m, m.At.Branch)
	n.work = &work
	return n, err
}

// todos returns the branch's open to-dos, and what the snapshot's own agent has done.
func (n noted) todos(ctx context.Context, s Present, own []session.Todo) (pending, done []string) {
	if n.work != nil {
		pending = n.work.todos(ctx)
	}
	// The agent's session may not have been heard on the branch yet, if that has just been made.
	ownAreRead := n.work != nil && s.Journal != nil && n.work.accountsFor(s.Journal)
	for _, todo := range own {
		switch words := s.Memory.Repo.Portable(todo.Text); {
		case todo.Done():
			done = append(done, words)
		case !ownAreRead:
			pending = addNew(pending, words)
		}
	}
	return pending[:min(len(pending), maxListed)], done
}

func (s Present) take(ctx context.Context, trigger Trigger, n noted) (shared gitstore.Record, err error) {
	m := s.Memory
	// What comes from the records is read while git status runs.
	recorded := background.Start(func() (detail, error) { return s.recordedDetail(ctx) })
	newest := background.Start(func() (gitstore.ID, error) { return newestStatement(ctx, m) })
	o, err := s.observe(ctx)
	d, recordedErr := recorded()
	newestID, newestErr := newest()
	around, _ := o.around() // the map can be rebuilt, so a snapshot is worth taking without it
	if err := errors.Join(err, recordedErr, newestErr); err != nil {
		return shared, err
	}
	digest := s.digest(o.status, newestID)
	if trigger != manual && !s.Journal.Spooled() && digest == s.Journal.State.Saved {
		return shared, nil
	}
	d.Trigger = trigger
	around.Whole = around.Whole && len(o.activity.Files) <= maxWorkFiles
	d.Edges, d.AllEdges = storable(around)
	d.MapVersion = around.Version
	if n.note != "" {
		d.Noted = true
		d.Pending, d.Done = n.todos(ctx, s, o.activity.Todos)
	}
	if shared, err = s.sharedHalf(ctx, d, n.note, o); err != nil {
		return shared, err
	}
	err = m.Write(ctx, func(d *memory.Draft) (err error) {
		if shared, err = d.Add(shared, false); err != nil || s.Journal == nil {
			return err
		}
		return history.AddActivity(d, s.Journal.Agent, history.ActivityDetail{Snapshot: shared.ID, Activity: o.activity})
	})
	if err != nil || s.Journal == nil {
		return shared, err
	}
	s.Journal.State.Saved = digest
	return shared, s.Journal.Trim()
}

func newestStatement(ctx context.Context, m *memory.Memory) (gitstore.ID, error) {
	newest, err := m.Index.Find(ctx, index.Query{Kinds: memory.StatementKinds(), Ended: true, Limit: 1})
	if len(newest) == 0 {
		return "", err
	}
	return newest[0].ID, nil
}

// digest sums up what can change without an event: the code, and the records.
func (s Present) digest(status gitstore.Status, newest gitstore.ID) string {
	if s.Journal == nil {
		return ""
	}
	sum := sha256.Sum256(fmt.Append(nil, newest, status.Position, s.Journal.LastLook().Dirty)) // fmt sorts a map
	return hex.EncodeToString(sum[:8])
}

// recordedDetail returns the ids that a snapshot holds.
func (s Present) recordedDetail(ctx context.Context) (detail, error) {
	m := s.Memory
	d := detail{Tip: m.Index.Tips().Shared}
	if s.Journal != nil {
		m = m.As(history.ActorOf(m.Repo, s.Journal.Agent))
		findings, err := m.Index.Find(ctx, index.Query{Session: s.Journal.Agent.String(), Kinds: memory.FindingKinds(), Limit: maxListed})
		if err != nil {
			return d, err
		}
		for _, e := range findings {
			if !e.Private {
				d.Findings = append(d.Findings, e.ID)
			}
		}
	}
	project, err := m.Project(ctx)
	if project.Task != nil {
		d.Task = project.Task.Entry.ID
	}
	return d, err
}

func (s Present) sharedHalf(ctx context.Context, d detail, note string, o observation) (r gitstore.Record, err error) {
	r.Kind = gitstore.Snapshot
	if s.Journal != nil {
		r.Session = s.Journal.Agent.String()
	}
	for _, file := range o.activity.Files {
		r.Files = append(r.Files, file.Path)
	}
	slices.Sort(r.Files)
	uncommitted := withoutStrays(o.status, r.Files)
	d.Uncommitted = uncommitted[:min(len(uncommitted), maxListed)]
	if d.Noted {
		if err := keepCommitted(ctx, s.Memory.Repo, s.Memory.At.Head, &r, &d); err != nil {
			return r, err
		}
	}
	r.Text = cmp.Or(note, fmt.Sprintf("%s; %s touched, %d uncommitted", d.Trigger, plain.Count(len(r.Files), "file"), len(o.status.Dirty)))
	r.Detail, err = json.Marshal(d)
	return r, err
}
