package app

import (
	"context"
	"errors"
	"io/fs"
	"runtime/debug"

	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/plain"
)

// PastSessions returns some clients' sessions in this repository whose transcripts still exist.
// Of several clients, one whose transcripts cannot be listed costs only a warning.
func (a *App) PastSessions(ctx context.Context, of ...agent.Client) (past []history.Past, err error) {
	for _, client := range of {
		found, err := history.FindPast(ctx, a.Memory, client)
		if err != nil && len(of) == 1 {
			return nil, err
		}
		if !errors.Is(err, fs.ErrNotExist) { // a client that has never run has no transcripts
			a.warnOf(err)
		}
		past = append(past, found...)
	}
	return past, nil
}

// importedSessions counts what an import of sessions added.
type importedSessions struct {
	Sessions int `json:"sessions"`
	knowledge.Imported
}

// ImportSessions stores past sessions in full, and writes their daily logs. It calls no model.
func (a *App) ImportSessions(ctx context.Context, past []history.Past, progress func(done int)) (Imported, error) {
	if a.IsRehearsing() {
		return listSessions(past), nil
	}
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // it holds a few megabytes, and goes through hundreds
	stored, err := history.Import(ctx, a.Memory, past, progress)
	if err != nil {
		return Imported{}, err
	}
	for _, damage := range stored.Damaged {
		a.warn(damage)
	}
	counts := importedSessions{Sessions: len(stored.Sessions)}
	counts.Known = stored.Known
	counts.Skipped = append([]string{}, stored.Unread...)
	counts.Entries, err = a.Base().FlushImported(ctx)
	a.warnOf(a.Index.CatchUpPassages(ctx)) // or the first search would wait for it
	took := plain.Count(counts.Sessions, "session") + ", with " + plain.Count(counts.Entries, "log entry")
	return Imported{Counts: counts, Took: took, Known: counts.Known, Skipped: stored.Unread, Unreadable: len(stored.Unread)}, err
}

// listSessions names the transcripts that an import would read for the first time. It reads none.
func listSessions(past []history.Past) Imported {
	var result Imported
	counts := importedSessions{Imported: knowledge.Imported{Skipped: []string{}}}
	for _, p := range past {
		if p.Stored {
			counts.Known++
			continue
		}
		counts.Sessions++
		result.Remarks = append(result.Remarks, "  "+p.Modified.Format("2006-01-02")+" "+p.Client.Title+" "+p.Session)
	}
	result.Counts, result.Took, result.Known = counts, "up to "+plain.Count(counts.Sessions, "session"), counts.Known
	return result
}
