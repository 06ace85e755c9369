package snapshot

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
)

const (
	maxStoredEdges   = 200
	maxStoredSymbols = 4
	// The worker holds the map while it stores a whole one, and a hook does not wait for that.
	mapPatience = 400 * time.Millisecond
)

// maxWorkFiles bounds what a briefing asks about. In a long session the earlier files are done with.
const maxWorkFiles = 60

// workFiles are the files that the agent touched last, the latest first, or if it
// has touched none, those that are uncommitted.
func workFiles(activity session.Activity, status gitstore.Status) (files []string) {
	for _, file := range slices.Backward(activity.Files[max(0, len(activity.Files)-maxWorkFiles):]) {
		files = append(files, file.Path)
	}
	if files == nil {
		return status.Dirty[:min(len(status.Dirty), maxListed)]
	}
	return files
}

// startMapping begins to find the edges around the work files.
func (s Present) startMapping(ctx context.Context, files, changed []string) func() (depmap.Neighbourhood, error) {
	repo := s.Memory.Repo
	return background.Start(func() (depmap.Neighbourhood, error) {
		if s.waitForMap {
			n, err := depmap.Around(ctx, repo, files, changed)
			if !n.Stale || len(files) == 0 || err != nil {
				return n, err
			}
			if _, err := depmap.Build(ctx, repo, depmap.Options{}); err != nil {
				return n, err
			}
			return depmap.Around(ctx, repo, files, changed)
		}
		patience, cancel := context.WithTimeout(ctx, background.Stretched(mapPatience))
		defer cancel()
		n, err := depmap.Around(patience, repo, files, changed)
		if patience.Err() != nil && err != nil {
			n, err = depmap.Neighbourhood{Stale: true}, nil
		}
		if n.Stale && s.MapBehind != nil {
			s.MapBehind()
		}
		return n, err
	})
}

// storable cuts a neighbourhood down to what a snapshot holds, and reports whether that is all of its edges.
func storable(n depmap.Neighbourhood) (edges []depmap.Edge, whole bool) {
	for _, e := range n.Edges[:min(len(n.Edges), maxStoredEdges)] {
		e.Symbols = e.Symbols[:min(len(e.Symbols), maxStoredSymbols)]
		edges = append(edges, e)
	}
	return edges, n.Whole && len(n.Edges) <= maxStoredEdges
}

func describeEdge(e depmap.Edge, notes ...string) string {
	symbols := ""
	if len(e.Symbols) > 0 {
		symbols = "imports " + plain.List(e.Symbols, 3)
	}
	if e.Broken {
		symbols = cmp.Or(symbols, "imports it") + ", now gone"
	}
	return e.From + " -> " + e.To + remarks(append([]string{symbols}, notes...)...)
}

func (w *writer) edges() []depmap.Edge {
	n, err := w.around()
	w.note(err)
	return n.Edges
}

// neighbours are the files at the far end of the work files' edges.
func (w *writer) neighbours() (files []string) {
	for _, e := range w.edges() {
		files = append(files, e.From, e.To)
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// edgeChanges names the edges of the work files that have come or gone. What
// a file had before is in the snapshot of that time, or else in its commit.
func (w *writer) edgeChanges(ctx context.Context, d Difference) []string {
	if w.past || d.Switched() || len(w.activity.Files) == 0 && w.agent.Session != "" && !w.inShell {
		return nil
	}
	now, err := w.around()
	if err != nil || len(now.Mapped) == 0 {
		return nil
	}
	var then detail
	var scope []string
	if snapshot, found := w.snapshotAt(ctx, d.From.Time); found {
		if then, scope = detailOf(snapshot.Record), snapshot.Files; len(scope) == 0 {
			scope = then.Uncommitted
		}
	}
	if then.MapVersion != now.Version { // what only one version sees has not come or gone
		then.Edges, then.AllEdges, scope = nil, false, nil
	}
	// A file that the snapshot has in part, or that was uncommitted and not in it, has no known past.
	known := slices.DeleteFunc(slices.Clone(now.Mapped), func(file string) bool { return !then.AllEdges || !slices.Contains(scope, file) })
	clean := slices.DeleteFunc(slices.Clone(now.Mapped), func(file string) bool {
		return slices.Contains(scope, file) || slices.Contains(then.Uncommitted, file)
	})
	committed, fromCommit := w.committedEdges(ctx, d, clean, then.Uncommitted)
	pairs := func(edges []depmap.Edge) (pairs []string) {
		for _, e := range edges {
			inSnapshot := slices.Contains(known, e.From) || slices.Contains(known, e.To) && now.Whole
			inCommit := slices.Contains(fromCommit, e.From) && (slices.Contains(clean, e.From) || slices.Contains(clean, e.To))
			if !e.Broken && (inSnapshot || inCommit) {
				pairs = append(pairs, e.From+" -> "+e.To)
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(pairs)))
	}
	before, after := pairs(append(committed, then.Edges...)), pairs(now.Edges)
	var lines []string
	note := func(verb string, these, others []string) {
		if only := slices.DeleteFunc(slices.Clone(these), func(pair string) bool { return slices.Contains(others, pair) }); len(only) > 0 {
			lines = append(lines, plain.Count(len(only), "edge")+" "+verb+": "+plain.List(only, 3))
		}
	}
	note("added", after, before)
	note("removed", before, after)
	return lines
}

// committedEdges returns the edges that some files and their dependents had at
// the start of a difference, and the files of which that is known. The commit
// says nothing of those that were uncommitted then.
func (w *writer) committedEdges(ctx context.Context, d Difference, files, uncommitted []string) (edges []depmap.Edge, known []string) {
	wasUncommitted := func(file string) bool { return slices.Contains(uncommitted, file) }
	isAsCommitted := func(file string) bool { return d.From.Head == w.status.Head && !slices.Contains(w.status.Dirty, file) }
	changed := slices.Concat(files, w.status.Dirty, d.Files())
	changed = slices.DeleteFunc(changed, func(file string) bool { return wasUncommitted(file) || isAsCommitted(file) })
	sources := slices.DeleteFunc(w.sourcesNear(files, changed), wasUncommitted)
	if len(sources) == 0 {
		return nil, nil
	}
	if !w.inShell {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, background.Stretched(mapPatience))
		defer cancel()
	}
	edges, known, err := depmap.EdgesAt(ctx, w.memory.Repo, d.From.Head, sources, changed)
	if ctx.Err() == nil {
		w.note(err)
	}
	return edges, known
}

// sourcesNear returns those of some files and their dependents that have changed, or need a file that has.
// No other can have gained or lost an edge.
func (w *writer) sourcesNear(files, changed []string) []string {
	sources := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !slices.Contains(changed, file) })
	for _, e := range w.edges() {
		isOfFiles := slices.Contains(files, e.From) || slices.Contains(files, e.To)
		hasChangedEnd := slices.Contains(changed, e.From) || slices.Contains(changed, e.To)
		if isOfFiles && hasChangedEnd {
			sources = append(sources, e.From)
		}
	}
	return sources
}

// snapshotAt returns the last snapshot by a time: the agent's own, or in the shell any of the user's.
func (w *writer) snapshotAt(ctx context.Context, when time.Time) (index.Entry, bool) {
	q := index.Query{Before: when.Add(time.Microsecond)}
	if !w.inShell {
		q.Session = w.agent.String()
	}
	e, found, err := newestSnapshot(ctx, w.memory, q, func(e index.Entry) bool { return w.memory.Mine(e.Record) && !e.Fetched })
	w.note(err)
	return e, found
}
