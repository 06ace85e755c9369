package recall

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/trace"
)

// AboutFiles returns the findings that are anchored at some files, at their
// former names or at a directory above them, the closest anchor first.
func (r *Recall) AboutFiles(ctx context.Context, files []string) ([]index.Entry, error) {
	const most = 100
	if len(files) == 0 {
		return nil, nil
	}
	anchors, err := trace.Anchors(ctx, r.m, files)
	if err != nil {
		return nil, fmt.Errorf("following renames: %w", err)
	}
	entries, err := r.Find(ctx, index.Query{Files: anchors, Kinds: memory.FindingKinds(), Limit: most})
	slices.SortStableFunc(entries, func(a, b index.Entry) int { return depth(b, anchors) - depth(a, anchors) })
	return entries, err
}

// depth is how many parts the longest of a record's paths has, among some anchors.
func depth(e index.Entry, anchors []string) (deepest int) {
	for _, file := range e.Files {
		if slices.Contains(anchors, file) {
			deepest = max(deepest, 1+strings.Count(file, "/"))
		}
	}
	return deepest
}
