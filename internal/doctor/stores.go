package doctor

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/cachedb"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/safefile"
)

const lockPatience = 3 * time.Second

// withWriter runs work while no other git know writes.
func (e *exam) withWriter(ctx context.Context, work func(*gitstore.Writer) error) error {
	patience, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	writer, err := e.repo.Lock(patience)
	if err != nil {
		return err
	}
	defer writer.Unlock()
	return work(writer)
}

func (e *exam) checkLocks(ctx context.Context) error {
	// Under our own lock, a lock on our refs is not that of a write in progress.
	err := e.withWriter(ctx, func(*gitstore.Writer) error {
		for _, lock := range e.repo.StaleLocks() {
			e.repairable(func() error { return safefile.Remove(lock) }, "a killed process left %s", e.short(lock))
		}
		return nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		e.report(Warning, "another git know has been writing for over %s", lockPatience).Advice = "if that goes on, look for one that is stopped; its lock ends with it"
	} else if err != nil {
		return err
	}
	e.clean("none is stale")
	return nil
}

// checkStores reads every record from git, and compares the cache with that. If both are sound it opens the memory.
func (e *exam) checkStores(ctx context.Context) error {
	before, stored, err := index.Tips{}, map[gitstore.ID]bool{}, error(nil)
	if before.Shared, err = e.readStore(ctx, "shared", e.repo.Shared(), stored); err == nil {
		before.Private, err = e.readStore(ctx, "private", e.repo.Private(), stored)
	}
	if err != nil {
		return err
	}
	e.clean("all %d are valid", len(stored))

	e.check = "cache"
	sound := true
	for _, dir := range slices.Compact([]string{e.repo.StateDir(), e.repo.TreeStateDir()}) {
		for _, path := range cachedb.Files(filepath.Join(dir, "cache")) {
			discard := func() error { return cachedb.Discard(path) }
			if err := cachedb.Verify(ctx, path); errors.Is(err, safefile.ErrStuck) {
				sound = e.repairable(discard, "%v", err) && sound
			} else if err != nil {
				sound = e.repairable(discard, "%s is damaged: %v", e.short(path), err) && sound
			}
		}
	}
	if !sound { // opening it would start it afresh
		return nil
	}
	if err := e.open(ctx); err != nil {
		return err
	}
	cached, err := e.memory.Index.FindIDs(ctx, index.Query{Ended: true})
	agrees := len(cached) == len(stored) && !slices.ContainsFunc(cached, func(id gitstore.ID) bool { return !stored[id] })
	if err == nil && !agrees {
		err = e.memory.Index.CatchUp(ctx)
	}
	switch {
	case err != nil:
		return err
	case agrees:
		e.clean("it agrees with the records")
	case e.memory.Index.Tips() != before:
		e.clean("it is whole; records were added meanwhile, so it was not compared with them")
	default:
		path := e.memory.Index.Path()
		err, e.memory = e.memory.Close(), nil
		rebuild := func() error { return errors.Join(cachedb.Discard(path), e.open(ctx)) }
		e.repairable(rebuild, "it does not hold the same records as the stores (%d, against %d)", len(cached), len(stored))
	}
	return err
}

// checkErasing finishes an erasure as every command does, and so reports only what stands in its way.
func (e *exam) checkErasing(ctx context.Context) error {
	warnings, err := app.FinishErasing(ctx, e.memory)
	for _, warning := range warnings {
		e.report(Warning, "%s", warning)
	}
	return err
}

// checkLoss comes after the cache has been opened, which keeps aside what only the cache still had.
func (e *exam) checkLoss(ctx context.Context) error {
	lost, err := e.memory.Lost(ctx)
	if err != nil || len(lost) == 0 {
		return err
	}
	restore := func() error { return e.memory.Recover(ctx) }
	if !e.repairable(restore, "refs/know/main was deleted or rewound, and lost %s", plain.Count(len(lost), "record")) {
		e.findings[len(e.findings)-1].Advice += "; to accept the loss instead, delete " + e.short(e.repo.LostFile())
	}
	return nil
}

func (e *exam) open(ctx context.Context) (err error) {
	e.memory, err = memory.Open(ctx, e.repo, memory.Actor{Origin: gitstore.Person})
	return err
}

// readStore adds a store's ids to stored, and returns the commit that it read.
func (e *exam) readStore(ctx context.Context, name string, store *gitstore.Store, stored map[gitstore.ID]bool) (tip string, err error) {
	if tip, err = store.Tip(ctx); err != nil {
		return "", err
	}
	skipped, err := store.Read(ctx, "", tip, func(r gitstore.Record) error {
		stored[r.ID] = true
		return nil
	})
	invalid := slices.DeleteFunc(slices.Clone(skipped), gitstore.Skipped.Newer)
	if newer := len(skipped) - len(invalid); newer > 0 {
		e.report(Warning, "the %s store has %s of a newer git know", name, plain.Count(newer, "record")).Advice = "upgrade to read them"
	}
	if len(invalid) > 0 {
		e.report(Fault, "the %s store has %s (%s: %s)", name, plain.Count(len(invalid), "invalid file"), invalid[0].Path, invalid[0].Reason).Advice =
			"something else has written to refs/know/main; such files are skipped, and never pushed"
	}
	return tip, err
}

func (e *exam) checkNotes(ctx context.Context) error {
	wanted, wrong, err := e.compareNotes(ctx)
	if err == nil && len(wrong) > 0 {
		// It may have met a write half-way, so it looks again with the writers held off.
		err = e.withWriter(ctx, func(writer *gitstore.Writer) (err error) {
			if wanted, wrong, err = e.compareNotes(ctx); err != nil || len(wrong) == 0 {
				return err
			}
			batch := gitstore.Batch{Notes: map[string]string{}}
			batch.Committer, _ = e.config.Author() // the store has a name for itself
			var names []string
			for _, commit := range wrong {
				batch.Notes[commit], names = wanted[commit], append(names, commit[:7])
			}
			rewrite := func() error {
				_, _, err := writer.Append(ctx, e.repo.Shared(), batch)
				return err
			}
			e.repairable(rewrite, "the note differs from the records on %s (%s)", plain.Count(len(wrong), "commit"), plain.List(names, 3))
			return nil
		})
	}
	if err == nil {
		e.clean("they agree with the records, on %s", plain.Count(len(wanted), "commit"))
	}
	return err
}

// compareNotes derives every note, and lists the commits that have another.
func (e *exam) compareNotes(ctx context.Context) (wanted map[string]string, wrong []string, err error) {
	ix := e.memory.Index
	if err := ix.CatchUp(ctx); err != nil {
		return nil, nil, err
	}
	commits, err := ix.NotedCommits(ctx, nil)
	if err != nil {
		return nil, nil, err
	}
	if wanted, err = ix.Notes(ctx, commits, nil); err != nil {
		return nil, nil, err
	}
	wrong, err = e.repo.WrongNotes(ctx, wanted)
	return wanted, wrong, err
}
