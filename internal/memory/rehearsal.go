package memory

import (
	"slices"

	"github.com/git-know/git-know/internal/index"
)

// Rehearsing returns a view of the memory whose writes store nothing, and go to see.
func (m *Memory) Rehearsing(see func([]index.Entry)) *Memory {
	view := *m
	view.rehearsed = see
	return &view
}

// IsRehearsing reports whether writes store nothing, so that no file should be changed either.
func (m *Memory) IsRehearsing() bool { return m.rehearsed != nil }

func (d *Draft) entries() (entries []index.Entry) {
	for _, r := range slices.Concat(d.fetched.Records, d.shared) {
		entries = append(entries, index.Entry{Record: r, Short: r.ID.Short()})
	}
	for _, r := range d.private {
		entries = append(entries, index.Entry{Record: r, Short: r.ID.Short(), Private: true})
	}
	return entries
}
