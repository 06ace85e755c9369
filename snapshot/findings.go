package snapshot

import (
	"context"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/internal/trace"
)

const maxCounted = 500

// A degree is the findings that are equally close to the agent's work.
type degree struct {
	query      index.Query
	rank, step int // of the first, and from each to the next
}

// newest is how many decisions to load for being recent.
func (w *writer) newest() int { return max(30, w.asked/8) } // a line takes at least 8 tokens

// ownFindings and recentFindings are the degrees that do not depend on the work tree.
func (w *writer) ownFindings() []degree {
	if w.agent.Session == "" {
		return nil
	}
	return []degree{{index.Query{Kinds: memory.FindingKinds(), Session: w.agent.Session, Limit: 20}, rankOwn, 25}}
}

func (w *writer) recentFindings() []degree {
	return []degree{
		{index.Query{Kinds: []gitstore.Kind{gitstore.Decision}, Limit: w.newest()}, rankRecent, 5},
		{index.Query{Kinds: []gitstore.Kind{gitstore.Rejection}, Limit: w.newest() / 2}, rankRecent, 10},
		{index.Query{Kinds: []gitstore.Kind{gitstore.Lesson}, Limit: w.newest() / 2}, rankRecent, 10},
	}
}

// degrees returns them all, the closest first.
func (w *writer) degrees(ctx context.Context) (degrees []degree) {
	kinds := memory.FindingKinds()
	if files := workFiles(w.activity, w.status); len(files) > 0 {
		anchors, err := trace.Anchors(ctx, w.memory, files)
		w.note(err)
		degrees = append(degrees, degree{index.Query{Kinds: kinds, Files: anchors, Limit: 2 * w.newest()}, rankAnchored, 8})
	}
	degrees = append(degrees, w.ownFindings()...)
	if neighbours := w.neighbours(); len(neighbours) > 0 {
		degrees = append(degrees, degree{index.Query{Kinds: kinds, Files: neighbours, Limit: 12}, rankNeighbour, 20})
	}
	if words := recall.WordsOfWork(w.task, workFiles(w.activity, w.status)); len(words) > 0 {
		degrees = append(degrees, degree{index.Query{Kinds: kinds, AnyWords: words, Limit: 12}, rankRelated, 20})
	}
	return append(degrees, w.recentFindings()...)
}

// findings adds decisions, rejections and lessons, the closest to the agent's
// work first. It loads a few of each degree of closeness, so that its cost does
// not grow with the store.
func (w *writer) findings(ctx context.Context) {
	total, err := w.memory.Index.CountUpTo(ctx, index.Query{Kinds: memory.FindingKinds()}, maxCounted)
	if w.note(err); total == 0 {
		return
	}
	ranks := map[gitstore.ID]int{}
	var listed []index.Entry
	for _, d := range w.degrees(ctx) {
		found, err := recall.New(w.memory).Find(ctx, d.query)
		w.note(err)
		for _, e := range inTurn(found, d.query.Files) {
			if _, known := ranks[e.ID]; !known {
				listed, ranks[e.ID] = append(listed, e), d.rank
				d.rank -= d.step
			}
		}
	}
	changed, err := trace.Changed(ctx, w.memory, listed)
	w.note(err)
	for _, e := range listed {
		w.finding(e, ranks[e.ID], changed[e.ID])
	}
	w.page.unlisted, w.page.uncounted = w.page.unlisted+max(0, total-len(listed)), total == maxCounted
}

// inTurn gives each anchor its newest finding before any gets a second, so that
// one much-discussed file does not crowd out the others.
func inTurn(entries []index.Entry, anchors []string) []index.Entry {
	turns, taken := map[gitstore.ID]int{}, map[string]int{}
	for _, e := range entries {
		if i := slices.IndexFunc(e.Files, func(file string) bool { return slices.Contains(anchors, file) }); i >= 0 {
			turns[e.ID] = taken[e.Files[i]]
			taken[e.Files[i]]++
		}
	}
	slices.SortStableFunc(entries, func(a, b index.Entry) int { return turns[a.ID] - turns[b.ID] })
	return entries
}

func (w *writer) finding(e index.Entry, rank int, changed []string) {
	if e.Standing == index.Doubtful {
		rank -= 100
	}
	switch e.Kind {
	case gitstore.Rejection:
		w.page.addRecord(rejectedLine, rank, clip(e.Text)+remarks(append([]string{clip(e.Reason)}, w.memory.Remarks(e, changed)...)...), e.ID)
	case gitstore.Lesson:
		w.page.addRecord(lessonsList, rank, "["+e.Short+"] "+w.memory.Line(e, changed), e.ID)
	default:
		w.page.addRecord(decisionsList, rank, "["+e.Short+"] "+w.memory.Line(e, changed), e.ID)
	}
}
