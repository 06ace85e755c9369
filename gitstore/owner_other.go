//go:build !unix && !windows

package gitstore

import "io/fs"

// ownedByUser cannot tell here, which leaves the question to git.
func ownedByUser(string, fs.FileInfo) bool { return false }
