package app

import (
	"context"
	"errors"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/memory"
)

// Synced is what an exchange with the private remote did, or would do.
type Synced struct {
	memory.Restored
	Added, Removed int // the records that the remote gains and loses
}

// PullPrivate merges the records of the private remote into the private store.
func (a *App) PullPrivate(ctx context.Context) (done Synced, err error) {
	config, err := a.Config()
	if err != nil {
		return done, err
	}
	err = a.Repo.PullPrivate(ctx, config, func(vault *gitstore.Vault) (err error) {
		done.Restored, err = a.restore(ctx, vault, true)
		return err
	})
	return done, errors.Join(err, a.SweepVaults(ctx))
}

// PushPrivate pulls, and then makes the private remote hold what the private store does, but for what is about to expire.
func (a *App) PushPrivate(ctx context.Context, dryRun bool) (done Synced, err error) {
	config, err := a.Config()
	if err != nil {
		return done, err
	}
	merge := func(vault *gitstore.Vault) ([]gitstore.ID, error) {
		if err := a.storeWhatIsPending(ctx); err != nil {
			return nil, err
		}
		restored, err := a.restore(ctx, vault, true)
		if err != nil {
			return nil, err
		}
		restored.Private += done.Private // what earlier attempts brought
		done.Restored = restored
		return a.Overdue(ctx)
	}
	done.Added, done.Removed, err = a.Repo.PushPrivate(ctx, config, dryRun, merge)
	return done, errors.Join(err, a.SweepVaults(ctx))
}
