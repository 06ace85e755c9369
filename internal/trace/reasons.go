package trace

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

// A Reason is a record behind some code.
type Reason struct {
	index.Entry
	Via     Via
	Commit  string   // unless it comes by its anchor
	Subject string   // the commit's
	Changed []string // its anchors whose code has changed since
}

// Heading says how a reason was found.
func (r Reason) Heading() string {
	commit := fmt.Sprintf("%.7s %s", r.Commit, plain.Clip(plain.Line(r.Subject), 72))
	return map[Via]string{
		ByCommit:    "Behind " + commit + ":",
		ByHead:      "Recorded at " + commit + ":",
		ByAnchor:    "About this path:",
		BySuccessor: "In their place now:",
	}[r.Via]
}

// Via says how a record came to be a reason.
type Via string

// The ways.
const (
	ByCommit    Via = "commit"    // the commit carries its work
	ByHead      Via = "head"      // it was made at the commit, and no other has its work
	ByAnchor    Via = "anchor"    // it names the file, or a directory above it
	BySuccessor Via = "successor" // it replaces one of the others

	ByTurn  Via = "turn"  // it is no reason, but a [Writer]
	ByBlame Via = "blame" // it is no record, but a [Source]
)

func reasonKinds() []gitstore.Kind { return append(memory.FindingKinds(), gitstore.Task) }

// reasons returns the records that answer a question, given the commits of its code.
func (q question) reasons(ctx context.Context, m *memory.Memory, commits []string) (reasons []Reason, err error) {
	if q.path == "" {
		reasons, err = behind(ctx, m, commits)
	} else {
		reasons, err = q.reasonsForPath(ctx, m, commits)
	}
	if err != nil {
		return nil, err
	}
	if q.isGone && !slices.ContainsFunc(reasons, func(r Reason) bool { return slices.Contains(r.Files, q.path) }) {
		return nil, fmt.Errorf("%q is neither a file here nor a commit", q.name)
	}
	if reasons, err = withSuccessors(ctx, m, reasons); err != nil {
		return nil, err
	}
	var entries []index.Entry
	for _, r := range reasons {
		entries = append(entries, r.Entry)
	}
	changed, err := Changed(ctx, m, entries)
	for i, r := range reasons {
		reasons[i].Changed = changed[r.ID]
	}
	return reasons, err
}

// reasonsForPath returns the records of the commits, and then those that are anchored at the path.
func (q question) reasonsForPath(ctx context.Context, m *memory.Memory, commits []string) ([]Reason, error) {
	anchors, err := Anchors(ctx, m, []string{q.path})
	if err != nil {
		return nil, err
	}
	reasons, err := behind(ctx, m, commits)
	if err != nil {
		return nil, err
	}
	about := func(r Reason) bool {
		return len(r.Files) == 0 || slices.ContainsFunc(r.Files, func(file string) bool { return slices.Contains(anchors, file) })
	}
	elsewhere := slices.DeleteFunc(slices.Clone(reasons), func(r Reason) bool { return about(r) || r.Via == ByHead })
	reasons = slices.DeleteFunc(reasons, func(r Reason) bool { return !about(r) })

	var anchored []index.Entry
	for _, query := range []index.Query{{Files: anchors}, {Under: q.path}} {
		query.Kinds = memory.FindingKinds()
		found, err := m.Index.Find(ctx, query)
		if err != nil {
			return nil, err
		}
		anchored = append(anchored, found...)
	}
	linked, err := m.Index.Ties(ctx, idsOf(anchored))
	if err != nil {
		return nil, err
	}
	explained := q.first > 0 && slices.ContainsFunc(reasons, func(r Reason) bool { return r.Kind != gitstore.Task })
	for _, e := range anchored {
		// A record that another commit carries is about other lines.
		if !has(reasons, e.ID) && (!explained || !slices.ContainsFunc(linked[e.ID], index.Tie.Firm)) {
			reasons = append(reasons, Reason{Entry: e, Via: ByAnchor})
		}
	}
	// What a commit did in other files is a poor reason, but better than none.
	if !slices.ContainsFunc(reasons, func(r Reason) bool { return r.Kind != gitstore.Task }) {
		reasons = append(reasons, elsewhere...)
	}
	return reasons, nil
}

func has(reasons []Reason, id gitstore.ID) bool {
	return slices.ContainsFunc(reasons, func(r Reason) bool { return r.ID == id })
}

// behind returns the records of commits, in the commits' order.
func behind(ctx context.Context, m *memory.Memory, commits []string) (reasons []Reason, err error) {
	if len(commits) == 0 {
		return nil, nil
	}
	at, err := m.Index.TiesAt(ctx, commits)
	if err != nil {
		return nil, err
	}
	ids, err := m.Index.MadeAt(ctx, commits)
	if err != nil {
		return nil, err
	}
	for _, link := range at {
		ids = append(ids, link.Record)
	}
	entries, err := m.Index.Find(ctx, index.Query{IDs: append([]gitstore.ID{}, ids...), Kinds: reasonKinds(), Ended: true})
	if err != nil {
		return nil, err
	}
	linked, err := m.Index.Ties(ctx, idsOf(entries))
	for _, commit := range commits {
		for _, e := range slices.Backward(entries) {
			carried := slices.ContainsFunc(linked[e.ID], index.Tie.Firm)
			sameTask := func(r Reason) bool { return e.Kind == gitstore.Task && r.Kind == e.Kind && r.Text == e.Text }
			switch {
			case e.Forgotten || has(reasons, e.ID) || slices.ContainsFunc(reasons, sameTask):
			case slices.ContainsFunc(linked[e.ID], func(link index.Tie) bool {
				return link.Commit == commit && link.How.Noted() && !link.Withdrawn && (!link.Likely || !carried)
			}):
				reasons = append(reasons, Reason{Entry: e, Via: ByCommit, Commit: commit})
			case e.Head == commit && !carried && e.Kind != gitstore.Task && e.Standing.Holds():
				reasons = append(reasons, Reason{Entry: e, Via: ByHead, Commit: commit})
			}
		}
	}
	return reasons, err
}

// withSuccessors adds what stands in place of each replaced finding.
func withSuccessors(ctx context.Context, m *memory.Memory, reasons []Reason) ([]Reason, error) {
	for i := 0; i < len(reasons); i++ {
		if len(reasons[i].ReplacedBy) == 0 || reasons[i].Kind == gitstore.Task {
			continue
		}
		later, err := m.Index.Find(ctx, index.Query{IDs: reasons[i].ReplacedBy, Ended: true})
		if err != nil {
			return nil, err
		}
		for _, e := range later {
			if e.Text != "" && !e.Forgotten && !has(reasons, e.ID) {
				reasons = append(reasons, Reason{Entry: e, Via: BySuccessor})
			}
		}
	}
	return reasons, nil
}
