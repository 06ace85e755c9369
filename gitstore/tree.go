package gitstore

import (
	"bytes"
	"iter"
)

// A treeEntry is one file or directory of a tree object.
type treeEntry struct {
	name, hash string // the hash is binary
	isDir      bool
}

// entriesOf reads a tree, each of whose entries is "MODE NAME", a zero and a hash.
func entriesOf(tree []byte, hashSize int) iter.Seq[treeEntry] {
	return func(yield func(treeEntry) bool) {
		for unread := tree; ; {
			head, rest, found := bytes.Cut(unread, []byte{0})
			if !found || len(rest) < hashSize {
				return
			}
			mode, name, _ := bytes.Cut(head, []byte(" "))
			isDir := string(bytes.TrimLeft(mode, "0")) == "40000"
			if !yield(treeEntry{string(name), string(rest[:hashSize]), isDir}) {
				return
			}
			unread = rest[hashSize:]
		}
	}
}
