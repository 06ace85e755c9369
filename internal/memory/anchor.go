package memory

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/git-know/git-know/internal/plain"
)

// Anchor turns a path that is absolute or relative to dir into a repository-relative one.
func (m *Memory) Anchor(dir, path string) (string, error) {
	abs := path
	if !filepath.IsAbs(path) {
		abs = filepath.Join(dir, path)
	}
	rel, ok := m.Repo.Rel(abs)
	if !ok || path == "" {
		return "", fmt.Errorf("the file %q is outside the work tree; a record can name only files in it", path)
	}
	return rel, nil
}

// AnchorOfFile is Anchor for a path that may end in a position: a.go:3 means a.go, unless a file has that very name.
func (m *Memory) AnchorOfFile(dir, path string) (string, error) {
	anchor, err := m.Anchor(dir, path)
	if bare := plain.WithoutPosition(path); err == nil && bare != path && !m.onDisk(anchor) {
		return m.Anchor(dir, bare)
	}
	return anchor, err
}

func (m *Memory) onDisk(anchor string) bool {
	_, err := os.Lstat(m.Repo.Abs(anchor))
	return err == nil
}

// IsKnownPath reports whether an anchor is in the work tree, in git's index, or anywhere in HEAD's history.
func (m *Memory) IsKnownPath(ctx context.Context, anchor string) (bool, error) {
	if m.onDisk(anchor) {
		return true, nil
	}
	if tracked, err := m.Repo.Tracked(ctx, anchor); tracked || err != nil {
		return tracked, err
	}
	added, err := m.Repo.FirstAdded(ctx, m.At.Head, anchor)
	return len(added) > 0, err
}
