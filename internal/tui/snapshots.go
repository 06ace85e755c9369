package tui

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/app"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/recall"
	"github.com/git-know/git-know/snapshot"
)

// now is the key of the timeline's first row, which stands for the present.
const now = "now"

func listSnapshots(ctx context.Context, m *app.App, q query) (listing, error) {
	entries, total, err := findEntries(ctx, m, q, gitstore.Snapshot)
	l := listing{total: total, empty: "No snapshots yet. The hooks take one before each compaction and at a session's end.\n\nTake one now with `/snapshot -m NOTE`."}
	if len(entries) > 0 && q.words == "" {
		l.rows, l.total = []row{{key: now, spans: []span{good("○ "), text("now")}}}, total+1
	}
	slices.SortStableFunc(entries, func(a, b index.Entry) int { return b.Time.Compare(a.Time) })
	for _, e := range entries {
		spans := []span{name("● " + e.Short), dim(e.Time.Local().Format(" Jan _2 15:04  ")), text(memory.OneLine(e.Text, "", 200))}
		var elsewhere span
		if e.Branch != m.At.Branch {
			elsewhere = dim(plain.Clip(e.Branch, 20))
		}
		l.rows = append(l.rows, row{e.Short, spans, elsewhere})
	}
	return l, err
}

func readSnapshot(ctx context.Context, m *app.App, s selection) (*page, error) {
	p := &page{title: now}
	if s.key == now {
		status := snapshot.StartStatus(ctx, m.Repo)
		err := addDifference(ctx, m, p, s)
		tree, statusErr := status()
		addList(p, "Uncommitted", tree.Dirty, fileItem)
		return p, errors.Join(err, statusErr)
	}
	e, err := m.Recall.Record(ctx, s.key)
	if err != nil {
		return nil, err
	}
	p.title = "snapshot " + e.Short
	p.paragraphs(strong(memory.Shown(e)))
	if e.Forgotten {
		return p, nil
	}
	p.add(dim(fmt.Sprintf("%s, %s, on %s %.7s", memory.Who(e), ago(e.Time), cmp.Or(e.Branch, "commit"), e.Head)))
	contents, err := snapshot.ContentsOf(ctx, m.Memory, e)
	if s.base != "" {
		err = errors.Join(err, addDifference(ctx, m, p, s))
	}
	addList(p, "Files touched", e.Files, fileItem)
	addList(p, "Uncommitted", contents.Uncommitted, fileItem)
	addList(p, "Pending", contents.Pending, textItem)
	addList(p, "Done", contents.Done, textItem)
	addList(p, "Commands (private)", contents.Commands, textItem)
	return p, err
}

func momentAt(ctx context.Context, m *app.App, key string) (memory.Moment, error) {
	if key == now {
		return m.Now(now), nil
	}
	e, err := m.Recall.Record(ctx, key)
	var detail struct{ Tip string }
	_ = json.Unmarshal(e.Detail, &detail) // the first snapshot has no tip before it
	return memory.Moment{Label: e.Short, Time: e.Time, Position: e.Position, Tip: detail.Tip}, err
}

// maxRewind is the most records that a comparison goes back over. Each takes about 70 µs.
const maxRewind = 3000

func addDifference(ctx context.Context, m *app.App, p *page, s selection) error {
	from, err := momentAt(ctx, m, s.base)
	to, toErr := momentAt(ctx, m, s.key)
	if from.Time.After(to.Time) {
		from, to = to, from
	}
	since, countErr := m.Recall.Count(ctx, recall.Filter{After: from.Time, Ended: true})
	if err := errors.Join(err, toErr, countErr); err != nil {
		return err
	}
	d, span, records := snapshot.Difference{From: from, To: to}, " from "+from.Label+" to "+to.Label, "Records"
	switch {
	case since > maxRewind:
		records = "Shared records that still stand,"
		err = outline(ctx, m, &d)
	case to.Label == now:
		d, err = snapshot.Compare(ctx, m.Memory, from.Label, "")
	default:
		d, err = snapshot.Compare(ctx, m.Memory, from.Label, to.Label)
	}
	slices.Reverse(d.Records)
	addList(p, records+span, d.Records, changeItem(m))
	if since > maxRewind {
		p.gap()
		p.add(dim(fmt.Sprintf("These are the newest %d at most. /diff %s %s takes longer, and has every change.", maxItems, from.Label, to.Label)))
	} else if len(d.Records)+len(d.Commits) == 0 {
		p.gap()
		p.add(dim("No records and no commits" + span + "."))
	}
	addList(p, "Commits"+span, d.Commits, commitItem)
	if d.Switched() {
		p.gap()
		p.add(dim("The branch went from "), text(from.Branch), dim(" to "), text(to.Branch), dim("."))
	}
	return err
}

// outline fills in a difference from long ago, without working out what was in force then.
func outline(ctx context.Context, m *app.App, d *snapshot.Difference) error {
	ids, err := m.Repo.Shared().Added(ctx, d.From.Tip, d.To.Tip)
	entries, findErr := m.Recall.List(ctx, recall.Filter{IDs: append([]gitstore.ID{}, ids...), Kinds: memory.StatementKinds(), Limit: maxItems})
	for _, e := range slices.Backward(entries) {
		d.Records = append(d.Records, memory.Change{Entry: e, Action: memory.Added})
	}
	commits, commitsErr := m.Repo.Commits(ctx, d.From.Head, d.To.Head, maxItems)
	d.Commits = commits
	return errors.Join(err, findErr, commitsErr)
}

func changeItem(m *app.App) func(memory.Change) (span, []span) {
	signs := map[memory.Action]span{memory.Added: good("+ "), memory.Replaced: warning("~ "), memory.Forgot: bad("- ")}
	return func(c memory.Change) (span, []span) {
		id, about := dim(c.Short), m.Remarks(c.Entry, nil)
		if slices.Contains(memory.FindingKinds(), c.Kind) {
			id = linked(c.Short, decisionsPane, c.Short)
		} else if c.Action != memory.Forgot && (c.Kind == gitstore.Task || c.Kind == gitstore.Step) {
			about = append(about, memory.ProgressOf(c.Record).Status)
		}
		return signs[c.Action], []span{id, dim(" " + strings.TrimSpace(signOf(c.Entry).text) + " "), text(memory.OneLine(memory.Shown(c.Entry), "", 200)), remark(about...)}
	}
}

func commitItem(c gitstore.Commit) (span, []span) {
	return warning(fmt.Sprintf("%.7s ", c.Hash)), []span{text(c.Subject), remark(plain.List(c.Files, 3))}
}
