package gitstore

import (
	"context"
	"errors"
	"maps"
	"slices"
)

// An Outbox is what the shared store has and a remote lacks. It holds the
// names of the files and not their content, since a first push has them all.
type Outbox struct {
	records map[ID]blob
	newer   []blob // files of a later version, which are passed on unread
}

// Outbox returns what the shared store's commit ours has, and the fetched commit theirs lacks.
func (remote Remote) Outbox(ctx context.Context, ours, theirs string) (Outbox, error) {
	s := remote.repo.Shared()
	blobs, err := s.lacking(ctx, theirs, ours, MaxIncoming)
	if err != nil {
		return Outbox{}, err
	}
	o := Outbox{records: make(map[ID]blob, len(blobs))}
	err = s.readBlobs(ctx, blobs, func(b blob, file []byte) error {
		switch record, err := b.parse(file); {
		case err == nil:
			o.records[record.ID] = b
		case errors.Is(err, errNewer) && b.holds(file):
			o.newer = append(o.newer, b)
		}
		return nil
	})
	return o, err
}

// IDs lists the records, in no order.
func (o Outbox) IDs() []ID { return slices.Collect(maps.Keys(o.records)) }

// Has reports whether a record is one of them.
func (o Outbox) Has(id ID) bool {
	_, has := o.records[id]
	return has
}

// Unread counts the files of a later version, which go with every parcel.
func (o Outbox) Unread() int { return len(o.newer) }

// Parcel packs some of the records for [Writer.Propose]. Those that are given whole are the ones that its commit message can name.
func (o Outbox) Parcel(whole []Record, others []ID) Parcel {
	p := Parcel{Records: whole, stored: slices.Grow(slices.Clone(o.newer), len(others))}
	for _, id := range others {
		p.stored = append(p.stored, o.records[id])
	}
	return p
}
