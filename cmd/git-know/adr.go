package main

import (
	"context"
	"errors"

	"github.com/git-know/git-know/internal/adr"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

// importDecisionRecords imports a directory, if it holds architecture decision records.
func (a *cli) importDecisionRecords(ctx context.Context, m *memory.Memory, path string) (found bool, err error) {
	dir, err := adr.Read(path)
	if dir == nil {
		return false, err
	}
	outcome, err := dir.Import(ctx, m)
	if err != nil {
		return true, err
	}
	for _, skipped := range outcome.Skipped {
		a.warn("skipped " + skipped)
	}
	return true, errors.Join(partlyRead(dir.Unreadable), emit(a, outcome, func() {
		a.printf("Imported %s from %s; %d already known.\n", plain.Count(outcome.Added, "record"), plain.Count(outcome.Files, "ADR"), outcome.Known)
		for _, line := range []struct {
			format, noun string
			n            int
		}{
			{"Updated %s.\n", "record", outcome.Updated},
			{"Ended %s.\n", "record", outcome.Ended},
			{"Left out %s that someone has forgotten or replaced.\n", "record", outcome.Overruled},
			{"Not decided yet: %s.\n", "ADR", outcome.Undecided},
			{"Deprecated or superseded: %s.\n", "ADR", outcome.Obsolete},
		} {
			if line.n > 0 {
				a.printf(line.format, plain.Count(line.n, line.noun))
			}
		}
	}))
}
