//go:build !windows

package safefile

// isInUse is never so here, where an open file stands in nobody's way.
func isInUse(error) bool { return false }
