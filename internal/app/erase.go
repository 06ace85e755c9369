package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/faillog"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/safefile"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/settings"
	"github.com/git-know/git-know/internal/team"
)

// Erased is what [App.Erase] does, or is about to do.
type Erased struct {
	memory.Erasing
	PushedTo string   // the remote that has some of it, as far as the last fetch tells
	MaySync  bool     // some of it is private, and there is a private remote
	Remains  []string // the places in this clone from which it could not be removed
}

// Erase removes records, or a text, from this clone. Approve is shown what that will touch.
func (a *App) Erase(ctx context.Context, what memory.ToErase, approve func(Erased) bool) (done Erased, err error) {
	if a.Actor.Origin != gitstore.Person {
		return done, memory.ErrPersonOnly
	}
	a.warnOf(history.CatchUpAll(ctx, a.Memory)) // so that the list has the latest turns
	if what.IDs, err = a.Base().IDs(ctx, what.IDs); err != nil {
		return done, err
	}
	if done.Erasing, err = a.PlanErasing(ctx, what); err != nil {
		return done, err
	}
	config, err := a.Config()
	if err != nil {
		return done, err
	}
	touched := slices.Concat(done.Removed, done.Rewritten)
	hasPrivate := slices.ContainsFunc(touched, func(t memory.Touched) bool { return t.Private })
	done.MaySync = hasPrivate && settings.PrivateRemote.Text(config) != ""
	done.PushedTo = a.remoteWithAny(ctx, touched)
	if !approve(done) {
		return done, errors.New("not confirmed; nothing was erased")
	}
	if done.Erasing, err = a.Memory.Erase(ctx, what); err == nil {
		var warnings []string
		warnings, done.Remains, err = finishErasing(ctx, a.Memory)
		a.warnOfAll(warnings)
	}
	if err != nil {
		return done, fmt.Errorf("%w\nThe erasing is not finished; run the command again", err)
	}
	return done, nil
}

// remoteWithAny names the team's remote if it has one of the records, and otherwise returns "".
func (a *App) remoteWithAny(ctx context.Context, records []memory.Touched) string {
	for _, t := range records {
		if t.Private {
			continue
		}
		if remote, pushed := team.Pushed(ctx, a.Memory, t.Record); pushed {
			return remote
		}
	}
	return ""
}

// BringBack makes new, private records of what another clone has erased.
func (a *App) BringBack(ctx context.Context, ids []string) ([]index.Entry, error) {
	entries, err := a.Memory.BringBack(ctx, ids)
	if err == nil {
		a.refreshFiles(ctx)
	}
	return entries, err
}

// followErasures only warns, since a command can do without.
func (a *App) followErasures(ctx context.Context) {
	warnings, err := FinishErasing(ctx, a.Memory)
	a.warnOfAll(warnings)
	a.warnOf(a.UnlessReadOnly(err))
	if a.options.Warn != nil { // or nobody would hear it
		news, err := a.ErasureNews(ctx)
		a.warnOfAll(news)
		a.warnOf(a.UnlessReadOnly(err))
	}
}

func (a *App) warnOfAll(messages []string) {
	for _, message := range messages {
		a.warn(message)
	}
}

// FinishErasing does all that erasures still ask of this clone: those that have been merged
// or imported, and one that was killed. With nothing to do it starts no process.
func FinishErasing(ctx context.Context, m *memory.Memory) (warnings []string, err error) {
	warnings, remains, err := finishErasing(ctx, m)
	for _, place := range remains {
		warnings = append(warnings, "erased text remains in "+place)
	}
	return warnings, err
}

func finishErasing(ctx context.Context, m *memory.Memory) (warnings, remains []string, err error) {
	if err := m.RecoverErasures(ctx); err != nil {
		return nil, nil, fmt.Errorf("putting lost erasures back: %w", err)
	}
	if err := m.ExpireCopies(ctx, time.Now()); err != nil {
		return nil, nil, fmt.Errorf("deleting old copies of erased records: %w", err)
	}
	if owed, err := m.ErasingOwed(ctx); err != nil || !owed {
		return nil, nil, err
	}
	unlock, err := safefile.Lock(ctx, filepath.Join(m.Repo.StateDir(), "erasing.lock"))
	if err != nil {
		return nil, nil, err
	}
	defer unlock()
	if err := m.Index.CatchUp(ctx); err != nil {
		return nil, nil, err
	}
	if warnings, err = m.FollowErasures(ctx); err != nil {
		return warnings, nil, err
	}
	filesErr := m.FilesChore().Do(func() (err error) {
		remains, err = scrubFiles(ctx, m)
		return err
	})
	inObjects, err := m.Sweep(ctx)
	return warnings, append(remains, inObjects...), errors.Join(filesErr, err)
}

// scrubFiles takes erased text out of all that we have written beside the stores. It returns the user's files that have some.
func scrubFiles(ctx context.Context, m *memory.Memory) (remains []string, err error) {
	trees, err := m.Repo.Worktrees(ctx)
	if err != nil {
		return nil, err
	}
	// These files have no time of their own, so they count as older than any erasure.
	filter := erased.Load(m.Repo.StateDir()).In("", time.Time{})
	err = errors.Join(
		session.Scrub(ctx, m.Repo),
		faillog.ForgetInjected(m.Repo),
		session.DropHeldPrompt(m.Repo),
		scrubState(m.Repo.StateDir(), filter),
	)
	for _, tree := range trees {
		if tree.Linked() {
			err = errors.Join(err, scrubState(tree.TreeStateDir(), filter))
		}
		err = errors.Join(err, rewriteWorkingFiles(ctx, tree))
		for _, name := range workingFiles(trees) {
			content, _ := safefile.Read(tree.Abs(name)) // most are not there
			if _, _, found := filter.Exact().Index(string(content)); found {
				remains = append(remains, tree.Abs(name)+", where it is not ours to change")
			}
		}
	}
	return remains, err
}

// scrubState filters the logs and whatever else is in a directory of state, so that a new kind of file is not missed.
func scrubState(dir string, filter erased.Filter) error {
	// These have their own way of losing the text, or must agree with a file of the user's.
	apart := []string{"private.git", "cache", "sessions", "context.json", "context-history.json", "install.json", "lost.json"}
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(apart, entry.Name()):
			return fs.SkipDir
		case !entry.Type().IsRegular() || slices.Contains(apart, entry.Name()) || filepath.Ext(path) == ".lock":
			return nil
		}
		return filter.Rewrite(path)
	})
}

func rewriteWorkingFiles(ctx context.Context, tree *gitstore.Repo) error {
	m, err := memory.Open(ctx, tree, memory.Actor{Origin: gitstore.Person})
	if err != nil {
		return err
	}
	return errors.Join(m.SyncView(ctx), RefreshRules(ctx, m), m.Close())
}
