package team

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/safefile"
)

// notesFor derives the notes that a plan changes on the remote, and those of the commits in noted, to which it adds.
func (c *Connection) notesFor(ctx context.Context, p Plan, noted *[]string) (map[string]string, error) {
	ix := c.memory.Index
	note := func(records []gitstore.Record) error {
		commits, err := ix.NotedCommits(ctx, records)
		*noted = slices.Compact(slices.Sorted(slices.Values(append(*noted, commits...))))
		return err
	}
	var err error
	if p.onto.Notes == "" || c.owesNotes(ctx) {
		err = note(nil) // which asks for every one
	} else {
		err = inChunks(ctx, ix, idsOf(p.Send), func(entries []index.Entry) error { return note(recordsOf(entries)) })
	}
	if err != nil {
		return nil, err
	}
	notes, err := ix.Notes(ctx, *noted, append(idsOf(p.Held), p.later...))
	if p.onto.Notes == "" {
		maps.DeleteFunc(notes, func(_, note string) bool { return note == "" })
	}
	return notes, err
}

// notesOwedPath exists while the remote has records whose notes it refused. Each push offers it all of them again.
func (c *Connection) notesOwedPath(ctx context.Context) string {
	return filepath.Join(c.memory.Repo.StateDir(), "notes-owed-"+c.address(ctx)[:16])
}

func (c *Connection) owesNotes(ctx context.Context) bool {
	return safefile.Stat(c.notesOwedPath(ctx)).Exists()
}

// sendWithoutNotes sends a commit of records, which may be "", to a remote that has refused it together with its notes.
// It gives notice the first time only, since the user can seldom change that.
func (c *Connection) sendWithoutNotes(ctx context.Context, records string) (notice string, err error) {
	if records != "" {
		if err := c.remote.Push(ctx, gitstore.Tips{Records: records}); err != nil {
			return "", err
		}
	}
	if c.owesNotes(ctx) {
		return "", nil
	}
	_, ref := c.remote.Refs()
	notice = fmt.Sprintf("%s refuses %s, so it has the records alone; each clone makes its own notes from them", c.remote.Name, ref)
	return notice, safefile.Write(c.notesOwedPath(ctx), nil, safefile.Private)
}
