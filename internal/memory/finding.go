package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/text"
)

const maxAnchors = 100

// FindingKinds are the kinds of a [Finding].
func FindingKinds() []gitstore.Kind {
	return []gitstore.Kind{gitstore.Decision, gitstore.Rejection, gitstore.Lesson}
}

// A Finding is a decision, a rejection or a lesson, before it is recorded.
type Finding struct {
	Kind     gitstore.Kind
	Text     string
	Reason   string
	Files    []string // its anchors, repository-relative; with none, those of what it replaces
	Rejects  []string // the alternatives that a decision turned down
	Replaces []string // ids, or prefixes of them
	Global   bool
	Private  bool
}

func (f Finding) check() error {
	err := CheckText(string(f.Kind), f.Text)
	if plain.Line(f.Reason) != "" {
		err = errors.Join(err, CheckText("reason", f.Reason))
	}
	for _, alternative := range f.Rejects {
		err = errors.Join(err, CheckText("rejected alternative", alternative))
	}
	if len(f.Files) > maxAnchors {
		err = errors.Join(err, fmt.Errorf("%d files are over the limit of %d; name their directory", len(f.Files), maxAnchors))
	}
	return err
}

func (f Finding) record(onDefaultBranch bool) gitstore.Record {
	return gitstore.Record{
		Kind: f.Kind, Text: strings.TrimSpace(f.Text), Reason: strings.TrimSpace(f.Reason),
		Files:  sortedSet(f.Files),
		Global: f.Kind == gitstore.Decision && (f.Global || onDefaultBranch),
	}
}

func sortedSet(paths []string) []string { return slices.Compact(slices.Sorted(slices.Values(paths))) }

// anchorsOf returns the anchors that a replacement inherits from some records.
func anchorsOf(entries []index.Entry) (anchors []string) {
	for _, e := range entries {
		anchors = append(anchors, e.Files...)
	}
	anchors = sortedSet(anchors)
	return anchors[:min(len(anchors), maxAnchors)]
}

// Recorded is the outcome of [Memory.Record].
type Recorded struct {
	Entry    index.Entry
	Rejected []index.Entry // one for each of the finding's Rejects
	Twin     *index.Entry  // an earlier record that says nearly the same
	Lapsed   []index.Entry // the alternatives that ended with the decisions which it replaces
}

// Record stores a finding, and the alternatives that it rejects, in one commit.
func (m *Memory) Record(ctx context.Context, f Finding) (Recorded, error) {
	if err := f.check(); err != nil {
		return Recorded{}, err
	}
	onDefault, err := m.onDefaultBranch(ctx)
	if err != nil {
		return Recorded{}, err
	}
	// Whether HEAD is the branch's own work cannot be told later, once it has been merged.
	ahead := background.Start(func() (bool, error) { return m.ahead(ctx, onDefault) })
	var result Recorded
	var written []gitstore.Record
	err = m.Write(ctx, func(d *Draft) error {
		replaced, err := m.replaceable(ctx, f)
		if err != nil {
			return err
		}
		if len(f.Files) == 0 {
			f.Files = anchorsOf(replaced)
		}
		if result.Lapsed, err = m.lapsing(ctx, replaced, f.Rejects); err != nil {
			return err
		}
		if result.Twin, err = m.twin(ctx, f, replaced); err != nil {
			return err
		}
		r := f.record(onDefault)
		if r.Ahead, err = ahead(); err != nil {
			return err
		}
		r, err = d.Add(r, f.Private, replaced...)
		if err != nil {
			return err
		}
		written = append(written, r)
		for _, alternative := range f.Rejects {
			reason := index.ReasonLostTo("", r.ID.Short())
			rejection := Finding{Kind: gitstore.Rejection, Text: alternative, Reason: reason, Files: f.Files}.record(onDefault)
			rejection.Ahead = r.Ahead
			rejected, err := d.Add(rejection, f.Private)
			if err != nil {
				return err
			}
			written = append(written, rejected)
		}
		return nil
	})
	if err != nil {
		return Recorded{}, err
	}
	result.Entry = m.Entry(ctx, written[0], f.Private)
	for _, r := range written[1:] {
		result.Rejected = append(result.Rejected, m.Entry(ctx, r, f.Private))
	}
	return result, nil
}

