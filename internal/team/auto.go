package team

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/safefile"
	"github.com/git-know/git-know/internal/settings"
)

const autoPushLimit = 2 * time.Minute

func wantedPath(repo *gitstore.Repo) string { return filepath.Join(repo.StateDir(), "push.wanted") }

// WantPush has the next AutoPush push.
func WantPush(repo *gitstore.Repo) error {
	return safefile.Write(wantedPath(repo), nil, safefile.Private)
}

// AutoPush pushes if a session has ended since it last tried, and know.autoPush is set. It never asks for anything.
func AutoPush(ctx context.Context, m *memory.Memory) error {
	wanted := os.Remove(wantedPath(m.Repo)) == nil
	config, err := m.Config()
	if !wanted || !settings.AutoPush.On(config) {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, autoPushLimit)
	defer cancel()
	c, err := Connect(ctx, m, false)
	if errors.Is(err, gitstore.ErrNoRemote) {
		return nil
	} else if err != nil {
		return err
	}
	plan, _, err := c.Plan(ctx)
	if err == nil {
		plan, err = c.Push(ctx, plan)
	}
	if err == nil && plan.Notice != "" {
		return errors.New(plan.Notice) // for the log
	}
	return err
}
