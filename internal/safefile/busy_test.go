package safefile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestWhenFree(t *testing.T) {
	busy, broken := errors.New("busy"), errors.New("broken")
	for _, c := range []struct {
		name     string
		failures int
		with     error
		attempts int
		want     error
	}{
		{"free", 0, nil, 1, nil},
		{"freed", 3, busy, 4, nil},
		{"never freed", 100, busy, 10, busy},
		{"another error", 1, broken, 1, broken},
	} {
		attempts := 0
		err := whenFree(func(err error) bool { return errors.Is(err, busy) }, func() error {
			if attempts++; attempts <= c.failures {
				return c.with
			}
			return nil
		})
		if !errors.Is(err, c.want) || attempts != c.attempts {
			t.Errorf("%s: %v after %d attempts, want %v after %d", c.name, err, attempts, c.want, c.attempts)
		}
	}
}

// Only Windows can fail this.
func TestWriteWaitsForAReader(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	if err := Write(path, []byte("old"), Private); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(5*time.Millisecond, func() { _ = reader.Close() })
	if err := Write(path, []byte("new"), Private); err != nil || !Holds(path, []byte("new")) {
		t.Errorf("the file was not replaced: %v", err)
	}
}
