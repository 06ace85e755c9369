package memory

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/safefile"
)

// ViewPath is where this work tree's .context.yaml is.
func (m *Memory) ViewPath() string { return m.Repo.Abs(contextfile.Name) }

// basePath holds what .context.yaml said when it last matched the records.
func (m *Memory) basePath() string { return filepath.Join(m.Repo.TreeStateDir(), "context.json") }

// historyPath holds what its earlier revisions said.
func (m *Memory) historyPath() string {
	return filepath.Join(m.Repo.TreeStateDir(), "context-history.json")
}

// SyncView takes in a hand edit of .context.yaml, as the user's, and brings the
// file up to date. If git tracks the file, it is only read, as an overlay.
func (m *Memory) SyncView(ctx context.Context) error { return m.SyncViewAs(ctx, gitstore.Person) }

// SyncViewAs is SyncView for a caller who knows who made the edit.
func (m *Memory) SyncViewAs(ctx context.Context, editor gitstore.Origin) error {
	if stashed, err := m.Repo.Stashed(ctx, contextfile.Name); stashed || err != nil {
		return err
	}
	return m.syncView(ctx, editor)
}

// OpenView is SyncView for a user who asks for the file, and so gets one even if a stash holds another.
func (m *Memory) OpenView(ctx context.Context) error { return m.syncView(ctx, gitstore.Person) }

func (m *Memory) syncView(ctx context.Context, editor gitstore.Origin) error {
	// The file belongs to the work tree, so it shows no one session's task.
	tree := m.As(Actor{Origin: editor})
	stored, err := tree.storedProject(ctx)
	if err != nil {
		return err
	}
	file, err := contextfile.Read(m.ViewPath())
	if err != nil {
		return err
	}
	base, _ := safefile.Load[contextfile.Content](m.basePath())
	if m.overlay = nil; file != nil && file.Equal(base) && base.Equal(stored.Content().Fitted()) {
		return nil
	}
	tracked, err := m.Repo.Tracked(ctx, contextfile.Name)
	if err != nil {
		return err
	}
	if !tracked {
		return tree.reconcile(ctx)
	}
	if file != nil {
		m.overlay = &file.Content
	}
	return nil
}

