package memory

import (
	"slices"

	"github.com/git-know/git-know/gitstore"
)

// Sealed returns a shared record as [Draft.AddAsGiven] would store it, with its id.
func (d *Draft) Sealed(r gitstore.Record) (gitstore.Record, error) {
	r.Replaces = slices.Compact(slices.Sorted(slices.Values(r.Replaces)))
	return d.stores[false].Seal(r)
}

// AddAsGiven adds a record without saying who wrote it or where, so that
// every clone that derives it from the same source gives it the same id. It is
// for imported records, which have no note.
func (d *Draft) AddAsGiven(r gitstore.Record, private bool) (gitstore.Record, error) {
	r, err := d.Sealed(r)
	switch {
	case err != nil:
	case private:
		d.private = append(d.private, r)
	default:
		d.shared = append(d.shared, r)
	}
	return r, err
}
