package depmap

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/cachedb"
)

// ownGroup has the names that a module defines, which may take the place of a child module's file.
func ownGroup(file string) string { return "own:" + file }

func (r *resolver) defines(file, name string) bool {
	return slices.ContainsFunc(r.group(ownGroup(file))[name], func(d declaration) bool { return !d.ghost })
}

// linkLostModule is for a name that was taken to be something in its parent
// module. If it was a module in one of these files, and the parent has nothing
// of that name, the edge to that file is broken.
func (r *resolver) linkLostModule(parent, name string, files []string, symbols ...string) {
	was := r.ghosts
	defer func() { r.ghosts = was }()
	r.ghosts = true
	if lost := r.first(files...); lost != "" && r.filesNamed(path.Base(lost))[lost] && !r.defines(parent, name) {
		r.link(lost, symbols...)
	}
}

// switched reports whether the work tree has gone to another line of history since the last whole refresh.
func (c *cache) switched(ctx context.Context, at gitstore.Position) bool {
	was := c.summary
	return was.Head != "" && was.Head != at.Head && (was.Branch != at.Branch || at.Branch == "") && !c.repo.Contains(ctx, at.Head, was.Head)
}

// dropForeignGhosts keeps only the ghosts that a commit has. The rest were not
// deleted, but belong to another branch. It adds the files that used them to changed.
func (w *writer) dropForeignGhosts(head string, changed map[string]facts, known map[string]fileRow) {
	type row struct{ group, path, ghosts string }
	rows, err := cachedb.Select(w.ctx, w.tx, func(r *row) []any { return []any{&r.group, &r.path, &r.ghosts} },
		"SELECT grp, path, ghosts FROM declarations WHERE ghosts != '' UNION ALL SELECT '', path, '' FROM files WHERE state = 'gone'")
	w.note(err)
	files := map[string]bool{}
	for _, r := range rows {
		files[r.path] = true
	}
	committed, err := factsAt(w.ctx, w.repo, head, slices.Sorted(maps.Keys(files)))
	w.note(err)
	for _, r := range rows {
		if then := committed[r.path]; r.group != "" {
			ghosts := strings.Fields(r.ghosts)
			kept := slices.DeleteFunc(ghosts, func(name string) bool { return !slices.Contains(then.facts.Declares[r.group], name) })
			w.exec("UPDATE declarations SET ghosts = ? WHERE grp = ? AND path = ?", strings.Join(kept, " "), r.group, r.path)
		} else if then.content == nil {
			w.exec("UPDATE files SET state = 'skipped' WHERE path = ?", r.path)
			known[r.path] = fileRow{path: r.path, stamp: gone, state: skipped}
		}
	}
	w.note(w.addFacts(w.ctx, w.tx, changed, "SELECT path FROM dependents WHERE broken"))
}

// dropIfUnneeded forgets a file that is no longer there, unless another still uses it.
func (w *writer) dropIfUnneeded(file string) {
	for _, table := range []string{"files", "facts", "resolved", "declarations"} {
		w.exec("DELETE FROM "+table+" WHERE path = ?1 AND NOT EXISTS (SELECT 1 FROM dependents WHERE needed = ?1)", file)
	}
}
