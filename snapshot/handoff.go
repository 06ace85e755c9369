package snapshot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/handoff"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/redact"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/trace"
)

// A draft must be short enough for a person to read every line.
const (
	maxRequests     = 5
	maxInstructions = 12
	maxRequest      = 2 * maxItem // characters
)

func handoversOf(branch string) index.Query {
	return index.Query{Kinds: []gitstore.Kind{gitstore.Snapshot}, Keys: []string{handoff.Key}, Branch: branch}
}

// unfinished is the work of a branch that is still to be handed over.
type unfinished struct {
	*branchWork             // since the user's last handover, from which they may have deleted things
	previous    index.Entry // the handover that a new one takes over from; zero if there is none
}

func readUnfinished(ctx context.Context, m *memory.Memory, branch string) (u unfinished, err error) {
	q := handoversOf(branch)
	q.Ended = true
	handovers, err := m.Index.Find(ctx, q)
	if err != nil {
		return u, fmt.Errorf("reading the handovers of %s: %w", branch, err)
	}
	var since time.Time
	if i := slices.IndexFunc(handovers, func(e index.Entry) bool { return m.Mine(e.Record) }); i >= 0 && !handovers[i].Forgotten {
		since = handovers[i].Time
	}
	if u.branchWork, err = readBranchWork(ctx, m, branch, since); err != nil {
		return u, err
	}
	i := slices.IndexFunc(handovers, index.Entry.Live)
	if i < 0 || (branch == u.defaultBranch && time.Since(handovers[i].Time) > defaultBranchSpan) {
		return u, nil
	}
	outlived, err := trace.Outlived(ctx, m, handovers[i])
	if !outlived {
		u.previous = handovers[i]
	}
	return u, err
}

// todos returns the open ones of the previous handover, and then those of the sessions.
func (u unfinished) todos(ctx context.Context) []string {
	previous, _ := handoff.Of(u.previous.Record)
	return addNew(u.stillOpen(previous.Todos, u.previous.Time), u.openTodos(ctx)...)
}

// accountsFor reports whether an agent's to-dos are among these, or were there to be chosen for the last handover.
func (u unfinished) accountsFor(j *session.Journal) bool {
	isIt := func(s branchSession) bool { return s.ID == j.Agent.Session && s.leftTodosOn(u.branch) }
	return slices.ContainsFunc(u.sessions, isIt) || j.State.Started.Before(u.since)
}

// DraftHandover drafts the handover of the branch that is checked out, from its sessions and its last handover.
func DraftHandover(ctx context.Context, m *memory.Memory, note string) (handoff.Handover, error) {
	if m.At.Branch == "" {
		return handoff.Handover{}, errors.New("a handover belongs to a branch, and HEAD is detached; switch to the branch first")
	}
	if note != "" {
		if err := memory.CheckText("note", note); err != nil {
			return handoff.Handover{}, err
		}
	}
	u, err := readUnfinished(ctx, m, m.At.Branch)
	if err != nil {
		return handoff.Handover{}, err
	}
	portable := u.portable(ctx)
	draft, _ := handoff.Of(u.previous.Record)
	// The last note is worth keeping only for its writer, while it is still true.
	if note != "" || !m.Mine(u.previous.Record) || len(u.sessions) > 0 {
		draft.Note = note
	}
	if draft.Tasks, err = u.tasks(ctx, draft.Tasks); err != nil {
		return handoff.Handover{}, fmt.Errorf("reading the task: %w", err)
	}
	if err := u.dropForgotten(ctx, &draft, portable); err != nil {
		return handoff.Handover{}, fmt.Errorf("looking for forgotten messages: %w", err)
	}
	requests, instructions := u.quotes(draft.Instructions, portable)
	draft.Requests = firstAndLatest(addNew(draft.Requests, requests...), maxRequests)
	draft.Instructions = addNew(draft.Instructions, instructions...)
	draft.Todos = u.todos(ctx)

	failing := u.failing(ctx)
	failsAgain := func(old string) bool {
		return slices.ContainsFunc(failing, func(line string) bool { return commandIn(line) == commandIn(old) })
	}
	draft.Failing = append(slices.DeleteFunc(u.stillFailing(ctx, draft.Failing, u.previous.Time), failsAgain), failing...)
	return handoff.Parse(redact.Text(portable(draft.String()))), nil
}

