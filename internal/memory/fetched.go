package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
)

// CheckFetched refuses a record that no git know would have shared.
func CheckFetched(r gitstore.Record) error {
	const limit = 3 * MaxText // redaction can lengthen a text
	switch {
	case r.Kind == gitstore.Activity:
		return errors.New("an activity is never shared")
	case r.Kind == gitstore.Turn:
		return errors.New("a turn is never shared")
	case slices.Contains([]index.How{index.Releases, index.Fetched, index.Own}, index.LinkOf(r).How):
		return errors.New("such a link is never shared")
	case r.Kind != gitstore.Rule && slices.ContainsFunc(r.Replaces, isRuleID):
		return fmt.Errorf("a %s cannot replace a rule", r.Kind)
	case r.Text == "" && r.Replaces[0][0] != r.ID[0]: // an id starts with its kind's letter
		return fmt.Errorf("a %s cannot forget a record of another kind", r.Kind)
	case slices.Contains(StatementKinds(), r.Kind) && (plain.Len(r.Text) > limit || plain.Len(r.Reason) > limit):
		return fmt.Errorf("its text is far over the limit of %d characters", MaxText)
	case len(r.Author.Name+r.Author.Email+r.Branch+r.Session) > MaxText || len(r.Files) > 10*maxAnchors:
		return errors.New("its author, branch or list of files is too long")
	}
	return nil
}

func isRuleID(id gitstore.ID) bool { return strings.HasPrefix(string(id), "R") }

// MarkFetched notes, in the private store, those of a merge's records whose author does not show that they came
// from elsewhere. Anyone who can push can write any name, the user's too. It works before git has an identity.
func (d *Draft) MarkFetched(records []gitstore.Record) error {
	var ids []gitstore.ID
	for _, r := range records {
		// Every rule is marked, since the user may take up its address later.
		isInDoubt := d.memory.Mine(r) || !isPlainAddress(r.Author.Email) || r.Kind == gitstore.Rule
		if isInDoubt && r.Kind != gitstore.Link {
			ids = append(ids, r.ID)
		}
	}
	return d.mark(index.Fetched, ids)
}

// mark adds private links that say where records came from.
func (d *Draft) mark(how index.How, ids []gitstore.ID) error {
	for some := range slices.Chunk(ids, 10_000) {
		mark, err := linkRecord(index.Link{How: how, Records: some})
		if err != nil {
			return err
		}
		mark.Author, _ = d.memory.Author()
		mark.Time, mark.Origin = d.clock, d.memory.Actor.Origin
		if mark, err = d.stores[true].Seal(mark); err != nil {
			return err
		}
		d.private = append(d.private, mark)
	}
	return nil
}

// isKeptRule reports whether a record is a copy that KeepRules made.
func isKeptRule(e index.Entry) bool { return e.Kind == gitstore.Rule && e.Private && e.Reason != "" }

// KeepRules makes a private copy of each rule that the user wrote or confirmed and that a merge's records
// withdraw or replace, and returns the copies. So the team's records are the same in every clone, and
// still only the user ends their own orders. An erasure is the exception, and gives notice itself.
func (d *Draft) KeepRules(ctx context.Context, records []gitstore.Record) (kept []gitstore.Record, err error) {
	m := d.memory
	endedBy := map[gitstore.ID]gitstore.Record{}
	var erased []gitstore.ID
	for _, r := range records {
		for _, old := range r.Replaces {
			if isRuleID(old) {
				endedBy[old] = r
			}
		}
		if id := r.Erases(); id != "" {
			erased = append(erased, id)
		}
	}
	if len(endedBy) == 0 {
		return nil, nil
	}
	rules, err := m.Index.Find(ctx, index.Query{Kinds: []gitstore.Kind{gitstore.Rule}})
	if err != nil {
		return nil, err
	}
	for _, rule := range slices.Backward(rules) {
		by, ends := endedBy[rule.ID]
		if !ends || !m.isUsers(rule) || slices.Contains(erased, rule.ID) {
			continue
		}
		reason := "kept here, though a fetched record by " + authorOf(by) + " withdrew it"
		copied, err := d.Add(gitstore.Record{Kind: gitstore.Rule, Origin: gitstore.Person, Text: rule.Text, Reason: reason}, true, rule)
		if err != nil {
			return nil, err
		}
		kept = append(kept, copied)
	}
	return kept, nil
}
