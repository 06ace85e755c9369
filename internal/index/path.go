package index

import "path/filepath"

// Path returns the index's file.
func (ix *Index) Path() string { return filepath.Join(ix.repo.StateDir(), "cache", fileName) }
