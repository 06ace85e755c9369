package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/adr"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/history"
	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/memory"
)

// Imported is the outcome of an import. One of the first four is set.
type Imported struct {
	Records    *memory.Imported
	ADRs       *adr.Outcome
	Base       *knowledge.Imported
	Sessions   *ImportedSessions
	Unreadable int // the files that had to be left out
}

// Import loads decision records, a knowledge base or JSON lines, whichever is at a path. "-" is stdin.
func (a *App) Import(ctx context.Context, path string, stdin io.Reader) (Imported, error) {
	dir, err := adr.Read(path)
	if err != nil {
		return Imported{}, err
	}
	if dir != nil {
		outcome, err := dir.Import(ctx, a.Memory)
		a.warnOfFiles(outcome.Skipped)
		return Imported{ADRs: &outcome, Unreadable: dir.Unreadable}, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return a.importedBase(a.Base().Import(ctx, path))
	}
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".md" || extension == ".markdown" {
		return Imported{}, fmt.Errorf("name the directory, and not one Markdown file; for decision records, run `git know import %s`",
			filepath.Dir(path))
	}
	lines := stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return Imported{}, err
		}
		defer func() { _ = file.Close() }() // it was only read
		lines = file
	}
	count, err := a.Memory.Import(ctx, lines)
	if err != nil {
		return Imported{}, fmt.Errorf("%s: %w", path, err)
	}
	return Imported{Records: &count}, nil
}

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

// ImportedSessions counts what an import of sessions added.
type ImportedSessions struct {
	Sessions int `json:"sessions"`
	knowledge.Imported
}

// ImportSessions stores past sessions in full, and writes their daily logs. It calls no model.
func (a *App) ImportSessions(ctx context.Context, past []history.Past, progress func(done int)) (Imported, error) {
	stored, err := history.Import(ctx, a.Memory, past, progress)
	if err != nil {
		return Imported{}, err
	}
	a.warnOfFiles(stored.Unread)
	for _, damage := range stored.Damaged {
		a.warn(damage)
	}
	result := ImportedSessions{Sessions: len(stored.Sessions)}
	result.Known = stored.Known
	result.Skipped = append([]string{}, stored.Unread...)
	result.Entries, err = a.Base().FlushImported(ctx)
	a.warnOf(a.Index.CatchUpPassages(ctx)) // or the first search would wait for it
	return Imported{Sessions: &result, Unreadable: len(stored.Unread)}, err
}

func (a *App) importedBase(result knowledge.Imported, err error) (Imported, error) {
	a.warnOfFiles(result.Skipped)
	return Imported{Base: &result, Unreadable: len(result.Skipped)}, err
}

func (a *App) warnOfFiles(skipped []string) {
	for _, file := range skipped {
		a.warn("skipped " + file)
	}
}
