package gitstore

import (
	"context"
	"encoding/hex"
	"fmt"
	"strings"
)

// recordDepth is how many directories a record's file is in.
const recordDepth = 3

// A comparison walks two commits' trees, a level at a time. Git diff-tree will not do
// for a fetched one, since it holds the whole difference in memory before it prints any.
type comparison struct {
	hashSize, limit int

	next                  []dirPair // the directories of the level below that differ
	files                 []blob
	directories, misnamed int
	bytesRead             int
}

// A dirPair is one directory in both commits. From is "" if that commit lacks it.
type dirPair struct{ path, from, to string }

// lacking lists up to limit files that commit to has, and that commit from, which may be "",
// lacks or has in another form. It stops at the first sign that they are junk.
func (s *Store) lacking(ctx context.Context, from, to string, limit int) ([]blob, error) {
	if to == "" || from == to {
		return nil, nil
	}
	root := dirPair{to: to + "^{tree}"}
	if from != "" {
		root.from = from + "^{tree}"
	}
	c := comparison{hashSize: len(to) / 2, limit: limit, next: []dirPair{root}}
	for len(c.next) > 0 {
		if err := c.readLevel(ctx, s); err != nil {
			return nil, err
		}
	}
	return c.files, nil
}

func (c *comparison) readLevel(ctx context.Context, s *Store) error {
	var trees []string
	var dirs []*dirPair // of each tree
	for i, dir := range c.next {
		if dir.from != "" {
			trees, dirs = append(trees, dir.from), append(dirs, nil)
		}
		trees, dirs = append(trees, dir.to), append(dirs, &c.next[i])
	}
	c.next = nil
	var from []byte
	return s.git.readObjects(ctx, trees, maxTreeBytes, func(i int, tree []byte) error {
		c.bytesRead += len(tree)
		switch {
		case tree == nil:
			return fmt.Errorf("the tree %s is missing; `git fsck` says more", trees[i])
		case len(tree) > maxTreeBytes, c.bytesRead > maxIncomingBytes:
			return fmt.Errorf("%w: its directories are too large", ErrUnfit)
		case dirs[i] == nil:
			from = tree
			return nil
		case dirs[i].from == "":
			from = nil
		}
		return c.compare(dirs[i].path, from, tree)
	})
}

func (c *comparison) compare(dir string, from, to []byte) error {
	before := map[string]treeEntry{}
	for entry := range entriesOf(from, c.hashSize) {
		before[entry.name] = entry
	}
	for entry := range entriesOf(to, c.hashSize) {
		if old := before[entry.name]; old != entry {
			c.add(dir, old, entry)
		}
		if err := c.check(len(entry.name)); err != nil {
			return err
		}
	}
	return nil
}

// add takes a directory that lies deeper than any record for one invalid file.
func (c *comparison) add(dir string, old, entry treeEntry) {
	object := hex.EncodeToString([]byte(entry.hash))
	if entry.isDir && strings.Count(dir, "/") < recordDepth {
		pair := dirPair{path: dir + entry.name + "/", to: object}
		if old.isDir {
			pair.from = hex.EncodeToString([]byte(old.hash))
		}
		c.next = append(c.next, pair)
		c.directories++
		return
	}
	file := blob{path: dir + entry.name, object: object}
	c.files = append(c.files, file)
	if !file.namesRecord() {
		c.misnamed++
	}
}

func (c *comparison) check(nameLength int) error {
	const longestName = 255
	switch {
	case nameLength > longestName:
		return fmt.Errorf("%w: a name in it is too long", ErrUnfit)
	case c.directories > maxDirectories:
		return fmt.Errorf("%w: it has over %d directories", ErrUnfit, maxDirectories)
	case c.misnamed > maxInvalid:
		return errTooManyInvalid
	case len(c.files) > max(c.limit, MaxIncoming): // below that, another caller may take more
		return fmt.Errorf("%w: %w: the limit is %d at a time", ErrUnfit, ErrTooMany, c.limit)
	case len(c.files) > c.limit:
		return fmt.Errorf("%w: the limit is %d at a time", ErrTooMany, c.limit)
	}
	return nil
}
