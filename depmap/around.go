package depmap

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/cachedb"
)

const (
	// A hook scans no more files than this. A repository with no more is mapped whole.
	maxQuickFiles = 200
	// A file can have thousands of dependents, and a briefing has room for a few.
	maxDependents = 60
)

// A Neighbourhood is the part of the map around some files.
type Neighbourhood struct {
	Edges  []Edge   // those from the files, and some or all of those to them
	Mapped []string // those of the files that the map covers
	Whole  bool     // no edge was left out
	Stale  bool     // the rest of the map is behind; Build brings it up to date
	// Version is that of the rules which found the edges. Edges of two versions differ without any change to the files.
	Version int
}

// Around returns the edges of some files. It scans them and the other changed
// ones, and never waits for the whole map of a large repository.
func Around(ctx context.Context, repo *gitstore.Repo, files, changed []string) (Neighbourhood, error) {
	return unlessCancelled(ctx, func() (Neighbourhood, error) { return around(ctx, repo, mappedAmong(files), changed) })
}

// unlessCancelled returns as soon as ctx ends, since a scan that has begun cannot be stopped.
func unlessCancelled[T any](ctx context.Context, work func() (T, error)) (none T, err error) {
	done := make(chan struct{})
	result := background.Start(func() (T, error) {
		defer close(done)
		return work()
	})
	select {
	case <-done:
		return result()
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func around(ctx context.Context, repo *gitstore.Repo, files, changed []string) (n Neighbourhood, err error) {
	c, err := openCache(ctx, repo, func(c *cache) (err error) {
		if n.Stale, err = c.refreshQuickly(ctx, slices.Concat(files, changed)); err != nil || !c.summary.Built || len(files) == 0 {
			return err
		}
		n.Mapped, n.Version = files, version
		dependents, err := c.dependents(ctx, files)
		if n.Whole = len(dependents) <= maxDependents; err != nil {
			return err
		}
		// A dependent that has changed since it was mapped may be one no longer, and one that has not may be broken.
		dependents = dependents[:min(len(dependents), maxDependents)]
		if err := c.refreshSome(ctx, slices.Concat(files, dependents), n.Stale); err != nil {
			return err
		}
		all, err := c.resolvedOf(ctx, c.db, slices.Concat(files, dependents))
		for _, file := range slices.Sorted(maps.Keys(all)) {
			own := slices.Contains(files, file)
			n.Edges = append(n.Edges, slices.DeleteFunc(all[file].Edges, func(e Edge) bool { return !own && !slices.Contains(files, e.To) })...)
		}
		return err
	})
	if err != nil {
		return n, err
	}
	return n, c.db.Close()
}

func (c *cache) refreshQuickly(ctx context.Context, paths []string) (stale bool, err error) {
	if !c.summary.Built || c.summary.Files <= maxQuickFiles {
		if _, err := c.refreshAll(ctx, refreshOptions{limit: maxQuickFiles}); !errors.Is(err, errTooMany) {
			return false, err
		}
		if !c.summary.Built {
			return true, nil
		}
	}
	at, err := c.repo.Position(ctx)
	if err != nil {
		return false, err
	}
	paths = mappedAmong(paths)
	err = c.refreshSome(ctx, paths[:min(len(paths), maxQuickFiles)], false)
	return at.Head != c.summary.Head || !c.summary.Pending.empty() || len(paths) > maxQuickFiles, err
}

// dependents returns up to one more than maxDependents: the broken ones, and then some for each file in turn.
func (c *cache) dependents(ctx context.Context, files []string) ([]string, error) {
	return cachedb.Column[string](ctx, c.db, `SELECT path FROM (
			SELECT path, broken, row_number() OVER (PARTITION BY needed ORDER BY '/' || path GLOB '*[^a-z]test*' OR path GLOB '*Test*', path) turn FROM dependents
			WHERE needed IN (SELECT value FROM json_each(?1)) AND path NOT IN (SELECT value FROM json_each(?1)))
		GROUP BY path ORDER BY max(broken) DESC, min(turn), path`+cachedb.Limit(maxDependents+1), cachedb.List(files))
}

// KeyFiles returns the most depended-on files, as of the last whole map.
func KeyFiles(ctx context.Context, repo *gitstore.Repo) ([]string, error) {
	return unlessCancelled(ctx, func() ([]string, error) { return keyFiles(ctx, repo) })
}

func keyFiles(ctx context.Context, repo *gitstore.Repo) ([]string, error) {
	c, err := openCache(ctx, repo, func(c *cache) error {
		if c.summary.Built && c.summary.Files > maxQuickFiles {
			return nil
		}
		_, err := c.refreshQuickly(ctx, nil)
		return err
	})
	if err != nil {
		return nil, err
	}
	return c.summary.Key, c.db.Close()
}
