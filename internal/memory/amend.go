package memory

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
)

// An Amendment says what to change in a finding. What is nil stays as it is.
type Amendment struct {
	ID           string // or a prefix of it
	Text, Reason *string
	Files        []string // repository-relative
	Replaces     []string // the ids of other records that it supersedes
}

func (a Amendment) appliedTo(old index.Entry) Finding {
	f := Finding{Kind: old.Kind, Text: old.Text, Reason: old.Reason, Files: old.Files, Replaces: a.Replaces}
	if a.Text != nil {
		f.Text = *a.Text
	}
	if a.Reason != nil {
		f.Reason = *a.Reason
		if _, decision := index.SplitReason(old.Reason); decision != "" && old.Kind == gitstore.Rejection { // it stays that one's alternative
			why, _ := index.SplitReason(strings.TrimSpace(f.Reason))
			f.Reason = index.ReasonLostTo(why, decision)
		}
	}
	if a.Files != nil {
		f.Files = a.Files
	}
	return f
}

// Amended is the outcome of [Memory.Amend]. If there was nothing to change, its entry is the old one.
type Amended struct {
	Recorded
	Old index.Entry
}

// Changed reports whether a replacement was recorded.
func (a Amended) Changed() bool { return a.Entry.ID != a.Old.ID }

// Amend replaces a finding with one that differs only as the amendment says. It has the
// old one's branch, commit and links, and so holds just where that did.
func (m *Memory) Amend(ctx context.Context, a Amendment) (Amended, error) {
	var result Amended
	var amended gitstore.Record
	err := m.Write(ctx, func(d *Draft) (err error) {
		if result.Old, err = m.amendable(ctx, a.ID); err != nil {
			return err
		}
		old := result.Old
		f := a.appliedTo(old)
		if err := f.check(); err != nil {
			return err
		}
		if len(f.Replaces) > 0 && old.Kind != gitstore.Decision {
			return fmt.Errorf("%s is a %s, and only a decision can replace other records", old.Short, old.Kind)
		}
		others, err := m.replaceable(ctx, f)
		if err != nil {
			return err
		}
		others = slices.DeleteFunc(others, func(e index.Entry) bool { return e.ID == old.ID || slices.Contains(old.Replaces, e.ID) })
		if len(others) == 0 && m.saysTheSame(f, old) {
			amended = old.Record
			return nil
		}
		if amended, err = d.revise(ctx, old, f, others...); err != nil {
			return err
		}
		return d.carryAlternatives(ctx, old, amended)
	})
	if err != nil {
		return Amended{}, err
	}
	result.Entry = m.Entry(ctx, amended, result.Old.Private)
	result.Rejected, err = m.TurnedDownFor(ctx, amended.ID)
	return result, err
}

func (m *Memory) amendable(ctx context.Context, id string) (index.Entry, error) {
	entries, err := m.ResolveLive(ctx, "amend", []string{id})
	if err != nil {
		return index.Entry{}, err
	}
	e := entries[0]
	if !slices.Contains(FindingKinds(), e.Kind) {
		return e, fmt.Errorf("%s is a %s; only a decision, a rejection or a lesson can be amended", e.Short, e.Kind)
	}
	return e, nil
}

func (m *Memory) saysTheSame(f Finding, old index.Entry) bool {
	sameWords := m.asStored(f.Text) == m.asStored(old.Text) && m.asStored(f.Reason) == m.asStored(old.Reason)
	return sameWords && slices.Equal(sortedSet(f.Files), sortedSet(old.Files))
}

// revise adds a finding in the place of an old record, and of some others.
func (d *Draft) revise(ctx context.Context, old index.Entry, f Finding, others ...index.Entry) (gitstore.Record, error) {
	r := gitstore.Record{
		Kind: old.Kind, Text: strings.TrimSpace(f.Text), Reason: strings.TrimSpace(f.Reason), Files: sortedSet(f.Files),
		Global: old.Global, Ahead: old.Ahead, Imported: old.Imported,
		Inferred: old.Inferred && f.Text == old.Text, // they are still a model's words
	}
	here := d.At
	d.At = old.Position
	r, err := d.Add(r, old.Private, append([]index.Entry{old}, others...)...)
	d.At = here
	if err != nil {
		return r, err
	}
	links, err := d.linksFor(ctx, old.ID, r.ID)
	if err != nil {
		return r, err
	}
	for _, link := range links {
		if link.How == index.Confirms && r.Origin != gitstore.Person { // nobody has vouched for an agent's new words
			continue
		}
		if err := d.Link(link, old.Private); err != nil {
			return r, err
		}
	}
	return r, nil
}

// linksFor returns the links of an old record to commits, made out to its successor alone.
func (d *Draft) linksFor(ctx context.Context, old, successor gitstore.ID) ([]index.Link, error) {
	ties, err := d.memory.Index.Ties(ctx, []gitstore.ID{old})
	if err != nil {
		return nil, err
	}
	var commits []string
	for _, tie := range ties[old] {
		if tie.Commit != "" {
			commits = append(commits, tie.Commit)
		}
	}
	inPlaceOfOld := func(ids []gitstore.ID) []gitstore.ID {
		if slices.Contains(ids, old) {
			return []gitstore.ID{successor}
		}
		return nil
	}
	links, err := d.memory.Index.Links(ctx, index.LinkQuery{Commits: commits})
	for i, link := range links {
		links[i].Records = inPlaceOfOld(link.Records)
		links[i].Likely = inPlaceOfOld(link.Likely)
	}
	return slices.DeleteFunc(links, func(link index.Link) bool { return len(link.All()) == 0 }), err
}
