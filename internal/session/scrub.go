package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/safefile"
)

// filter returns what takes erased text out of the agent's files. A transcript may be read long after it was written.
func (a Agent) filter(repo *gitstore.Repo) erased.Filter {
	return erased.Load(repo.StateDir()).In(a.Session, time.Now())
}

// Scrub takes erased text out of every agent's files.
func Scrub(ctx context.Context, repo *gitstore.Repo) (err error) {
	entries, _ := os.ReadDir(dir(repo)) // absent until the first hook
	for _, entry := range entries {
		ext := filepath.Ext(entry.Name())
		if !slices.Contains([]string{stateExt, lookExt, lockExt, keptExt}, ext) && entry.Type().IsRegular() {
			who := ParseAgent(strings.TrimSuffix(entry.Name(), ext))
			err = errors.Join(err, who.scrub(ctx, repo, filepath.Join(dir(repo), entry.Name())))
		}
	}
	return err
}

func (a Agent) scrub(ctx context.Context, repo *gitstore.Repo, path string) error {
	filter := erased.Load(repo.StateDir()).In(a.Session, time.Time{})
	if data, err := safefile.Read(path); err != nil || slices.Equal(filter.Lines(data), data) {
		return err
	}
	for _, lock := range []string{filepath.Join(repo.StateDir(), "turns.lock"), a.file(repo, lockExt)} {
		unlock, err := safefile.Lock(ctx, lock)
		if err != nil {
			return err
		}
		defer unlock()
	}
	return filter.Rewrite(path)
}
