package turn

import "iter"

// HashOf returns what an edit keeps of a line, or "" for one that is too short to keep.
func HashOf(line string) string { return hashOf(line) }

// Hashes returns those of the lines that the edit is known to have added. It is for a caller with many lines to look up.
func (e Edit) Hashes() iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := e.Lines; len(rest) >= hashLength; rest = rest[hashLength:] {
			if !yield(rest[:hashLength]) {
				return
			}
		}
	}
}

// IsCut reports whether the edit may have added more lines than it has hashes for.
func (e Edit) IsCut() bool { return len(e.Lines) >= maxHashedLines*hashLength }
