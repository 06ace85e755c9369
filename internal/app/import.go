package app

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/adr"
	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/memory"
)

// Imported is the outcome of an import. One of the first three is set.
type Imported struct {
	Records    *memory.Imported
	ADRs       *adr.Outcome
	Base       *knowledge.Imported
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

// ImportSessions makes daily logs of this repository's past sessions.
func (a *App) ImportSessions(ctx context.Context) (Imported, error) {
	return a.importedBase(a.Base().ImportTranscripts(ctx))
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
