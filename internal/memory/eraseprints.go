package memory

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/safefile"
)

// printsKey is the key of the private receipts that hold prints.
const printsKey = "erased"

type printsDetail struct {
	Prints  []erased.Print `json:"prints"`
	Fetched bool           `json:"fetched,omitempty"` // they come from another clone's erasure
}

func holdsPrints(r gitstore.Record) bool { return r.Kind == gitstore.Receipt && r.Key == printsKey }

func printReceipts() index.Query {
	return index.Query{Keys: []string{printsKey}, Kinds: []gitstore.Kind{gitstore.Receipt}, Private: true}
}

func (d *Draft) addPrints(prints []erased.Print, by eraser) error {
	const perRecord = 10
	for chunk := range slices.Chunk(prints, perRecord) {
		detail, err := json.Marshal(printsDetail{chunk, by.fetched})
		if err != nil {
			return err
		}
		r, err := gitstore.Reseal(gitstore.Record{Kind: gitstore.Receipt, Key: printsKey, Text: "Hashes of erased text", Detail: detail,
			Time: d.clock, Author: by.author, Origin: by.origin})
		if err != nil {
			return err
		}
		d.addSealed(r, true)
	}
	return nil
}

// A printSet is a receipt with its prints.
type printSet struct {
	receipt index.Entry
	printsDetail
}

func (set printSet) eraser() eraser {
	return eraser{author: set.receipt.Author, origin: set.receipt.Origin, fetched: set.Fetched}
}

type printSets []printSet

func (m *Memory) printSets(ctx context.Context) (sets printSets, err error) {
	receipts, err := m.Index.Find(ctx, printReceipts())
	for _, e := range receipts {
		set := printSet{receipt: e}
		_ = json.Unmarshal(e.Detail, &set.printsDetail) // it then has none
		sets = append(sets, set)
	}
	return sets, err
}

func (sets printSets) prints() (all []erased.Print) {
	for _, set := range sets {
		all = append(all, set.Prints...)
	}
	return all
}

// own returns the sets of the user's own erasures.
func (sets printSets) own() printSets {
	return slices.DeleteFunc(slices.Clone(sets), func(set printSet) bool { return set.Fetched })
}

// eraserOf returns the teammate who erased text that one of the records has, or else me.
func (sets printSets) eraserOf(records []Touched, me eraser) eraser {
	for _, set := range sets {
		filter := erased.NewFilter(set.Prints)
		hasText := func(t Touched) bool { return isChangedBy(filter, t.Record) }
		if set.Fetched && slices.ContainsFunc(records, hasText) {
			return set.eraser()
		}
	}
	return me
}

// isChangedBy reports whether a record has text that a filter takes out.
func isChangedBy(filter erased.Filter, r gitstore.Record) bool {
	_, changed := r.Without(filter)
	return changed
}

// refreshPrints brings the hooks' copy of the prints up to date.
func (m *Memory) refreshPrints(ctx context.Context) error {
	sets, err := m.printSets(ctx)
	if err != nil {
		return err
	}
	if len(sets) == 0 {
		return safefile.Remove(erased.PrintsFile(m.Repo.StateDir()))
	}
	return safefile.Save(erased.PrintsFile(m.Repo.StateDir()), sets.prints())
}

// dropErased takes out of a draft what has been erased, or is erased by another of its records.
// So no merge, import or second reading of a file brings a record back.
func (d *Draft) dropErased(ctx context.Context) error {
	m := d.memory
	gone, err := m.ErasedIDs(ctx)
	if err != nil {
		return err
	}
	lists := []*[]gitstore.Record{&d.fetched.Records, &d.shared, &d.private}
	for _, list := range lists {
		for _, r := range *list {
			gone[r.Erases()] = true
		}
	}
	isErased := func(r gitstore.Record) bool { return gone[r.ID] && r.Text != "" }
	// What was sealed here has passed the filter, but not what a merge or an import brings.
	filter := erased.Load(m.Repo.StateDir())
	hasErasedText := func(r gitstore.Record) bool { return isChangedBy(filter, r) && !holdsPrints(r) }
	needsScan := false
	for _, list := range lists {
		*list = slices.DeleteFunc(slices.Clone(*list), isErased)
		needsScan = needsScan || slices.ContainsFunc(*list, hasErasedText)
	}
	if needsScan && m.rehearsed == nil {
		return m.scanChore().Owe()
	}
	return nil
}
