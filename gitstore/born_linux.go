package gitstore

import (
	"time"

	"golang.org/x/sys/unix"
)

// born returns when a file was created, if its file system knows.
func born(path string) (time.Time, bool) {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_BTIME, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return time.Time{}, false
	}
	return time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)), true
}
