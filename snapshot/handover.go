package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/handoff"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/trace"
)

// handover writes the briefing for taking over a teammate's work, or a branch's.
func handover(ctx context.Context, m *memory.Memory, from string) (*writer, error) {
	_ = history.CatchUp(ctx, m) // one damaged transcript must not cost the briefing
	q, err := whoseWork(ctx, m, from)
	if err != nil {
		return nil, err
	}
	q.Anywhere, q.Native, q.Limit = true, true, 200
	find := func(kinds ...gitstore.Kind) []index.Entry {
		q.Kinds = kinds
		found, findErr := m.Index.Find(ctx, q)
		if findErr != nil {
			err = findErr
		}
		return found
	}
	// The hand-over is the last snapshot with a note, and the branch is that one's.
	recent := find(gitstore.Snapshot, gitstore.Task, gitstore.Step, gitstore.Decision, gitstore.Rejection, gitstore.Lesson)
	if len(recent) == 0 { // a session that was killed or imported has left no snapshot
		q.Native = false
		recent = find(gitstore.Turn)
		q.Native = true
	}
	if len(recent) == 0 || err != nil {
		return nil, cmp.Or(err, fmt.Errorf("there is no work of %q to take over; `git know pull` brings what has been pushed", from))
	}
	last := recent[max(0, slices.IndexFunc(recent, func(e index.Entry) bool { return e.Kind == gitstore.Snapshot && detailOf(e.Record).Noted }))]
	q.OfBranch = cmp.Or(q.OfBranch, last.Branch)

	w := newWriter(m, nil)
	sender := last
	sender.Origin = gitstore.Person // it is their work, whoever wrote it down
	w.page.title = "Handover from " + memory.Who(sender)
	w.page.layouts[filesList].start = "\nFILES TOUCHED:\n- "
	project, projectErr := m.Project(ctx)
	w.note(projectErr)
	w.page.add(projectLine, rankEssential+2, clip(project.Name)+remarks(project.NameBy))
	place := clip(q.OfBranch)
	if last.Head != "" {
		place += fmt.Sprintf(" at %.7s", last.Head)
	}
	w.page.add(stateLine, rankEssential, place+", "+plain.Ago(last.Time, w.now))
	if q.OfBranch != m.At.Branch && q.OfBranch != "" {
		w.page.add(stateLine, rankEssential, "that branch is not checked out here")
	}
	tasks, taskErr := WithTask(ctx, m, find(gitstore.Task, gitstore.Snapshot))
	if w.note(taskErr); len(tasks) > 0 && tasks[0].Kind == gitstore.Task {
		w.currentTask(&memory.Task{Item: memory.Item{Text: tasks[0].Text, By: m.Attribution(tasks[0])}, Progress: memory.ProgressOf(tasks[0].Record)})
	}
	w.handedSnapshots(last, find(gitstore.Snapshot))
	w.handedWork(ctx, last, q.OfBranch)
	for i, step := range slices.Backward(find(gitstore.Step)) {
		line := clip(step.Text)
		if step.Fetched != last.Fetched || step.Author.Email != last.Author.Email { // otherwise the title says whose it is
			line += remarks(m.Attribution(step))
		}
		if memory.ProgressOf(step.Record).Status == contextfile.Active {
			w.page.add(pendingLine, rankPending-i, line)
		} else {
			w.page.add(completedLine, rankCompleted-i, line)
		}
	}
	q.Author = "" // whoever else worked on the branch is part of it
	findings := find(memory.FindingKinds()...)
	changed, changedErr := trace.Changed(ctx, m, findings)
	w.note(changedErr)
	for i, e := range findings {
		if e.Standing != index.Reverted {
			e.Standing = index.InForce // on the branch that is being handed over
		}
		w.finding(e, rankAnchored-8*i, changed[e.ID])
	}
	return w, err
}

// WithTask puts a branch's newest task first among its records. If it has none,
// that is the task of its newest snapshot, which a session may have brought from another branch.
func WithTask(ctx context.Context, m *memory.Memory, records []index.Entry) ([]index.Entry, error) {
	if i := slices.IndexFunc(records, func(e index.Entry) bool { return e.Kind == gitstore.Task }); i >= 0 {
		return slices.Concat(records[i:i+1], records[:i], records[i+1:]), nil
	}
	for _, e := range records {
		if id := detailOf(e.Record).Task; e.Kind == gitstore.Snapshot && id != "" {
			task, err := m.Index.Find(ctx, index.Query{IDs: []gitstore.ID{id}, Anywhere: true})
			return append(task, records...), err
		}
	}
	return records, nil
}

