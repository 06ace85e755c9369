package history

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
)

// Imported is the outcome of [Import].
type Imported struct {
	Sessions []string // those that gained anything
	Known    int
	Unread   []string // each transcript that could not be read at all, and why
	Damaged  []string // each that is empty, or has lines that could not be read
}

// Import stores past sessions in full. It goes on from where their records end,
// so repeating it adds nothing, and it fills in those that have no turns yet.
// Progress, if it is not nil, is told how many of them are done.
func Import(ctx context.Context, m *memory.Memory, past []Past, progress func(done int)) (result Imported, err error) {
	// Of a session that hooks have heard from, the transcript may be behind.
	if err := CatchUp(ctx, m); err != nil {
		return result, err
	}
	w := newWriter(m)
	for done, p := range past {
		if progress != nil {
			progress(done)
		}
		r := &reading{writer: w, who: p.who(), client: p.Client, path: p.Path, tree: p.Tree}
		if r.imported, err = isUnhooked(ctx, m, r.who); err != nil {
			return result, err
		}
		switch err := r.run(ctx); {
		case ctx.Err() != nil:
			return result, ctx.Err()
		case isPathError(err, p.Path):
			result.Unread = append(result.Unread, err.Error())
			continue
		case err != nil:
			return result, fmt.Errorf("importing %s: %w", p.Path, err)
		case r.added:
			result.Sessions = append(result.Sessions, r.who.String())
		case r.cursor.Offset > 0:
			result.Known++
		}
		if damage := damageOf(p.Client.Transcripts, r.cursor); damage != "" {
			result.Damaged = append(result.Damaged, p.Path+": "+damage)
		}
	}
	return result, w.commit(ctx)
}

func isPathError(err error, path string) bool {
	pathErr, ok := errors.AsType[*os.PathError](err)
	return ok && pathErr.Path == path
}

// isUnhooked reports whether all that is known of a session comes from its transcript.
func isUnhooked(ctx context.Context, m *memory.Memory, who session.Agent) (bool, error) {
	state, _ := who.State(m.Repo)
	activity, err := latest(ctx, m, recordsOf(who, gitstore.Activity))
	return !state.Worked && (activity.ID == "" || activity.Imported), err
}

func damageOf(transcripts agent.Transcripts, cursor agent.Cursor) string {
	extent, err := transcripts.Measure(cursor.Path)
	switch {
	case err != nil:
		return ""
	case extent.Size == 0:
		return "it is empty"
	case cursor.Unread > 0:
		return "left out " + plain.Count(cursor.Unread, "line") + " that could not be read, for being damaged or over 2 MiB"
	case extent.Size > cursor.Offset && time.Since(extent.Modified) > time.Second:
		return "its last line is cut short"
	}
	return ""
}
