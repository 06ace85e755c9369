package safefile

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestStampFollowsTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if Stat(path).Exists() {
		t.Error("a missing file has a stamp")
	}
	if err := os.WriteFile(path, []byte("abc"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(path, time.Time{}, time.Unix(1700000000, 0)); err != nil {
		t.Fatal(err)
	}
	before := Stat(path)
	if want := "3@1700000000000000000"; before.String() != want || !before.Exists() {
		t.Errorf("the stamp is %v, want %s", before, want)
	}
	if err := os.Chmod(path, 0o400); err != nil {
		t.Fatal(err)
	}
	if Stat(path) == before {
		t.Error("a change of mode left the stamp as it was")
	}
}

func TestSettled(t *testing.T) {
	began := time.Unix(1700000000, 500_000_000)
	for _, test := range []struct {
		name     string
		modified time.Time
		want     bool
	}{
		{"well before", began.Add(-100 * time.Millisecond), true},
		{"within a tick", began.Add(-5 * time.Millisecond), false},
		{"while it was read", began.Add(time.Millisecond), false},
		{"within a tick of whole seconds", time.Unix(1699999999, 0), false},
		{"dated in the future", time.Now().Add(24 * time.Hour), true},
		{"missing", time.Unix(0, 0), true},
	} {
		if got := (Stamp{Modified: test.modified.UnixNano()}).Settled(began); got != test.want {
			t.Errorf("%s: settled is %v", test.name, got)
		}
	}
}