// reconcile stores what changed in the file since it was last written, and
// then writes what the records say.
func (m *Memory) reconcile(ctx context.Context) error {
	if err := os.MkdirAll(m.Repo.TreeStateDir(), 0o700); err != nil {
		return err
	}
	// Without this lock, one process would take another's rewrite for a hand edit.
	unlock, err := safefile.Lock(ctx, m.basePath()+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	file, err := contextfile.Read(m.ViewPath())
	if err != nil {
		return err
	}
	latest, _ := safefile.Load[contextfile.Content](m.basePath())
	history, _ := safefile.Load[contextfile.History](m.historyPath())
	if file != nil {
		if base := history.Base(file, latest); !file.Equal(base) && !file.Equal(latest) {
			if err := m.store(ctx, difference(base, file.Content)); err != nil {
				return fmt.Errorf("%s: %w", contextfile.Name, err)
			}
		}
		history = history.With(file.Revision, file.Content)
	}
	if err := m.Index.CatchUp(ctx); err != nil {
		return err
	}
	stored, err := m.storedProject(ctx)
	if err != nil {
		return err
	}
	want, revision := stored.Content().Fitted(), contextfile.NewRevision()
	if file == nil || !file.Equal(want) {
		history = history.With(revision, want)
	}
	// The history goes first: if we are killed after it, the file is only an older revision.
	if err := safefile.Save(m.historyPath(), history); err != nil {
		return err
	}
	if err := m.writeView(file, want, revision); err != nil {
		return err
	}
	return safefile.Save(m.basePath(), want)
}

func (m *Memory) writeView(file *contextfile.File, want contextfile.Content, revision string) error {
	if file != nil && file.Equal(want) {
		return nil
	}
	data, err := contextfile.Render(file, want, revision)
	if err != nil {
		return err
	}
	return safefile.Write(m.ViewPath(), data, safefile.Public)
}

func difference(base, edited contextfile.Content) Update {
	list := func(was, is []string) ListUpdate {
		return ListUpdate{Add: contextfile.Missing(was, is), Remove: contextfile.Missing(is, was)}
	}
	u := Update{byHand: true, Goals: list(base.Goals, edited.Goals), Stack: list(base.Stack, edited.Stack), Rules: list(base.Rules, edited.Rules)}
	if edited.Project != base.Project {
		u.Name = edited.Project
	}
	if edited.Task != base.Task {
		u.Task, u.RemoveTask = edited.Task, edited.Task.Description == ""
	}
	return u
}

// Update changes the project, and .context.yaml with it.
func (m *Memory) Update(ctx context.Context, u Update) error {
	if err := m.SyncView(ctx); err != nil {
		return err
	}
	tracked, err := m.Repo.Tracked(ctx, contextfile.Name)
	if err != nil {
		return err
	}
	if tracked {
		err = m.updateTracked(ctx, u)
	} else {
		err = m.store(ctx, u)
	}
	if err != nil {
		return err
	}
	return m.SyncView(ctx)
}

// updateTracked puts an update in the user's file and not in records, so that
// deleting a line there ends it. Steps, which the file cannot hold, and an
// agent's rules and tasks, which must stay marked as an agent's, are recorded.
func (m *Memory) updateTracked(ctx context.Context, u Update) error {
	if err := u.check(); err != nil {
		return err
	}
	file, err := contextfile.Read(m.ViewPath())
	if err != nil {
		return err
	}
	stored, err := m.storedProject(ctx)
	if err != nil {
		return err
	}
	var want contextfile.Content
	if file != nil {
		want = file.Content
	}
	// move applies a list's update to the file, and leaves in it the removals that concern records.
	move := func(list []string, u *ListUpdate, recorded []Item) []string {
		onlyInFile := contextfile.Missing(Texts(recorded), list)
		list = contextfile.Missing(u.Remove, list)
		for _, text := range u.Add {
			if text = m.asStored(text); !slices.Contains(list, text) {
				list = append(list, text)
			}
		}
		*u = ListUpdate{Remove: contextfile.Missing(onlyInFile, u.Remove)}
		return list
	}
	want.Project, u.Name = cmp.Or(u.Name, want.Project), ""
	want.Goals, want.Stack = move(want.Goals, &u.Goals, stored.Goals), move(want.Stack, &u.Stack, stored.Stack)
	byAgent := m.Actor.Origin == gitstore.Agent
	if !byAgent {
		want.Rules = move(want.Rules, &u.Rules, stored.Rules)
	} else if i := slices.IndexFunc(u.Rules.Remove, func(rule string) bool { return slices.Contains(want.Rules, rule) }); i >= 0 {
		return errPersonsRule(u.Rules.Remove[i])
	}
	ownsTask := m.Actor.Session != "" && (u.Task.Description != "" || stored.Task != nil && stored.Task.Owner == m.Actor.Session)
	switch description := m.asStored(u.Task.Description); {
	case ownsTask:
	case u.RemoveTask:
		want.Task = contextfile.Task{}
	case description != "" && description != want.Task.Description:
		want.Task = contextfile.Task{ID: u.Task.ID, Description: description, Status: cmp.Or(u.Task.Status, contextfile.Active)}
		u.Task = contextfile.Task{}
	case want.Task.Description != "":
		want.Task.ID, want.Task.Status = cmp.Or(u.Task.ID, want.Task.ID), cmp.Or(u.Task.Status, want.Task.Status)
		u.Task = contextfile.Task{}
	}
	if err := m.store(ctx, u); err != nil {
		return err
	}
	return m.writeView(file, want, "")
}

// CheckView returns the error that taking in a work tree's .context.yaml would give.
func CheckView(repo *gitstore.Repo) error {
	file, err := contextfile.Read(repo.Abs(contextfile.Name))
	if file == nil || err != nil {
		return err
	}
	if err := difference(contextfile.Content{}, file.Content).check(); err != nil {
		return fmt.Errorf("%s: %w", contextfile.Name, err)
	}
	return nil
}

// Begin adopts or writes .context.yaml, and gives the project a name if it has none.
func (m *Memory) Begin(ctx context.Context, name string) error {
	if err := m.OpenView(ctx); err != nil {
		return err
	}
	stored, err := m.storedProject(ctx)
	if err != nil || stored.Name != "" {
		return err
	}
	if m.overlay != nil {
		name = cmp.Or(m.overlay.Project, name)
	}
	if err := m.store(ctx, Update{Name: name, guessed: true}); err != nil {
		return err
	}
	return m.SyncView(ctx)
}

// RemoveView deletes .context.yaml if the records can bring back all of it. It
// reports whether it kept an untracked file for what the user wrote there.
func (m *Memory) RemoveView(ctx context.Context) (kept bool, err error) {
	if tracked, err := m.Repo.Tracked(ctx, contextfile.Name); tracked || err != nil {
		return false, err
	}
	if _, err := os.Lstat(m.ViewPath()); err == nil {
		kept = m.SyncView(ctx) != nil
		file, err := contextfile.Read(m.ViewPath())
		if kept = kept || err != nil || file != nil && !file.Generated(); !kept {
			if err := os.Remove(m.ViewPath()); err != nil {
				return false, err
			}
		}
	}
	if !kept { // a kept file keeps its base, so that a later init does not take it for news
		err = safefile.Remove(m.basePath())
	}
	return kept, err
}
