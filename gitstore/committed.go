package gitstore

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
)

// Committed says, of each version, whether its commit has its path. It reads trees and no file, so a blobless clone needs no network.
func (r *Repo) Committed(ctx context.Context, versions []Version) (map[Version]bool, error) {
	const maxTree = 64 << 20
	byTree := map[string][]Version{}
	for _, v := range versions {
		if IsObjectName(v.Commit) && !strings.ContainsAny(v.Path, "\n\x00") { // a line is a name, so such a file goes missing
			dir, _ := path.Split(v.Path)
			byTree[v.Commit+":"+dir] = append(byTree[v.Commit+":"+dir], v)
		}
	}
	trees := slices.Collect(maps.Keys(byTree))
	exists := map[Version]bool{}
	err := r.git.readObjects(ctx, trees, maxTree, func(i int, tree []byte) error {
		asked := byTree[trees[i]]
		names := map[string]bool{}
		for entry := range entriesOf(tree, len(asked[0].Commit)/2) {
			names[entry.name] = true
		}
		for _, v := range asked {
			exists[v] = names[path.Base(v.Path)]
		}
		return nil
	})
	return exists, err
}