func firstAndLatest(lines []string, limit int) []string {
	if len(lines) <= limit {
		return lines
	}
	return append(lines[:1], lines[len(lines)-limit+1:]...)
}

// tasks returns the branch's task if it is news since the user's last handover, and otherwise the previous ones.
func (u unfinished) tasks(ctx context.Context, previous []string) ([]string, error) {
	project, err := u.memory.Project(ctx)
	if err != nil {
		return nil, err
	}
	task := project.Task
	if task == nil { // a session may have brought it from another branch
		snapshots, err := u.memory.Index.Find(ctx, recentSnapshots(u.branch))
		if err != nil {
			return nil, err
		}
		found, err := WithTask(ctx, u.memory, snapshots)
		if len(found) == 0 || found[0].Kind != gitstore.Task || found[0].Standing == index.Over || !u.memory.Mine(found[0].Record) {
			return previous, err
		}
		task = &memory.Task{Item: memory.Item{Text: found[0].Text}, Progress: memory.ProgressOf(found[0].Record), Entry: found[0]}
	}
	switch {
	case task.Entry.Time.Before(u.since):
		return previous, nil
	case task.Status != contextfile.Active:
		return nil, nil
	case task.ID != "":
		return []string{"[" + task.ID + "] " + task.Text}, nil
	}
	return []string{task.Text}, nil
}

// dropForgotten takes out of the previous handover its quotes of messages that have been forgotten since.
func (u unfinished) dropForgotten(ctx context.Context, previous *handoff.Handover, portable func(string) string) error {
	if u.previous.ID == "" {
		return nil
	}
	forgotten, err := u.memory.Index.Find(ctx, index.Query{Kinds: []gitstore.Kind{gitstore.Message}, Replaced: true, Ended: true})
	for _, e := range forgotten {
		quotesIt := func(line string) bool {
			words := portable(e.Text)
			return strings.HasSuffix(line, quoted(words, maxItem)) || line == quoted(words, maxRequest)
		}
		previous.Requests = slices.DeleteFunc(previous.Requests, quotesIt)
		previous.Instructions = slices.DeleteFunc(previous.Instructions, quotesIt)
	}
	return err
}

// HandOver stores an approved handover, in place of the branch's earlier ones. It holds nothing that the user has not seen.
func HandOver(ctx context.Context, m *memory.Memory, approved handoff.Handover) (index.Entry, error) {
	const maxHandover = 8 * memory.MaxText
	if m.Actor.Origin != gitstore.Person {
		return index.Entry{}, errors.New("only a person can approve a handover; ask the user to run `git know handoff` in a terminal of their own")
	}
	if n := plain.Len(approved.String()); n > maxHandover {
		return index.Entry{}, fmt.Errorf("the handover has %d characters, and the limit is %d; keep the gist", n, maxHandover)
	}
	// The detail is made portable here, since the store does that only for the text.
	approved = handoff.Parse(m.Repo.Portable(approved.String()))
	r := gitstore.Record{Kind: gitstore.Snapshot, Key: handoff.Key, Text: approved.Text()}
	err := m.Write(ctx, func(d *memory.Draft) error {
		earlier, err := m.Index.Find(ctx, handoversOf(m.At.Branch))
		if err != nil {
			return err
		}
		// A record that is only replaced would still be pushed, with the lines that the user has now deleted.
		own := slices.DeleteFunc(slices.Clone(earlier), func(e index.Entry) bool { return !m.Mine(e.Record) })
		if err := d.Forget(own...); err != nil {
			return err
		}
		r.Detail, err = json.Marshal(detail{Trigger: manual, Tip: m.Index.Tips().Shared, Noted: true, Pending: approved.Todos})
		if err != nil {
			return err
		}
		others := slices.DeleteFunc(earlier, func(e index.Entry) bool { return m.Mine(e.Record) })
		r, err = d.Add(r, false, others...)
		return err
	})
	if err != nil {
		return index.Entry{}, fmt.Errorf("storing the handover: %w", err)
	}
	return m.Entry(ctx, r, false), nil
}
