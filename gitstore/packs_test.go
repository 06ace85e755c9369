package gitstore

import (
	"fmt"
	"slices"
	"testing"
)

func TestOnlyOurOwnPacksAreJoined(t *testing.T) {
	w, repo := newRepo(t)
	store := repo.Shared()
	write := func(count int) {
		for range count {
			_, err := decide(t, repo, fmt.Sprint("Decision ", len(store.packs(".pack"))), nil)
			w.Check(err)
		}
	}
	write(2)
	w.Git("repack", "-dq")
	w.Git("multi-pack-index", "write") // which makes those two of ours the user's too
	w.Git("commit", "--allow-empty", "-qm", "In a small pack of the user's")
	w.Git("repack", "-dq")
	theirs := store.packs(".pack")
	write(maxPacks)
	if !store.Fragmented() {
		t.Fatal("the store is not fragmented")
	}

	w.Check(store.Consolidate(t.Context()))
	left := store.packs(".pack")
	if len(left) != len(theirs)+1 || slices.ContainsFunc(theirs, func(pack string) bool { return !exists(pack) }) {
		t.Errorf("the user had %q, and now there are %q", theirs, left)
	}
	if len(store.ownPacks()) != 1 {
		t.Errorf("the joined pack is not known as ours: %q", store.ownPacks())
	}
	w.Git("fsck", "--full")
}