// handedSnapshots adds the note of the hand-over and what was done by then, and the files of the branch's snapshots.
func (w *writer) handedSnapshots(last index.Entry, snapshots []index.Entry) {
	var files []string
	if d := detailOf(last.Record); last.Kind == gitstore.Snapshot {
		if d.Noted && !handoff.Approved(last.Record) {
			w.page.add(stateLine, rankRule, fmt.Sprintf(`note on %s%s: "%s"`, last.Short, remarks(w.memory.Attribution(last)), plain.Line(last.Text)))
		}
		if len(d.Uncommitted) > 0 {
			w.page.add(stateLine, rankFile, "not committed then: "+plain.Clip(plain.List(d.Uncommitted, 8), maxItem))
		}
		for i, todo := range d.Done {
			w.page.add(completedLine, rankCompleted-10*i, clip(todo))
		}
		snapshots = append([]index.Entry{last}, snapshots[:min(len(snapshots), 10)]...)
	}
	for _, e := range snapshots {
		for _, file := range e.Files {
			if !slices.Contains(files, file) {
				w.page.add(filesList, rankFile-5*len(files), clip(file))
				files = append(files, file)
			}
		}
	}
}

// handedWork adds the branch's approved handover, and its open to-dos: those of the last note, and those of the user's own sessions.
func (w *writer) handedWork(ctx context.Context, last index.Entry, branch string) {
	todos := detailOf(last.Record).Pending
	if branch != "" {
		u, err := readUnfinished(ctx, w.memory, branch)
		if w.note(err); err == nil {
			todos = u.stillOpen(todos, last.Time)
			if w.memory.Mine(last.Record) {
				todos = addNew(todos, u.openTodos(ctx)...)
			}
			w.approvedHandover(ctx, u)
		}
	}
	for i, todo := range todos {
		w.page.add(pendingLine, rankHandover-40-10*i, clip(todo))
	}
}

// approvedHandover is for one who asks, and so is given however old it is.
func (w *writer) approvedHandover(ctx context.Context, u unfinished) {
	e, found, err := latestHandover(ctx, w.memory, u.branch)
	if w.note(err); !found {
		return
	}
	h, _ := handoff.Of(e.Record)
	h.Todos = nil // they are listed as pending
	h.Failing = u.stillFailing(ctx, h.Failing, e.Time)
	w.addHandover(e, h)
}

// whoseWork reads a name as a branch, or else as all or part of an author's address or name.
func whoseWork(ctx context.Context, m *memory.Memory, name string) (index.Query, error) {
	config, err := m.Config()
	if err != nil {
		return index.Query{}, err
	}
	for _, branch := range []string{name, strings.TrimPrefix(name, m.Repo.CodeRemote(ctx, config)+"/")} {
		if found, err := m.Index.Find(ctx, index.Query{OfBranch: branch, Anywhere: true, Limit: 1}); len(found) > 0 || err != nil {
			return index.Query{OfBranch: branch}, err
		}
	}
	addresses, err := m.Index.Authors(ctx)
	var matches []string
	for _, address := range addresses {
		if strings.EqualFold(address, name) {
			return index.Query{Author: address}, nil
		}
		newest, findErr := m.Index.Find(ctx, index.Query{Author: address, Ended: true, Limit: 1})
		if len(newest) == 0 {
			err = cmp.Or(err, findErr)
		} else if strings.Contains(strings.ToLower(newest[0].Author.Name+" <"+address+">"), strings.ToLower(name)) {
			matches = append(matches, address)
		}
	}
	switch {
	case err != nil:
		return index.Query{}, err
	case len(matches) == 0:
		return index.Query{}, fmt.Errorf("no record is of a branch or an author %q; `git know pull` brings what has been pushed", name)
	case len(matches) > 1:
		return index.Query{}, fmt.Errorf("%q could be %s; give the whole address", name, plain.List(matches, 5))
	}
	return index.Query{Author: matches[0]}, nil
}
