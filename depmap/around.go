package depmap

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/git-know/git-know/gitstore"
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
}

// Around returns the edges of some files. It scans them and the other changed
// ones, and never waits for the whole map of a large repository.
func Around(ctx context.Context, repo *gitstore.Repo, files, changed []string) (n Neighbourhood, err error) {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isMapped(file) })
	c, err := openCache(ctx, repo, func(c *cache) (err error) {
		if n.Stale, err = c.refreshQuickly(ctx, slices.Concat(files, changed)); err != nil || !c.summary.Built || len(files) == 0 {
			return err
		}
		n.Mapped = files
		dependents, err := c.dependents(ctx, files)
		if n.Whole = len(dependents) <= maxDependents; err != nil {
			return err
		}
		// A dependent that has changed since it was mapped may be one no longer, and one that has not may be broken.
		dependents = dependents[:min(len(dependents), maxDependents)]
		if err := c.refreshSome(ctx, dependents, !c.summary.Pending.empty()); err != nil {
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
	seen := map[string]bool{}
	paths = slices.DeleteFunc(paths, func(file string) bool {
		repeated := seen[file]
		seen[file] = true
		return repeated || !isMapped(file)
	})
	err = c.refreshSome(ctx, paths[:min(len(paths), maxQuickFiles)], false)
	return at.Head != c.summary.Head || !c.summary.Pending.empty() || len(paths) > maxQuickFiles, err
}

// dependents returns up to one more than maxDependents: the broken ones, and then some for each file in turn.
func (c *cache) dependents(ctx context.Context, files []string) ([]string, error) {
	return cachedb.Column[string](ctx, c.db, `SELECT path FROM (
			SELECT path, broken, row_number() OVER (PARTITION BY needed ORDER BY path LIKE '%test%', path) turn FROM dependents
			WHERE needed IN (SELECT value FROM json_each(?1)) AND path NOT IN (SELECT value FROM json_each(?1)))
		GROUP BY path ORDER BY max(broken) DESC, min(turn), path LIMIT ?2`, cachedb.List(files), maxDependents+1)
}

// EdgesAt returns the edges that some files had at a commit, as they would
// resolve now, and which of the files were there.
func EdgesAt(ctx context.Context, repo *gitstore.Repo, commit string, files []string) (edges []Edge, existed []string, err error) {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return languageOf(file) == nil || !isMapped(file) })
	if commit == "" || len(files) == 0 {
		return nil, nil, nil
	}
	contents, err := repo.FilesAt(ctx, commit, files[:min(len(files), maxDependents)], maxFileBytes)
	if len(contents) == 0 {
		return nil, nil, err
	}
	existed = slices.Sorted(maps.Keys(contents))
	c, err := openCache(ctx, repo, func(c *cache) error {
		r := c.resolver(ctx, c.db)
		for _, file := range existed {
			f, _ := scanFile(file, contents[file]) // a binary file has no facts
			for _, e := range r.resolve(file, f).Edges {
				e.From, e.Broken = file, false // it was there at the time
				edges = append(edges, e)
			}
		}
		return r.err
	})
	if err != nil {
		return nil, nil, err
	}
	return edges, existed, c.db.Close()
}

// KeyFiles returns the most depended-on files, as of the last whole map.
func KeyFiles(ctx context.Context, repo *gitstore.Repo) ([]string, error) {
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
