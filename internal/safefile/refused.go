package safefile

import (
	"errors"
	"io/fs"
	"syscall"
)

// Refused reports whether a write failed because this process may not write there. Sandboxes say so in several ways.
func Refused(err error) bool {
	return errors.Is(err, syscall.EROFS) || errors.Is(err, fs.ErrPermission)
}
