package team

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/git-know/git-know/depmap"
	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
)

// namingUntracked picks out the snapshots that name a file which is neither in their own commit nor
// on the remote. A hook lists whatever is in the work tree, and nobody meant to publish that.
func namingUntracked(ctx context.Context, m *memory.Memory, entries []index.Entry) (map[gitstore.ID]bool, error) {
	unknown := map[gitstore.ID][]string{}
	var snapshots []index.Entry
	for _, e := range entries {
		if paths := pathsIn(e.Record); len(paths) > 0 && !e.Fetched {
			snapshots, unknown[e.ID] = append(snapshots, e), paths
		}
	}
	if len(snapshots) == 0 {
		return nil, nil
	}
	places, err := placesToLook(ctx, m)
	if err != nil {
		return nil, err
	}
	for _, commitFor := range places {
		asked := map[gitstore.Version]bool{}
		for _, e := range snapshots {
			for _, path := range unknown[e.ID] {
				asked[gitstore.Version{Commit: commitFor(e), Path: path}] = true
			}
		}
		exists, err := m.Repo.Committed(ctx, slices.Collect(maps.Keys(asked)))
		if err != nil {
			return nil, err
		}
		for _, e := range snapshots {
			isThere := func(path string) bool { return exists[gitstore.Version{Commit: commitFor(e), Path: path}] }
			unknown[e.ID] = slices.DeleteFunc(unknown[e.ID], isThere)
		}
	}
	maps.DeleteFunc(unknown, func(_ gitstore.ID, paths []string) bool { return len(paths) == 0 })
	return withoutShared(ctx, m, slices.Collect(maps.Keys(unknown)))
}

// placesToLook gives the commits in which a snapshot's files may be. Those that many snapshots share come first.
func placesToLook(ctx context.Context, m *memory.Memory) ([]func(index.Entry) string, error) {
	config, err := m.Config()
	if err != nil {
		return nil, err
	}
	trunk, err := m.Repo.DefaultBranch(ctx, config)
	if err != nil {
		return nil, err
	}
	branches, err := m.Repo.Branches(ctx, m.Repo.CodeRemote(ctx, config))
	return []func(index.Entry) string{
		func(index.Entry) string { return branches[trunk].Remote },
		func(e index.Entry) string { return branches[e.Branch].Remote },
		func(e index.Entry) string { return e.Head },
	}, err
}

// withoutShared returns the set of those records that the user has not let go with `share`.
func withoutShared(ctx context.Context, m *memory.Memory, ids []gitstore.ID) (map[gitstore.ID]bool, error) {
	ties, err := m.Index.Ties(ctx, ids)
	releases := func(tie index.Tie) bool { return tie.How == index.Releases && !tie.Withdrawn }
	return setOf(slices.DeleteFunc(ids, func(id gitstore.ID) bool { return slices.ContainsFunc(ties[id], releases) })), err
}

// pathsIn lists every file that a snapshot names.
func pathsIn(r gitstore.Record) []string {
	if r.Kind != gitstore.Snapshot {
		return nil
	}
	var detail struct {
		Uncommitted []string      `json:"uncommitted"`
		Edges       []depmap.Edge `json:"edges"`
	}
	_ = json.Unmarshal(r.Detail, &detail) // one that was made here can be read
	paths := slices.Concat(r.Files, detail.Uncommitted)
	for _, edge := range detail.Edges {
		paths = append(paths, edge.From, edge.To)
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}
