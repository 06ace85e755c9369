package turn

import (
	"fmt"
	"hash/crc32"
	"slices"
)

// A tag is an exact name by which the index finds a turn.

// EditTag finds the turns that changed a file.
func EditTag(path string) string { return "edit " + path }

// ReadTag finds those that read it.
func ReadTag(path string) string { return "read " + path }

// CommitTag finds the one that made a commit.
func CommitTag(hash string) string { return "commit " + hash[:min(len(hash), 7)] }

// Tags returns those that find the turns in which a command failed with any of a signature's lines.
func (s Signature) Tags() (tags []string) {
	for _, line := range s {
		tags = append(tags, fmt.Sprintf("error %08x", crc32.ChecksumIEEE([]byte(line))))
	}
	return tags
}

// Tags returns each of a turn's tags once.
func (d Detail) Tags() (tags []string) {
	for _, s := range d.Steps {
		switch {
		case s.Edit != nil:
			tags = append(tags, EditTag(s.Edit.Path))
		case s.Read != "":
			tags = append(tags, ReadTag(s.Read))
		case s.Ran != nil && s.Ran.Commit != "":
			tags = append(tags, CommitTag(s.Ran.Commit))
		}
		if s.Ran != nil {
			tags = append(tags, s.Ran.Signature().Tags()...)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}
