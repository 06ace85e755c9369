package session

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/git-know/git-know/gitstore"
)

// File returns the file of the work tree that a call read or changed, if there is one.
func (c Call) File(repo *gitstore.Repo) (string, bool) {
	if !slices.Contains([]string{"Read", "Edit", "MultiEdit", "NotebookEdit", "Write"}, c.Tool) {
		return "", false
	}
	in := decodeFields(c.Input)
	path := cmp.Or(in.FilePath, in.NotebookPath)
	if path == "" {
		return "", false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.Dir, path)
	}
	return repo.Rel(path)
}

// Line returns the command of a call to the shell.
func (c Call) Line() string { return decodeFields(c.Input).Command }
