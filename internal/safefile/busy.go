package safefile

import (
	"os"
	"time"
)

// Windows neither replaces, moves nor deletes a file that another process has open, and does not open one
// that is being replaced. Hooks, editors and virus scanners keep a file for moments, so each is waited for.
const (
	firstPause = time.Millisecond
	lastPause  = 256 * time.Millisecond // which makes half a second in all
)

// whenFree repeats an attempt for as long as it fails because its file is in use, within the limit.
func whenFree(inUse func(error) bool, attempt func() error) error {
	err := attempt()
	for pause := firstPause; pause <= lastPause && inUse(err); pause *= 2 {
		time.Sleep(pause)
		err = attempt()
	}
	return err
}

// Rename is os.Rename, but waits a moment for a file that is in use.
func Rename(from, to string) error {
	return whenFree(isInUse, func() error { return os.Rename(from, to) })
}

func readFile(path string) (data []byte, err error) {
	err = whenFree(isInUse, func() error {
		data, err = os.ReadFile(path)
		return err
	})
	return data, err
}
