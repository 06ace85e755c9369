package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/settings"
)

// Synced is what an exchange with the private remote did, or would do.
type Synced struct {
	memory.Restored
	gitstore.Pushed
}

// PullPrivate merges the records of the private remote into the private store.
func (a *App) PullPrivate(ctx context.Context) (done Synced, err error) {
	err = a.withPrivateRemote(ctx, func(vault *gitstore.Vault, config gitstore.Config) error {
		return a.mergePrivate(ctx, vault, config, &done)
	})
	return done, err
}

// PushPrivate pulls, and then makes the private remote hold what the private store does.
func (a *App) PushPrivate(ctx context.Context, dryRun bool) (done Synced, err error) {
	const maxAttempts = 10
	err = a.withPrivateRemote(ctx, func(vault *gitstore.Vault, config gitstore.Config) error {
		if err := a.storeWhatIsPending(ctx); err != nil {
			return err
		}
		for attempt := 1; ; attempt++ {
			if err := a.mergePrivate(ctx, vault, config, &done); err != nil {
				return err
			}
			overdue, err := a.Overdue(ctx)
			if err != nil {
				return err
			}
			if done.Pushed, err = vault.Push(ctx, config, overdue, dryRun); err == nil {
				return nil
			}
			if moved, fetchErr := vault.Fetch(ctx); !moved || fetchErr != nil || attempt == maxAttempts {
				return fmt.Errorf("%w\nYour records are untouched. When you can push to %s (also with force), run this again", err, settings.PrivateRemote.Name)
			}
		}
	})
	return done, err
}

// withPrivateRemote calls use with a vault that has fetched from the private remote.
func (a *App) withPrivateRemote(ctx context.Context, use func(*gitstore.Vault, gitstore.Config) error) (err error) {
	const advice = "give it an empty repository that only you can read, with `git config know.privateRemote URL`"
	config, err := a.Config()
	if err != nil {
		return err
	}
	address := settings.PrivateRemote.Text(config)
	if address == "" {
		return errors.New("know.privateRemote is not set; " + advice)
	}
	vault, err := a.Repo.OpenVault(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, vault.Close(), a.SweepVaults(ctx)) }()
	err = fetchPrivate(ctx, vault, config, address)
	if err == nil {
		err = use(vault, config)
	}
	switch {
	case errors.Is(err, gitstore.ErrTeamsAddress), errors.Is(err, gitstore.ErrOtherProject):
		return fmt.Errorf("know.privateRemote is refused: %w; %s", err, advice)
	case err != nil:
		return err
	}
	return vault.KeepForNextSync(ctx)
}

func fetchPrivate(ctx context.Context, vault *gitstore.Vault, config gitstore.Config, address string) error {
	if err := vault.Connect(ctx, config, address); err != nil {
		return err
	}
	_, err := vault.Fetch(ctx)
	if err != nil && !errors.Is(err, gitstore.ErrTeamsAddress) {
		return fmt.Errorf("%w\nYour records are untouched. Check know.privateRemote, the network and your login, and run this again", err)
	}
	return err
}

func (a *App) mergePrivate(ctx context.Context, vault *gitstore.Vault, config gitstore.Config, done *Synced) error {
	if err := vault.CheckProject(ctx, config); err != nil {
		return err
	}
	earlier := done.Private
	restored, err := a.restore(ctx, vault, true)
	done.Restored = restored
	done.Private += earlier
	return err
}
