package safefile

import (
	"io/fs"
	"os"
	"strconv"
	"time"
)

// A Stamp changes when its file does, and costs no reading. A file that is not there has the zero Stamp.
type Stamp struct {
	Size     int64
	Modified int64 // in Unix nanoseconds
	Mode     fs.FileMode
}

// StampOf is for a caller that has asked the file system already, or must not follow a link.
func StampOf(info fs.FileInfo) Stamp {
	return Stamp{info.Size(), info.ModTime().UnixNano(), info.Mode()}
}

// Stat returns the stamp of a file, or of the file that a link leads to.
func Stat(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}
	}
	return StampOf(info)
}

// Exists reports whether there was a file.
func (s Stamp) Exists() bool { return s != Stamp{} }

// String returns SIZE@NANOS. Sessions' records hold this form, so it cannot change.
func (s Stamp) String() string {
	return strconv.FormatInt(s.Size, 10) + "@" + strconv.FormatInt(s.Modified, 10)
}

// Settled reports whether what was read of the file since began may be cached under this stamp.
// One that changed within a tick of the file system's clock could change again and keep its stamp.
func (s Stamp) Settled(began time.Time) bool {
	tick := 20 * time.Millisecond
	if s.Modified%int64(time.Second) == 0 { // a file system that counts in seconds
		tick = 2 * time.Second
	}
	modified := time.Unix(0, s.Modified)
	return modified.Before(began.Add(-tick)) || modified.After(time.Now().Add(tick))
}
