package history

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/turn"
)

// Sizes, in bytes of steps.
const (
	maxTurnSize = 100 << 10 // of a record, well under the store's limit
	batchSize   = 1 << 20   // of an import's commit; one for each session would leave thousands of packs
)

// A writer collects the records of one commit, and knows the repository's work trees.
type writer struct {
	m       *memory.Memory
	pending []func(*memory.Draft) error
	size    int                      // of what is pending
	holders map[string]session.Agent // of the pending turns, by their lines
	roots   []string                 // of the work trees; read when first needed
}

func newWriter(m *memory.Memory) *writer { return &writer{m: m, holders: map[string]session.Agent{}} }

func (w *writer) commit(ctx context.Context) error {
	pending := w.pending
	w.pending = nil
	w.size = 0
	clear(w.holders)
	if len(pending) == 0 {
		return nil
	}
	return w.m.Write(ctx, func(d *memory.Draft) error {
		for _, add := range pending {
			if err := add(d); err != nil {
				return err
			}
		}
		return nil
	})
}

// isCopy reports whether another session has the turn that starts at a line. A fork repeats its parent's lines.
func (w *writer) isCopy(ctx context.Context, line string, who session.Agent) (bool, error) {
	if line == "" {
		return false, nil
	}
	if holder, pending := w.holders[line]; pending {
		return holder != who, nil
	}
	holders, err := w.m.Index.LatestBySession(ctx, index.Query{Keys: []string{line}, Kinds: []gitstore.Kind{gitstore.Turn}, Ended: true})
	delete(holders, who.String())
	return len(holders) > 0, err
}

func (w *writer) workTrees(ctx context.Context) []string {
	if w.roots == nil {
		w.roots = []string{w.m.Repo.Root()}
		trees, _ := w.m.Repo.Worktrees(ctx) // without them, only the session's own is known
		for _, tree := range trees {
			w.roots = append(w.roots, tree.Root())
		}
	}
	return w.roots
}

func isInside(path, dir string) bool {
	return dir != "" && (path == dir || strings.HasPrefix(path, dir+string(filepath.Separator)))
}

// innermost returns the deepest of some directories that holds a path, or "".
func innermost(dirs []string, path string) (found string) {
	for _, dir := range dirs {
		if isInside(path, dir) && len(dir) > len(found) {
			found = dir
		}
	}
	return found
}

// here returns the path in this work tree of a file in any other, a session's own and perhaps removed one included.
func (w *writer) here(ctx context.Context, path, own string) string {
	root := innermost(append(slices.Clip(w.workTrees(ctx)), own), path)
	if root == "" {
		return path
	}
	return w.m.Repo.Root() + path[len(root):]
}

// A part is the steps of one record.
type part struct {
	turn.Detail
	time   time.Time
	line   string // where its request is in the transcript
	branch string
	size   int
}

// endRound queues what has been read. Unless the transcript has ended, it also commits that.
func (r *reading) endRound(ctx context.Context, atEnd bool) error {
	parts := r.divide(r.merger.merge(r.steps, atEnd))
	events := r.events
	r.steps = nil
	r.events = nil
	if len(parts) > 0 {
		progress := r.merger.progress
		progress.OnlyHeard = slices.Clone(progress.OnlyHeard)
		progress.OnlyRead = slices.Clone(progress.OnlyRead)
		parts[len(parts)-1].Progress = &progress
		r.added = true
	}
	for _, p := range parts {
		r.pending = append(r.pending, func(d *memory.Draft) error { return r.addTurn(d, p) })
		r.size += p.size + 1000 // and its message
		r.holders[p.line] = r.who
	}
	if r.imported && len(parts)+len(events) > 0 {
		r.queueActivity(events)
	}
	if atEnd {
		return nil
	}
	return r.commit(ctx)
}

// divide starts a record at each request, and where one would grow too large.
func (r *reading) divide(steps []session.Step) (parts []*part) {
	for _, s := range steps {
		r.branch = cmp.Or(s.Branch, r.branch)
		r.tree = cmp.Or(s.Tree, r.tree)
		if s.Request != "" || len(parts) == 0 || parts[len(parts)-1].size > maxTurnSize {
			parts = append(parts, &part{Detail: turn.Detail{Client: r.client.Name, Opens: s.Request != ""}, time: s.Time})
		}
		p := parts[len(parts)-1]
		p.branch = r.branch
		p.Tree = r.tree
		if s.Request != "" {
			p.line = s.Line
			continue
		}
		p.Steps = append(p.Steps, s.Step)
		p.size += sizeOf(s.Step)
	}
	return parts
}

func sizeOf(s turn.Step) int {
	size := 100 + len(s.Said) + len(s.Report) + len(s.Summary) + len(s.Read)
	if s.Edit != nil {
		size += len(s.Edit.Path) + len(s.Edit.Lines)
	}
	if s.Ran != nil {
		size += len(s.Ran.Line) + len(strings.Join(s.Ran.Errors, ""))
	}
	return size
}

func (r *reading) addTurn(d *memory.Draft, p *part) error {
	commands := 0
	edited := map[string]bool{}
	for _, s := range p.Steps {
		if s.Ran != nil {
			commands++
		} else if s.Edit != nil {
			edited[s.Edit.Path] = true
		}
	}
	d.At = gitstore.Position{Branch: p.branch}
	// The text quotes nobody, so that commit subjects do not.
	return addPrivate(d, gitstore.Record{
		Kind: gitstore.Turn, Origin: gitstore.Agent, Session: r.who.String(), Time: p.time, Key: p.line, Imported: r.imported,
		Text: plain.Count(commands, "command") + ", " + plain.Count(len(edited), "file") + " edited",
	}, p.Detail)
}

// queueActivity adds an imported session's messages, and its activity. That
// record has the present time, so that retention counts from the import.
func (r *reading) queueActivity(events []session.Event) {
	for i := range events {
		events[i].Past = true
	}
	r.activity = r.activity.Fold(events)
	detail := ActivityDetail{Activity: r.activity, imported: true}
	detail.Said = slices.Clone(detail.Said)
	for i := range r.activity.Said {
		r.activity.Said[i].Stored = true
	}
	at := gitstore.Position{Branch: r.branch}
	r.pending = append(r.pending, func(d *memory.Draft) error {
		d.At = at
		return AddActivity(d, r.who, detail)
	})
}
