package gitstore

import (
	"context"
)

// Outbox returns what the shared store's commit ours has and the fetched commit theirs lacks, and the ids of
// those records. Unlike [Remote.Outgoing] it keeps only their names in memory, since a first push has
// the whole store. So the parcel has no Records, and is good only for [Writer.Propose] in this repository.
func (remote Remote) Outbox(ctx context.Context, ours, theirs string) (p Parcel, ids []ID, err error) {
	s := remote.repo.Shared()
	blobs, err := s.lacking(ctx, theirs, ours, MaxIncoming)
	if err != nil {
		return Parcel{}, nil, err
	}
	err = s.readBlobs(ctx, blobs, func(b blob, file []byte) error {
		record, err := b.parse(file)
		if err != nil {
			_ = p.add(b, file) // which takes a file of a later version, and leaves an invalid one behind
			return nil
		}
		p.stored, ids = append(p.stored, b), append(ids, record.ID)
		return nil
	})
	return p, ids, err
}

// Select returns the part of a parcel from [Remote.Outbox] that has these records, and all files
// of a later version. The records that are given whole are the ones that a commit's message can name.
func (p Parcel) Select(whole []Record, others []ID) Parcel {
	wanted := setOf(others)
	selected := Parcel{Records: whole, newer: p.newer}
	for _, b := range p.stored {
		if wanted[b.id()] {
			selected.stored = append(selected.stored, b)
		}
	}
	return selected
}
