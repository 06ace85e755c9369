//go:build !linux

package gitstore

import "time"

func born(string) (time.Time, bool) { return time.Time{}, false }
