package snapshot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
)

const maxCommits = 100

// A Difference is what happened between two moments, in the records and in the code.
type Difference struct {
	From, To memory.Moment
	Records  []memory.Change
	Commits  []gitstore.Commit // newest first, and no more than 100

	more bool // it has only the newest records
}

// Compare returns the difference between two moments, each named by a
// snapshot's id, a commit or a time. From defaults to the last snapshot, or the
// beginning if there is none, and to defaults to now.
func Compare(ctx context.Context, m *memory.Memory, from, to string) (Difference, error) {
	start, end := memory.Moment{Label: "the beginning"}, m.Now("now")
	var err error
	if from != "" {
		start, err = resolve(ctx, m, from)
	} else if last, found, lastErr := lastSnapshot(ctx, m, ""); found {
		start = momentHere(m, last)
	} else {
		err = lastErr
	}
	if err != nil {
		return Difference{}, err
	}
	if to != "" {
		if end, err = resolve(ctx, m, to); err != nil {
			return Difference{}, err
		}
		if end.Time.Before(start.Time.Add(-time.Second)) {
			return Difference{}, fmt.Errorf("%s is later than %s; name the earlier one first", start.Label, end.Label)
		}
		if m, err = m.AsOf(ctx, end); err != nil {
			return Difference{}, err
		}
	}
	return compare(ctx, m, start, end, 0)
}

// compare needs a memory as it was at the end. With a limit it takes only the newest records.
func compare(ctx context.Context, m *memory.Memory, from, to memory.Moment, limit int) (Difference, error) {
	commits := background.Start(func() ([]gitstore.Commit, error) { return m.Repo.Commits(ctx, from.Head, to.Head, maxCommits) })
	d := Difference{From: from, To: to}
	var recordsErr, commitsErr error
	d.Records, d.more, recordsErr = m.Changes(ctx, from, limit)
	d.Commits, commitsErr = commits()
	return d, errors.Join(recordsErr, commitsErr)
}

// Switched reports whether the work tree moved to another branch.
func (d Difference) Switched() bool {
	return d.From.Branch != d.To.Branch && d.From.Branch != "" && d.To.Branch != ""
}

// Files returns the files that the commits changed.
func (d Difference) Files() []string {
	files := []string{}
	for _, commit := range d.Commits {
		files = append(files, commit.Files...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func momentOf(snapshot index.Entry) memory.Moment {
	return memory.Moment{Label: snapshot.Short, Time: snapshot.Time, Position: snapshot.Position, Tip: detailOf(snapshot.Record).Tip}
}

// momentHere is momentOf for a snapshot that nobody named. If it is of another work tree, this one's code was never there.
func momentHere(m *memory.Memory, snapshot index.Entry) memory.Moment {
	moment := momentOf(snapshot)
	if state, known := session.ParseAgent(snapshot.Session).State(m.Repo); known && !m.Repo.IsRoot(state.Tree) {
		moment.Position = m.At
	}
	return moment
}

// lastSnapshot returns an agent's newest snapshot, or with "" the user's.
func lastSnapshot(ctx context.Context, m *memory.Memory, agent string) (index.Entry, bool, error) {
	return newestSnapshot(ctx, m, index.Query{Session: agent}, func(e index.Entry) bool { return m.Mine(e.Record) })
}

// newestSnapshot returns the newest that is wanted, among the latest few that q selects.
// That is nearly always the first, and a long session's are large, so it reads one before the rest.
func newestSnapshot(ctx context.Context, m *memory.Memory, q index.Query, wanted func(index.Entry) bool) (index.Entry, bool, error) {
	q.Kinds = []gitstore.Kind{gitstore.Snapshot}
	for _, q.Limit = range []int{1, 20} {
		found, err := m.Index.Find(ctx, q)
		if at := slices.IndexFunc(found, wanted); at >= 0 {
			return found[at], true, nil
		}
		if len(found) == 0 || err != nil {
			return index.Entry{}, false, err
		}
	}
	return index.Entry{}, false, nil
}

// resolve reads a name as a time, a commit or the id of a record, in that order.
func resolve(ctx context.Context, m *memory.Memory, name string) (memory.Moment, error) {
	when, isTime := plain.ParseTime(name, time.Now())
	// A short hash such as 123456d also reads as a number of days.
	if !isTime || len(name) >= 6 {
		commit, found, err := m.Repo.Commit(ctx, name)
		if err != nil {
			return memory.Moment{}, err
		}
		if found {
			return m.MomentOf(ctx, commit)
		}
	}
	if isTime {
		return m.MomentAt(ctx, when)
	}
	e, err := m.Resolve(ctx, name)
	switch {
	case errors.Is(err, memory.ErrUnknownID):
		return memory.Moment{}, fmt.Errorf("%q is not a commit, a snapshot's id or a time such as 2h, yesterday or 2026-03-14", name)
	case err != nil:
		return memory.Moment{}, err
	case e.Kind != gitstore.Snapshot || e.Text == "":
		return memory.Moment{}, fmt.Errorf("%s is a %s, not a snapshot; `git know log --kind snapshot` lists those", e.Short, e.Kind)
	}
	return momentOf(e), nil
}
