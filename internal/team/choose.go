package team

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/handoff"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/trace"
)

// plan chooses what goes to the remote. Heads are those of its branches that this clone does not fetch.
func plan(ctx context.Context, m *memory.Memory, remote gitstore.Remote, heads map[string]string) (p Plan, err error) {
	p.Remote, p.index = remote.Name, m.Index
	if err := trace.FollowAll(ctx, m); err != nil {
		return p, err
	}
	if p.onto, err = remote.Fetched(ctx); err != nil {
		return p, err
	}
	if err := refusalOf(m.Repo, remote, p.onto.Records); err != nil {
		return p, err
	}
	p.leases = remote.Leases(p.onto)
	var unsent []gitstore.ID
	p.outbox, unsent, err = remote.Outbox(ctx, m.Index.Tips().Shared, p.onto.Records)
	if err != nil || len(unsent) == 0 {
		return p, err
	}
	earlier, err := earlierRevisions(ctx, m.Index, setOf(unsent))
	if err != nil {
		return p, err
	}
	p.loose = earlier.loose
	items := make([]Item, 0, len(unsent))
	err = inChunks(ctx, m.Index, unsent, func(entries []index.Entry) error {
		reasons, err := reasonsToHold(ctx, m, entries, earlier.home, heads)
		for _, e := range entries {
			items = append(items, itemOf(e, reasons[e.ID]))
		}
		return err
	})
	if err != nil {
		return p, err
	}
	holdIdleLinks(items)
	slices.SortFunc(items, func(a, b Item) int { return cmp.Or(cmp.Compare(a.micros, b.micros), cmp.Compare(a.ID, b.ID)) })
	p.Send = slices.DeleteFunc(items, func(item Item) bool {
		if item.Why != "" {
			p.Held = append(p.Held, item)
		}
		return item.Why != ""
	})
	return p, nil
}

// reasonsToHold judges each record by itself. Home has the earlier revisions of forgotten records.
func reasonsToHold(ctx context.Context, m *memory.Memory, entries []index.Entry, home map[gitstore.ID]bool, heads map[string]string) (map[gitstore.ID]Reason, error) {
	seen, err := trace.SeenBy(ctx, m, entries, heads)
	if err != nil {
		return nil, err
	}
	untracked, err := namingUntracked(ctx, m, entries)
	reasons := map[gitstore.ID]Reason{}
	for _, e := range entries {
		switch {
		case e.Forgotten:
			reasons[e.ID] = Forgotten
		case home[e.ID] && e.Text != "":
			reasons[e.ID] = EarlierRevision
		case !seen[e.ID] && (e.Kind == gitstore.Link || e.Branch == ""): // a link has its commit's subjects and paths
			reasons[e.ID] = UnpushedCommit
		case !seen[e.ID]:
			reasons[e.ID] = UnpushedBranch
		case untracked[e.ID]:
			reasons[e.ID] = UntrackedFile
		}
	}
	return reasons, err
}

func itemOf(e index.Entry, why Reason) Item {
	_, handsOver := handoff.Of(e.Record)
	isStatement := slices.Contains(memory.StatementKinds(), e.Kind) && e.Text != ""
	isBookkeeping := e.Kind == gitstore.Link || e.Kind == gitstore.Snapshot && !handsOver
	return Item{
		ID: e.ID, Branch: e.Branch, Why: why, ByAgent: e.Text != "" && !isBookkeeping && hasAgentsWords(e.Record),
		micros:    e.Time.UnixMicro(),
		statement: isStatement && !e.Inferred || handoff.Approved(e.Record),
		awaited:   !isBookkeeping && e.Live(),
		ties:      index.LinkOf(e.Record).All(),
	}
}

// hasAgentsWords reports whether an agent or a model wrote any of a record, whoever then stored it.
func hasAgentsWords(r gitstore.Record) bool {
	switch {
	case r.Origin != gitstore.Person, r.Kind == gitstore.Article, r.Kind == gitstore.LogEntry:
		return true
	case handoff.Approved(r): // the user has read each word, and made it theirs
		return false
	case r.Kind == gitstore.Snapshot: // a person's note takes the agents' to-dos with it
		var todos struct{ Pending, Done []string }
		return json.Unmarshal(r.Detail, &todos) == nil && len(todos.Pending)+len(todos.Done) > 0
	}
	return r.Inferred && r.Kind != gitstore.Project
}

// holdIdleLinks holds each link none of whose records goes or has gone, for the reason that its first one is held.
func holdIdleLinks(items []Item) {
	why := map[gitstore.ID]Reason{}
	for _, item := range items {
		if item.Why != "" {
			why[item.ID] = item.Why
		}
	}
	goes := func(id gitstore.ID) bool { return why[id] == "" }
	for i, item := range items {
		if item.Why == "" && len(item.ties) > 0 && !slices.ContainsFunc(item.ties, goes) {
			items[i].Why = why[item.ties[0]]
		}
	}
}
