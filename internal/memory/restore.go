package memory

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
)

// Restored counts the records of a backup, or of the private remote.
type Restored struct {
	Shared, Private int // those that were added
	Known           int
	Erased, Expired int // those that were left out
}

// A restoring merges a vault's records into the stores that they came from.
type restoring struct {
	*Memory
	vault   *gitstore.Vault
	isOwn   bool // the user wrote the vault, so its marks say what was fetched
	expiry  expiry
	erasure map[gitstore.ID]gitstore.ID // by the record that it erases
	blanks  map[bool][]gitstore.Record  // by privacy
	Restored
}

// Restore merges what a vault has read. It checks all of it before it stores any, and
// if it is cut short, repeating it does the rest. IsOwn says that the user wrote it.
func (m *Memory) Restore(ctx context.Context, vault *gitstore.Vault, isOwn bool) (Restored, error) {
	r := restoring{Memory: m, vault: vault, isOwn: isOwn, erasure: map[gitstore.ID]gitstore.ID{}, blanks: map[bool][]gitstore.Record{}}
	if missing, err := r.survey(ctx); err != nil || missing == 0 {
		return r.Restored, err
	}
	names, err := m.Index.FindIDs(ctx, liveNames())
	if err != nil {
		return Restored{}, err
	}
	if err := m.VouchForOwn(ctx); err != nil { // before another machine's marks arrive
		return Restored{}, err
	}
	if err := r.storeAll(ctx); err != nil {
		return r.Restored, fmt.Errorf("%w\nSome records may be stored; run this again for the rest", err)
	}
	return r.Restored, m.Write(ctx, func(d *Draft) error { return d.dropGuessAmong(ctx, names) })
}

func (m *Memory) storeFor(private bool) *gitstore.Store {
	if private {
		return m.Repo.Private()
	}
	return m.Repo.Shared()
}

// survey reads all that is missing here, for what decides whether each record may come.
func (r *restoring) survey(ctx context.Context) (missing int, err error) {
	if r.expiry, err = r.newExpiry(ctx); err != nil {
		return 0, err
	}
	for _, private := range []bool{true, false} {
		known, err := r.vault.ReadMissing(ctx, r.storeFor(private), func(p gitstore.Parcel) error {
			missing += p.Size()
			for _, record := range p.Records {
				r.expiry.note(record)
				if record.Text == "" {
					r.blanks[private] = append(r.blanks[private], record)
				}
			}
			return nil
		})
		if r.Known += known; err != nil {
			return 0, err
		}
	}
	return missing, nil
}

// storeAll keeps an order in which a kill does no harm. What forgets or erases a record comes
// before it, and so does the private link that marks it as fetched.
func (r *restoring) storeAll(ctx context.Context) error {
	for _, private := range []bool{true, false} {
		for blanks := range slices.Chunk(r.blanks[private], chunkSize) {
			if err := r.storeParcel(ctx, gitstore.Parcel{Records: blanks}, private); err != nil {
				return err
			}
		}
	}
	erased, err := r.Index.Erased(ctx)
	if err != nil {
		return err
	}
	for _, e := range erased {
		r.erasure[e.ID] = e.By
	}
	for _, private := range []bool{true, false} {
		_, err := r.vault.ReadMissing(ctx, r.storeFor(private), func(p gitstore.Parcel) error {
			p.Records = slices.DeleteFunc(p.Records, func(record gitstore.Record) bool { return record.Text == "" })
			return r.storeParcel(ctx, p, private)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *restoring) storeParcel(ctx context.Context, p gitstore.Parcel, private bool) error {
	var erased []gitstore.Record
	p.Records = slices.DeleteFunc(p.Records, func(record gitstore.Record) bool {
		switch {
		case r.erasure[record.ID] != "":
			erased = append(erased, record)
		case private && r.expiry.hasPassed(record):
			r.Expired++
		case !r.isOwn && !mayComeFromOthers(record, private):
		default:
			return false
		}
		return true
	})
	r.Erased += len(erased)
	if err := r.learnErased(ctx, erased, r.erasure); err != nil {
		return err
	}
	if private {
		r.Private += p.Size()
	} else {
		r.Shared += p.Size()
	}
	if r.IsRehearsing() { // which would keep them all in memory
		return nil
	}
	return r.Write(ctx, func(d *Draft) error {
		d.addParcel(p, private)
		if r.isOwn {
			return nil
		}
		if _, err := d.KeepRules(ctx, p.Records); err != nil {
			return err
		}
		return d.MarkFetched(p.Records)
	})
}

// mayComeFromOthers is false for what would make another person's word the user's.
func mayComeFromOthers(r gitstore.Record, private bool) bool {
	if private {
		return !slices.Contains([]index.How{index.Confirms, index.Releases, index.Own}, index.LinkOf(r).How)
	}
	return CheckFetched(r) == nil
}

func liveNames() index.Query { return index.Query{Kinds: []gitstore.Kind{gitstore.Project}} }

// dropGuessAmong forgets the name that init took from this clone's directory, if one has joined the earlier names.
func (d *Draft) dropGuessAmong(ctx context.Context, earlier []gitstore.ID) error {
	names, err := d.memory.Index.Find(ctx, liveNames())
	isNew := func(e index.Entry) bool { return !slices.Contains(earlier, e.ID) }
	if err != nil || !slices.ContainsFunc(names, isNew) {
		return err
	}
	stays := func(e index.Entry) bool { return isNew(e) || !e.Inferred || e.Fetched || !d.memory.Mine(e.Record) }
	return d.Forget(slices.DeleteFunc(names, stays)...)
}

// VouchForOwn notes, in the private store, which shared records the user made here. Their other
// clones get the same records from the team's remote, and would go on taking them for fetched.
func (m *Memory) VouchForOwn(ctx context.Context) error {
	me, err := m.Author()
	if err != nil {
		return err
	}
	return m.Write(ctx, func(d *Draft) error {
		ids, err := m.Index.Unmarked(ctx, me.Email)
		if err != nil {
			return err
		}
		return d.mark(index.Own, ids)
	})
}
