package safefile

import (
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"
)

func TestAWaiterGivesUpOnASilentHolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		holder := flock.New(filepath.Join(t.TempDir(), "lock"))
		if err := holder.Lock(); err != nil {
			t.Fatal(err)
		}
		if _, err := Lock(t.Context(), holder.Path()); !errors.Is(errors.Join(err, holder.Unlock()), ErrStuck) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAWaiterOutwaitsABusyHolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "lock")
		unlock, err := Lock(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		time.AfterFunc(silence+2*heartbeat, unlock)
		unlockSecond, err := Lock(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		unlockSecond()
	})
}
