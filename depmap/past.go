package depmap

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
)

// A pastFile is a file as a commit has it.
type pastFile struct {
	content []byte // nil if it was not there
	facts   facts
}

func factsAt(ctx context.Context, repo *gitstore.Repo, commit string, files []string) (map[string]pastFile, error) {
	past := make(map[string]pastFile, len(files))
	if commit == "" || len(files) == 0 {
		return past, nil
	}
	contents, err := repo.FilesAt(ctx, commit, files, maxFileBytes)
	for _, file := range files {
		then := pastFile{content: contents[file]}
		if then.content != nil && ctx.Err() == nil {
			then.facts, _ = scanFile(file, then.content) // a binary file has no facts
		}
		past[file] = then
	}
	return past, err
}

// EdgesAt returns the edges that some files had at a commit, and for which of
// the files that is known. Changed has the files that may differ from the
// commit, those that matter most first; any other was as the map has it now.
func EdgesAt(ctx context.Context, repo *gitstore.Repo, commit string, files, changed []string) ([]Edge, []string, error) {
	changed = mappedAmong(changed)
	changed, unread := changed[:min(len(changed), maxQuickFiles)], changed[min(len(changed), maxQuickFiles):]
	known := slices.DeleteFunc(mappedAmong(files), func(file string) bool { return slices.Contains(unread, file) })
	if commit == "" || len(known) == 0 {
		return nil, nil, nil
	}
	edges, err := unlessCancelled(ctx, func() ([]Edge, error) { return edgesAt(ctx, repo, commit, known, changed) })
	if err != nil {
		return nil, nil, err
	}
	return edges, known, nil
}

func edgesAt(ctx context.Context, repo *gitstore.Repo, commit string, files, changed []string) (edges []Edge, err error) {
	past, err := factsAt(ctx, repo, commit, changed)
	if err != nil {
		return nil, err
	}
	c, err := openCache(ctx, repo, func(c *cache) error {
		all := map[string]facts{}
		if err := c.addFacts(ctx, c.db, all, "SELECT value FROM json_each(?)", cachedb.List(files)); err != nil {
			return err
		}
		for file, then := range past {
			all[file] = then.facts
		}
		r := c.resolver(ctx, c.db)
		r.past, edges = past, nil
		for _, file := range files {
			for _, e := range r.resolve(file, all[file]).Edges {
				e.From = file
				edges = append(edges, e)
			}
		}
		return r.err
	})
	if err != nil {
		return nil, err
	}
	return edges, c.db.Close()
}

// rewindFiles puts the files of one base name back as they were.
func (r *resolver) rewindFiles(base string, files map[string]bool) {
	for file, then := range r.past {
		if delete(files, file); then.content != nil && path.Base(file) == base {
			files[file] = false
		}
	}
}

// rewindGroup adds the declarations that the changed files had.
func (r *resolver) rewindGroup(group string, names map[string][]declaration) {
	for _, file := range slices.Sorted(maps.Keys(r.past)) {
		then := r.past[file].facts
		for _, name := range then.Declares[group] {
			names[name] = append(names[name], declaration{path: file, traits: then.Traits})
		}
	}
}