func (m *Memory) replaceable(ctx context.Context, f Finding) ([]index.Entry, error) {
	var entries []index.Entry
	for _, id := range f.Replaces {
		e, err := m.Resolve(ctx, id)
		switch {
		case err != nil:
			return nil, err
		case !slices.Contains(FindingKinds(), e.Kind):
			return nil, fmt.Errorf("%s is a %s; a %s can replace a decision, a rejection or a lesson", e.Short, e.Kind, f.Kind)
		case e.Forgotten || e.Text == "":
			return nil, fmt.Errorf("%s is forgotten, so there is nothing to replace; leave out --replaces", e.Short)
		}
		revived, err := m.chosenAfterAll(ctx, e, f.Text)
		if err != nil {
			return nil, err
		}
		entries = append(append(entries, e), revived...)
	}
	return entries, nil
}

// lapsing returns the alternatives that end with some records, but for those that are named or rejected again.
func (m *Memory) lapsing(ctx context.Context, replaced []index.Entry, rejects []string) (lapsed []index.Entry, err error) {
	for _, old := range replaced {
		alternatives, err := m.TurnedDownFor(ctx, old.ID)
		if err != nil {
			return nil, err
		}
		lapsed = append(lapsed, alternatives...)
	}
	return slices.DeleteFunc(lapsed, func(e index.Entry) bool {
		isNamed := slices.ContainsFunc(replaced, func(old index.Entry) bool { return old.ID == e.ID })
		return isNamed || slices.Contains(rejects, e.Text)
	}), nil
}

func (m *Memory) twin(ctx context.Context, f Finding, replaced []index.Entry) (*index.Entry, error) {
	words := text.Keywords(f.Text)
	if len(words) == 0 {
		return nil, nil
	}
	candidates, err := m.Index.Find(ctx, index.Query{AnyWords: words[:min(12, len(words))], Kinds: []gitstore.Kind{f.Kind}, Limit: 5})
	terms := text.TermsOf(f.Text)
	for _, e := range candidates {
		if terms.IsTwinOf(text.TermsOf(e.Text)) && !slices.ContainsFunc(replaced, func(old index.Entry) bool { return old.ID == e.ID }) {
			return &e, nil
		}
	}
	return nil, err
}

func (m *Memory) ahead(ctx context.Context, onDefaultBranch bool) (bool, error) {
	config, err := m.Config()
	if onDefaultBranch || err != nil {
		return false, err
	}
	trunk, err := m.Repo.DefaultBranch(ctx, config)
	if err != nil {
		return false, err
	}
	return m.Repo.Ahead(ctx, m.At, m.Repo.CodeRemote(ctx, config), trunk)
}

// onDefaultBranch counts any branch as the default if the repository has no such thing.
func (m *Memory) onDefaultBranch(ctx context.Context) (bool, error) {
	config, err := m.Config()
	if err != nil {
		return false, err
	}
	branch, err := m.Repo.DefaultBranch(ctx, config)
	return m.At.Branch != "" && (branch == "" || branch == m.At.Branch), err
}

// Forget withdraws records, all or none, and returns them. One that is
// already forgotten is no error.
func (m *Memory) Forget(ctx context.Context, ids []string) ([]index.Entry, error) {
	var entries []index.Entry
	err := m.Write(ctx, func(d *Draft) error {
		for _, id := range ids {
			e, err := m.Resolve(ctx, id)
			switch {
			case err != nil:
				return err
			case e.Text == "":
				return fmt.Errorf("%s only forgets another record, and that cannot be undone; record it afresh", e.Short)
			case slices.ContainsFunc(entries, func(other index.Entry) bool { return other.ID == e.ID }):
				continue
			}
			entries = append(entries, e)
			if !e.Forgotten {
				if err := d.Forget(e); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return entries, err
}
