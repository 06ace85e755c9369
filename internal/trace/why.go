package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/background"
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
	return map[Via]string{ByCommit: "Behind " + commit, ByHead: "Recorded at " + commit, ByAnchor: "About this path", BySuccessor: "In their place now"}[r.Via] + ":"
}

// Via says how a record came to be a reason.
type Via string

// The ways.
const (
	ByCommit    Via = "commit"    // the commit carries its work
	ByHead      Via = "head"      // it was made at the commit, and no other has its work
	ByAnchor    Via = "anchor"    // it names the file, or a directory above it
	BySuccessor Via = "successor" // it replaces one of the others
)

func reasonKinds() []gitstore.Kind { return append(memory.FindingKinds(), gitstore.Task) }

var withLines = plain.Pattern(`^(.+):(\d{1,9})(?:[-,](\d{1,9})|:\d+)?:?$`)

// Why returns the records behind PATH, PATH:LINE, PATH:FIRST-LAST or a commit. A path may be relative to dir.
func Why(ctx context.Context, m *memory.Memory, dir, target string) ([]Reason, error) {
	reasons, err := reasonsFor(ctx, m, dir, target)
	if err == nil {
		reasons, err = withSuccessors(ctx, m, reasons)
	}
	if err != nil {
		return nil, err
	}
	var commits []string
	var entries []index.Entry
	for _, r := range reasons {
		commits, entries = append(commits, r.Commit), append(entries, r.Entry)
	}
	revisions := background.Start(func() ([]gitstore.Revision, error) { return m.Repo.Revisions(ctx, distinct(commits...)) })
	changed, err := Changed(ctx, m, entries)
	subjects, subjectsErr := revisions()
	for i, r := range reasons {
		if reasons[i].Changed = changed[r.ID]; r.Commit != "" {
			if at := slices.IndexFunc(subjects, func(rev gitstore.Revision) bool { return rev.Hash == r.Commit }); at >= 0 {
				reasons[i].Subject = subjects[at].Subject
			}
		}
	}
	return reasons, errors.Join(err, subjectsErr)
}

func reasonsFor(ctx context.Context, m *memory.Memory, dir, target string) ([]Reason, error) {
	onDisk := func(name string) bool {
		path, outside := m.Anchor(dir, name)
		_, err := os.Lstat(m.Repo.Abs(path))
		return outside == nil && err == nil
	}
	name, first, last := target, 0, 0
	if match := withLines().FindStringSubmatch(target); match != nil && !onDisk(target) {
		name = match[1]
		first, _ = strconv.Atoi(match[2]) // the pattern has checked both
		if last, _ = strconv.Atoi(cmp.Or(match[3], match[2])); first == 0 || last < first {
			return nil, fmt.Errorf("%q names no lines; they count from 1, as in %s:10 or %[2]s:10-20", target, name)
		}
	} else if !onDisk(target) {
		if commit, found, err := m.Repo.Commit(ctx, target); err != nil {
			return nil, err
		} else if found {
			return behind(ctx, m, []string{commit.Hash})
		}
	}
	path, err := m.Anchor(dir, name)
	if err != nil {
		return nil, err
	}
	reasons, err := whyPath(ctx, m, path, first, last)
	if err == nil && !onDisk(name) && !slices.ContainsFunc(reasons, func(r Reason) bool { return slices.Contains(r.Files, path) }) {
		return nil, fmt.Errorf("%q is neither a file here nor a commit", name)
	}
	return reasons, err
}

// whyPath returns the records behind a file or a directory, or with first above
// 0 behind the lines from first to last. Those of its commits come first.
func whyPath(ctx context.Context, m *memory.Memory, path string, first, last int) ([]Reason, error) {
	commits, err := m.Repo.Blame(ctx, path, first, last)
	if err != nil && first > 0 { // a directory, or a file that is new or gone, still has anchors
		if tracked, _ := m.Repo.Tracked(ctx, path); tracked {
			return nil, err
		}
	}
	anchors, err := Anchors(ctx, m, []string{path})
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
	for _, q := range []index.Query{{Files: anchors}, {Under: path}} {
		q.Kinds = memory.FindingKinds()
		found, err := m.Index.Find(ctx, q)
		if anchored = append(anchored, found...); err != nil {
			return nil, err
		}
	}
	ties, err := m.Index.Ties(ctx, idsOf(anchored))
	if err != nil {
		return nil, err
	}
	explained := first > 0 && slices.ContainsFunc(reasons, func(r Reason) bool { return r.Kind != gitstore.Task })
	for _, e := range anchored {
		// A record that another commit carries is about other lines.
		if !has(reasons, e.ID) && (!explained || !slices.ContainsFunc(ties[e.ID], index.Tie.Firm)) {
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
	for _, tie := range at {
		ids = append(ids, tie.Record)
	}
	entries, err := m.Index.Find(ctx, index.Query{IDs: append([]gitstore.ID{}, ids...), Kinds: reasonKinds(), Ended: true})
	if err != nil {
		return nil, err
	}
	ties, err := m.Index.Ties(ctx, idsOf(entries))
	for _, commit := range commits {
		for _, e := range slices.Backward(entries) {
			carried := slices.ContainsFunc(ties[e.ID], index.Tie.Firm)
			sameTask := func(r Reason) bool { return e.Kind == gitstore.Task && r.Kind == e.Kind && r.Text == e.Text }
			switch {
			case e.Forgotten || has(reasons, e.ID) || slices.ContainsFunc(reasons, sameTask):
			case slices.ContainsFunc(ties[e.ID], func(tie index.Tie) bool {
				return tie.Commit == commit && tie.How.Noted() && !tie.Withdrawn && (!tie.Likely || !carried)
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
