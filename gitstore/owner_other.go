//go:build !unix

package gitstore

import "io/fs"

// ownedByUser cannot tell here, which leaves the question to git.
func ownedByUser(fs.FileInfo) bool { return false }
