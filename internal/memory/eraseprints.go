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

func printsIn(r gitstore.Record) (detail printsDetail) {
	_ = json.Unmarshal(r.Detail, &detail) // it then has none
	return detail
}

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

// refreshPrints brings the hooks' copy of the prints up to date, and returns those of the user's own erasures.
func (m *Memory) refreshPrints(ctx context.Context) (own []erased.Print, err error) {
	receipts, err := m.Index.Find(ctx, printReceipts())
	if err != nil {
		return nil, err
	}
	if len(receipts) == 0 {
		return nil, safefile.Remove(m.Repo.PrintsFile())
	}
	var all []erased.Print
	for _, e := range receipts {
		detail := printsIn(e.Record)
		all = append(all, detail.Prints...)
		if !detail.Fetched {
			own = append(own, detail.Prints...)
		}
	}
	return own, safefile.Save(m.Repo.PrintsFile(), all)
}

// dropErased takes out of a draft what has been erased, or is erased by another of its records.
// So no merge, import or second reading of a file brings a record back.
func (d *Draft) dropErased(ctx context.Context) error {
	m := d.memory
	known, err := m.Index.Erased(ctx)
	if err != nil {
		return err
	}
	gone := map[gitstore.ID]bool{}
	for _, e := range known {
		gone[e.ID] = true
	}
	lists := []*[]gitstore.Record{&d.fetched.Records, &d.shared, &d.private}
	for _, list := range lists {
		for _, r := range *list {
			gone[r.Erases()] = true
		}
	}
	filter, looksAgain := m.Repo.Erased(), false
	for _, list := range lists {
		*list = slices.DeleteFunc(slices.Clone(*list), func(r gitstore.Record) bool { return gone[r.ID] && r.Text != "" })
		// What was sealed here has passed the filter, but not what a merge or an import brings.
		looksAgain = looksAgain || slices.ContainsFunc(*list, func(r gitstore.Record) bool {
			_, quotes := r.Without(filter)
			return quotes && !holdsPrints(r)
		})
	}
	if looksAgain && m.rehearsed == nil {
		return m.scanChore().Owe()
	}
	return nil
}
