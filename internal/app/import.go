package app

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/imports"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/knowledge"
	"github.com/git-know/git-know/internal/plain"
)

// Imported is the outcome of an import of any kind.
type Imported struct {
	Counts  any    // for --json; each kind has its own
	Took    string // such as "3 records from 4 ADRs"
	Known   int    // how much of it was here already
	Remarks []string

	LeftOut    []plain.Omission
	Skipped    []string // each file that has a fault, and what that is
	Unreadable int      // those of them that fail the import
}

// ImportOptions change how some kinds are imported.
type ImportOptions struct {
	AnyProject bool // take a backup even if it seems to be another project's
}

// An importInput is what an import was given.
type importInput struct {
	path    string        // "-" for standard input
	content *bufio.Reader // nil for a directory; a kind may Peek at it to recognise it
	ImportOptions
}

func (in importInput) isDir() bool { return in.content == nil }

// An importKind is one thing that can be imported. It writes through Memory.Write, so a dry run needs nothing of it.
type importKind struct {
	recognises func(importInput) bool
	load       func(*App, context.Context, importInput) (Imported, error)
}

// importKinds are asked in this order. The last takes anything.
var importKinds = []importKind{
	{isBackup, (*App).importBackup},
	{isKnowledgeBase, (*App).importBase},
	{isProjectFiles, (*App).importFiles},
	{func(importInput) bool { return true }, (*App).importLines},
}

// Import loads whatever is at a path. "-" is stdin. With an error, the outcome may still name files.
func (a *App) Import(ctx context.Context, path string, stdin io.Reader, options ImportOptions) (Imported, error) {
	in := importInput{path: path, ImportOptions: options}
	switch info, err := os.Stat(path); {
	case path == "-":
		in.content = bufio.NewReader(stdin)
	case errors.Is(err, fs.ErrNotExist):
		return Imported{}, fmt.Errorf("%s: no such file or directory", path)
	case err != nil:
		return Imported{}, err
	case !info.IsDir():
		file, err := os.Open(path)
		if err != nil {
			return Imported{}, err
		}
		defer func() { _ = file.Close() }() // it was only read
		in.content = bufio.NewReader(file)
	}
	kind := importKinds[slices.IndexFunc(importKinds, func(kind importKind) bool { return kind.recognises(in) })]
	return kind.load(a, ctx, in)
}

// Rehearsing returns an App whose imports store nothing, and add what they would have stored to a list.
func (a *App) Rehearsing(records *[]index.Entry) *App {
	view := *a
	view.Memory = a.Memory.Rehearsing(func(entries []index.Entry) { *records = append(*records, entries...) })
	return &view
}

func isKnowledgeBase(in importInput) bool { return in.isDir() && knowledge.IsBase(in.path) }

func (a *App) importBase(ctx context.Context, in importInput) (Imported, error) {
	base, err := a.Base().Import(ctx, in.path)
	took := plain.Count(base.Articles, "article") + " and " + plain.Count(base.Entries, "log entry")
	return Imported{Counts: base, Took: took, Known: base.Known, LeftOut: base.LeftOut, Skipped: base.Skipped, Unreadable: len(base.Skipped)}, err
}

func isProjectFiles(in importInput) bool {
	abs, err := filepath.Abs(in.path)
	return in.isDir() || in.path != "-" && err == nil && imports.IsOfAKind(filepath.ToSlash(abs))
}

func (a *App) importFiles(ctx context.Context, in importInput) (Imported, error) {
	o, err := imports.Import(ctx, a.Memory, in.path)
	files := plain.Count(o.Files, "file")
	if o.ADRs == o.Files {
		files = plain.Count(o.Files, "ADR")
	}
	result := Imported{
		Counts: o, Took: plain.Count(o.Added, "record") + " from " + files, Known: o.Known,
		LeftOut: o.LeftOut, Skipped: o.Skipped, Unreadable: o.Unreadable,
	}
	remark := func(n int, format, noun string) {
		if n > 0 {
			result.Remarks = append(result.Remarks, fmt.Sprintf(format, plain.Count(n, noun)))
		}
	}
	updated, ended := "Updated %s.", "Ended %s."
	if a.IsRehearsing() {
		updated, ended = "Would update %s.", "Would end %s."
	}
	remark(o.Updated, updated, "record")
	remark(o.Ended, ended, "record")
	remark(o.Overruled, "Left out %s that someone has forgotten or replaced.", "record")
	if len(o.NoStatus) > 0 {
		result.Remarks = append(result.Remarks, "With no status, so taken as decided: "+strings.Join(o.NoStatus, ", "))
	}
	return result, err
}

// ImportMemory loads the notes that a client's agents have kept on this repository, privately.
func (a *App) ImportMemory(ctx context.Context) (Imported, error) {
	var tried []string
	for _, own := range imports.Memories(ctx, a.Repo) {
		if files, _ := os.ReadDir(own.Dir); len(files) > 0 {
			return a.importFiles(ctx, importInput{path: own.Dir})
		}
		tried = append(tried, fmt.Sprintf("%s has none in %s", own.Client.Title, own.Dir))
	}
	return Imported{}, fmt.Errorf("found no agent's memory of this repository: %s; if it is elsewhere, name its directory",
		cmp.Or(strings.Join(tried, ", and "), "there is no home directory"))
}

func (a *App) importLines(ctx context.Context, in importInput) (Imported, error) {
	count, err := a.Memory.Import(ctx, in.content)
	if err != nil {
		return Imported{}, fmt.Errorf("%s: %w", in.path, err)
	}
	result := Imported{Counts: count, Took: plain.Count(count.Added, "record"), Known: count.Known}
	if count.LeftOut > 0 {
		result.Remarks = append(result.Remarks, "Left out "+plain.Count(count.LeftOut, "record")+
			": names, tasks, snapshots, and what is erased or not in force. `git know backup` keeps more.")
	}
	if count.Rules > 0 {
		result.Remarks = append(result.Remarks, "An imported rule enters the rule file after `git know confirm ID`.")
	}
	if count.Added > 0 && !a.IsRehearsing() {
		a.refreshFiles(ctx)
	}
	return result, nil
}
