// Package app does what the commands and the dashboard ask for: it opens a repository's memory, brings it up to date,
// sets it up, and carries out the changes that take several steps. It returns values and warnings, and prints nothing.
package app

import (
	"context"
	"errors"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/faillog"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/team"
	"github.com/git-know/git-know/internal/worker"
)

// ErrNotSetUp means that a repository has not had `git know init`.
var ErrNotSetUp = errors.New("this repository is not set up; run `git know init`, or `git know install` for the hooks too")

// Options say how [Use] brings the memory up to date.
type Options struct {
	// NeedsContextFile fails if a hand edit of .context.yaml cannot be taken in.
	// Otherwise that is a warning, since a decision must not be lost to a typo elsewhere.
	NeedsContextFile bool
	// NoMerge leaves the fetched records to a caller who reports what a merge brings.
	NoMerge bool
	// Warn is given each problem that does not stop the work. With none, they are dropped.
	Warn func(message string)
}

// An App is a repository's memory, open for whoever runs this program.
type App struct {
	*memory.Memory
	Recall  *recall.Recall
	options Options
}

// Open returns the memory as it is: it merges nothing, and takes in no edit. The caller closes it.
func Open(ctx context.Context, repo *gitstore.Repo) (*App, error) {
	if !repo.Enabled() {
		return nil, ErrNotSetUp
	}
	m, err := memory.Open(ctx, repo, ActorIn(repo))
	if err != nil {
		return nil, err
	}
	return &App{Memory: m, Recall: recall.New(m)}, nil
}

// Use opens the memory, takes in what was fetched and what was edited by hand, calls use, and closes it.
func Use(ctx context.Context, repo *gitstore.Repo, options Options, use func(*App) error) (err error) {
	a, err := Open(ctx, repo)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	a.options = options

	if !options.NoMerge {
		a.catchUp(ctx)
	}
	a.followErasures(ctx)
	loss, err := a.LossNotice(ctx)
	a.warn(loss)
	a.warnOf(err)
	err = a.SyncView(ctx)
	if a.UnlessReadOnly(err) != nil && options.NeedsContextFile {
		return err
	}
	a.warnOf(err)

	before := a.Index.Tips()
	err = use(a)
	a.followErasures(ctx) // those that it has fetched or imported
	if a.Index.Tips() != before {
		joinPacks(repo)
	}
	return err
}

// joinPacks wakes the worker if writes have left many small packs. With no hooks, nothing else would.
func joinPacks(repo *gitstore.Repo) {
	if repo.Shared().Fragmented() || repo.Private().Fragmented() {
		faillog.Write(repo, worker.Command, worker.Wake(repo))
	}
}

// catchUp takes in what a fetch has brought, and follows the code. A command can do without either.
func (a *App) catchUp(ctx context.Context) {
	merged, mergeErr := team.CatchUp(ctx, a.Memory, gitstore.MaxIncoming)
	trackErr := team.Track(ctx, a.Memory)
	a.warnOf(errors.Join(mergeErr, trackErr))
	a.afterMerge(ctx, merged)
}

// afterMerge warns of what a merge skipped, and brings the working files up to date with what it added.
func (a *App) afterMerge(ctx context.Context, merged team.Merged) {
	a.warn(merged.Notice())
	a.warnOfAll(merged.Erasing)
	if len(merged.Records) > 0 {
		a.refreshFiles(ctx)
	}
}

// refreshFiles writes .context.yaml and the rule files again. It only warns, since the records are already written.
func (a *App) refreshFiles(ctx context.Context) {
	viewErr := a.SyncView(ctx)
	rulesErr := RefreshRules(ctx, a.Memory)
	a.warnOf(errors.Join(viewErr, rulesErr))
}

func (a *App) warn(message string) {
	if message != "" && a.options.Warn != nil {
		a.options.Warn(message)
	}
}

func (a *App) warnOf(err error) {
	if err := a.UnlessReadOnly(err); err != nil {
		a.warn(err.Error())
	}
}
