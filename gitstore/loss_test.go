package gitstore

import "testing"

func TestARestartOnPurposeIsNoLoss(t *testing.T) {
	w, repo := newRepo(t)
	lose := func(text string) Record {
		r, err := decide(t, repo, text, nil)
		w.Check(err)
		w.Git("update-ref", "-d", recordsRef)
		return r
	}
	erased, kept := lose("Lost, then erased"), lose("Lost")
	dropped, err := decide(t, repo, "Dropped on purpose", nil)
	w.Check(err)

	writer, err := repo.Lock(t.Context())
	w.Check(err)
	defer writer.Unlock()
	w.Check(writer.RestartShared(t.Context(), []ID{erased.ID, dropped.ID}))
	w.Check(repo.NoticeLoss(t.Context(), nil))
	if lost := repo.Lost(); len(lost) != 1 || lost[0].ID != kept.ID {
		t.Errorf("lost %v, want only %s", lost, kept.ID)
	}
}
