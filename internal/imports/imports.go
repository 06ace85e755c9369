// Package imports makes records follow the files that a project already has: architecture decision
// records, instructions for agents, an agent's own memory, and knowhook's directory.
//
// What it shares depends on the files alone, and not on who imports them, so
// two clones that import one directory write the same records.
package imports

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/adr"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

const (
	maxFileBytes = 1 << 20
	maxDocuments = 10_000
)

// An Outcome says what an import did.
type Outcome struct {
	Files     int      `json:"files"`
	Added     int      `json:"imported"`   // records, like the next four
	Updated   int      `json:"updated"`    // their file has changed
	Known     int      `json:"duplicates"` // already there
	Ended     int      `json:"ended"`      // they were live, and their file no longer stands by them
	Overruled int      `json:"overruled"`  // someone has forgotten or replaced them, so they stay out
	Undecided int      `json:"undecided"`  // ADRs: proposed, draft or on hold
	Obsolete  int      `json:"obsolete"`   // ADRs: deprecated or superseded
	NoStatus  []string `json:"no_status"`  // the ADRs that give none, and so count as decided
	Skipped   []string `json:"skipped"`    // each file that has a fault, and what that is
	// LeftOut has every other file that gave no record.
	LeftOut []plain.Omission `json:"left_out"`

	ADRs       int `json:"-"` // among the files
	Unreadable int `json:"-"` // among the skipped
}

// ErrNothing means that no file at a path is of a kind that is imported. The outcome still names them.
var ErrNothing = errors.New("found no decision records, instructions for an agent, knowledge base or knowhook's files")

// An importer turns the files at one path into records. A file's name is its path in the tree.
type importer struct {
	m       *memory.Memory
	tree    fs.FS  // the work tree, or else what holds a directory outside it
	dir     string // the name of the directory
	only    string // the name of the one file in it that was asked for, or ""
	inside  bool   // of the repository
	isOwn   bool   // the directory is an agent's own memory
	alias   string // what the directory is called in records
	outcome Outcome

	paths   map[string]bool      // the repository's files and directories
	added   map[string]time.Time // when each file in the directory was first committed
	sources map[string]bool      // the files that this import speaks for

	decisions []*adr.Record
	holdings  holdings
	knowhook  []knowhookRecord
	revisions *revisions
}

// Import brings the records up to date with a file, or with the files in a directory, in one write.
func Import(ctx context.Context, m *memory.Memory, target string) (Outcome, error) {
	im := &importer{m: m, sources: map[string]bool{}}
	im.outcome = Outcome{NoStatus: []string{}, Skipped: []string{}, LeftOut: []plain.Omission{}}
	root, err := im.open(ctx, target)
	if err != nil {
		return im.outcome, err
	}
	defer func() { _ = root.Close() }() // it was only read
	if err := im.readFiles(ctx); err != nil {
		return im.outcome, fmt.Errorf("%s: %w", target, err)
	}
	err = m.Write(ctx, func(draft *memory.Draft) (err error) {
		if im.revisions, err = loadRevisions(ctx, m, draft, im.sources, im.paths, &im.outcome); err != nil {
			return err
		}
		im.putDecisions()
		im.putKnowhook()
		return errors.Join(im.putNotes(ctx), im.revisions.finish())
	})
	slices.SortStableFunc(im.outcome.LeftOut, func(a, b plain.Omission) int { return strings.Compare(a.File, b.File) })
	if err == nil && im.outcome.Files+im.outcome.Ended == 0 {
		return im.outcome, fmt.Errorf("%s: %w", target, ErrNothing)
	}
	return im.outcome, err
}

// open finds the tree that a target is in. No link leads out of that, so a cloned repository cannot have a
// file of the user's imported, and then pushed.
func (im *importer) open(ctx context.Context, target string) (*os.Root, error) {
	info, err := os.Stat(target)
	if err != nil {
		return nil, err
	}
	dir, file := target, ""
	if !info.IsDir() {
		dir, file = filepath.Dir(target), filepath.Base(target)
	}
	if dir, err = realPath(dir); err != nil {
		return nil, err
	}
	top := im.m.Repo.Root()
	im.dir, im.inside = im.m.Repo.Rel(dir)
	im.alias = im.dir
	if !im.inside {
		top, im.dir = filepath.Dir(dir), filepath.Base(dir)
		im.alias = "../" + im.dir
	}
	if file != "" {
		im.only = path.Join(im.dir, file)
	}
	if err := im.learnSurroundings(ctx, dir); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(top)
	if err == nil {
		im.tree = root.FS()
	}
	return root, err
}

func realPath(name string) (string, error) {
	abs, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(abs)
}

func (im *importer) learnSurroundings(ctx context.Context, dir string) (err error) {
	if im.paths, err = pathsOf(ctx, im.m.Repo); err != nil {
		return err
	}
	_, noIndex := os.Stat(filepath.Join(dir, "MEMORY.md"))
	im.isOwn = noIndex == nil && !im.inside
	for _, own := range Memories(ctx, im.m.Repo) {
		if real, err := realPath(own.Dir); err == nil && real == dir {
			im.isOwn, im.inside, im.alias = true, false, own.Client.MemorySource()
		}
	}
	if im.inside {
		im.added, err = im.m.Repo.FirstAdded(ctx, im.m.At.Head, im.target())
	}
	return err
}

// target is the name of what was asked for.
func (im *importer) target() string {
	if im.only != "" {
		return im.only
	}
	return im.dir
}

// shown is a file's name as the user is told it: from the directory.
func (im *importer) shown(name string) string { return strings.TrimPrefix(name, im.dir+"/") }

// source is a file's name as records have it: from the repository's root, or for one outside that, after "../".
func (im *importer) source(name string) string {
	if im.inside {
		return name
	}
	return path.Join(im.alias, im.shown(name))
}

// took notes that a file was read, so that the records from it are to say what it says now.
func (im *importer) took(name string) {
	im.outcome.Files++
	im.sources[im.source(name)] = true
}

// isAskedFor is false for a file that is read only for what it says of the one that was named.
func (im *importer) isAskedFor(name string) bool { return im.only == "" || im.only == name }

func (im *importer) leaveOut(name, cause string) {
	if im.isAskedFor(name) {
		im.outcome.LeftOut = append(im.outcome.LeftOut, plain.Omission{File: im.shown(name), Cause: cause})
	}
}

func (im *importer) skip(name string, fault error) {
	if im.isAskedFor(name) {
		im.outcome.Skipped = append(im.outcome.Skipped, im.shown(name)+": "+fault.Error())
	}
}

// fail is skip for a file that could not be read at all.
func (im *importer) fail(name string, fault error) {
	if pathErr, ok := errors.AsType[*fs.PathError](fault); ok {
		fault = pathErr.Err
	}
	if im.skip(name, fault); im.isAskedFor(name) {
		im.outcome.Unreadable++
	}
}

func pathsOf(ctx context.Context, repo *gitstore.Repo) (map[string]bool, error) {
	files, err := repo.Files(ctx)
	paths := map[string]bool{}
	for _, file := range files {
		for ; file != "." && !paths[file]; file = path.Dir(file) {
			paths[file] = true
		}
	}
	return paths, err
}
