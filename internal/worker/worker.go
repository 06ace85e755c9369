// Package worker does what is too slow for a hook, in one detached process
// that ends by itself. It has no queue: it looks at what is left undone.
package worker

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/safefile"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/snapshot"
)

// Command is the hidden subcommand that calls [Run].
const Command = "worker"

const lifetime = 15 * time.Minute

// A Job is work of a package above this one. It returns warnings, which go to the log.
type Job func(context.Context, *memory.Memory) ([]string, error)

// Run works until nobody wants more. It returns at once if another worker is running.
func Run(ctx context.Context, repo *gitstore.Repo, finishErasing Job) (err error) {
	ctx, cancel := context.WithTimeout(ctx, lifetime)
	defer cancel()
	lock := flock.New(filepath.Join(repo.StateDir(), "worker.lock"))
	for repo.Enabled() && ctx.Err() == nil {
		if locked, lockErr := lock.TryLock(); !locked {
			return errors.Join(err, lockErr)
		}
		removeErr := safefile.Remove(wantedPath(repo))
		warmed := background.Do(func() error { return warmModel(ctx, repo) }) // it only waits, and the next prompt needs it
		err = errors.Join(err, removeErr, catchUp(ctx, repo, finishErasing), warmed(), lock.Unlock())
		// One job's failure must not cost a session that ended meanwhile its flush.
		if _, statErr := os.Stat(wantedPath(repo)); statErr != nil || removeErr != nil {
			break
		}
	}
	return err
}

func catchUp(ctx context.Context, repo *gitstore.Repo, finishErasing Job) error {
	m, err := memory.Open(ctx, repo, memory.Actor{Origin: gitstore.Agent}) // which rebuilds the cache
	if err != nil {
		return err
	}
	err = coverNewTrees(ctx, repo)
	for _, seen := range session.Agents(repo) {
		if state, _ := seen.State(repo); state.Owed { // its end had no time for a snapshot
			err = errors.Join(err, inTreeOf(ctx, m, seen.Agent, func(p snapshot.Present) error { return p.Take(ctx, snapshot.SessionEnd) }))
		}
	}
	err = errors.Join(err, history.CatchUpAll(ctx, m), shortenSessions(ctx, m))
	err = errors.Join(err, exchange(ctx, m), refreshMaps(ctx, repo))
	warnings, eraseErr := finishErasing(ctx, m)
	for _, warning := range warnings {
		err = errors.Join(err, errors.New(warning))
	}
	err = errors.Join(err, eraseErr)
	// This comes late, since a model may take minutes.
	err = errors.Join(err, knowledge.CatchUp(ctx, m, time.Now()))
	err = errors.Join(err, expire(ctx, m))               // after the flush, which needs what expires
	err = errors.Join(err, m.Index.CatchUpPassages(ctx)) // or the next search would wait for it
	err = errors.Join(err, m.Index.FillAnchorFilter(ctx))
	for _, store := range []*gitstore.Store{repo.Shared(), repo.Private()} {
		if store.Fragmented() {
			err = errors.Join(err, store.Consolidate(ctx))
		}
	}
	return errors.Join(err, m.Close())
}

// refreshMaps maps each work tree in which an agent has lately been at work.
func refreshMaps(ctx context.Context, repo *gitstore.Repo) (err error) {
	done := map[string]bool{}
	for _, seen := range session.HeardSince(repo, time.Now().Add(-lifetime)) {
		state, known := seen.State(repo)
		if !known || done[state.Tree] {
			continue
		}
		done[state.Tree] = true
		if tree, findErr := gitstore.Find(ctx, state.Tree); findErr == nil && safefile.SamePath(tree.StateDir(), repo.StateDir()) {
			_, statusErr := tree.Status(ctx) // which hashes the filtered files that a hook had no time for
			_, buildErr := depmap.Build(ctx, tree, depmap.Options{})
			err = errors.Join(err, statusErr, buildErr)
		}
	}
	return err
}

// shortenSessions keeps the hooks of a long session as quick as those of a short one.
func shortenSessions(ctx context.Context, m *memory.Memory) (err error) {
	for _, seen := range session.Recent(m.Repo) {
		isLong, askErr := history.IsLong(ctx, m, seen)
		if err = errors.Join(err, askErr); isLong {
			err = errors.Join(err, inTreeOf(ctx, m, seen.Agent, func(p snapshot.Present) error { return p.Shorten(ctx) }))
		}
	}
	return err
}

// inTreeOf does some work with an agent's journal locked, in the work tree that it was last in.
func inTreeOf(ctx context.Context, fallback *memory.Memory, agent session.Agent, work func(snapshot.Present) error) error {
	state, _ := agent.State(fallback.Repo)
	repo, err := gitstore.Find(ctx, state.Tree)
	if err != nil || repo.Root() != state.Tree { // the work tree has been removed
		repo = fallback.Repo
	}
	m, err := memory.Open(ctx, repo, history.ActorOf(repo, agent))
	if err != nil {
		return err
	}
	j, err := session.Open(ctx, repo, agent)
	if err == nil {
		err = work(snapshot.Present{Memory: m, Journal: j, Status: func() (gitstore.Status, error) { return repo.Status(ctx) }})
		err = errors.Join(err, j.Close())
	}
	return errors.Join(err, m.Close())
}
