//go:build unix

package gitstore

import (
	"io/fs"
	"os"
	"syscall"
)

func ownedByUser(_ string, info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
