package imports

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/notes"
)

// A holding is a note, and the files that hold it. Many projects keep one text under several names,
// as copies, links or includes, and it is one record all the same.
type holding struct {
	notes.Note
	sources  []string
	anchors  []string
	tracked  []string // the names of the files that git tracks, among those that have its words
	modified time.Time
	askedFor bool
}

// holdings are the notes of the files that have been read.
type holdings struct {
	byKey map[string]*holding
	keys  []string // in the order of the files
	read  map[string]bool
}

// readNotes reads a file of notes that was asked for.
func (im *importer) readNotes(ctx context.Context, name string) {
	if isOurs(name) {
		im.leaveOut(name, "git know writes it")
		return
	}
	count, err := im.hold(ctx, []string{name}, true)
	if err != nil {
		im.fail(name, err)
		return
	}
	if im.took(name); count == 0 {
		im.leaveOut(name, "it has no text of its own")
	}
}

// hold takes in the notes of the last file of a chain, in which each includes the next, and counts them.
func (im *importer) hold(ctx context.Context, chain []string, askedFor bool) (count int, err error) {
	const longestChain = 5
	name := chain[len(chain)-1]
	file, err := im.parseNotes(name)
	if err != nil {
		return 0, err
	}
	if im.holdings.byKey == nil {
		im.holdings = holdings{byKey: map[string]*holding{}, read: map[string]bool{}}
	}
	im.holdings.read[name] = true
	original, tracked, err := im.original(ctx, name)
	if err != nil {
		return 0, err
	}
	for _, note := range file.Notes {
		h := im.holding(name, note)
		h.askedFor = h.askedFor || askedFor
		h.anchors = slices.Concat(h.anchors, im.scopeOf(chain[0], file.Globs), im.filesNamedIn(note, name))
		for _, holder := range append(slices.Clone(chain), original) {
			h.sources = append(h.sources, im.source(holder))
		}
		if tracked {
			h.tracked = append(h.tracked, original)
		}
	}
	count = len(file.Notes)
	for _, included := range file.Includes {
		included = path.Join(path.Dir(name), included)
		if len(chain) == longestChain || slices.Contains(chain, included) {
			continue
		}
		more, err := im.hold(ctx, append(slices.Clone(chain), included), askedFor)
		if err != nil && askedFor {
			im.leaveOut(chain[0], fmt.Sprintf("only what it includes from %s, which is missing, unreadable or outside the repository", included))
		}
		count += more
	}
	return count, nil
}

func (im *importer) parseNotes(name string) (notes.File, error) {
	content, err := im.read(name)
	if err != nil {
		return notes.File{}, err
	}
	if im.isOwn {
		return notes.Memory(name, content)
	}
	return notes.Instructions(content)
}

// original returns the file that a name is a link to, or else that name, and whether git tracks it.
func (im *importer) original(ctx context.Context, name string) (_ string, tracked bool, err error) {
	if !im.inside {
		return name, false, nil
	}
	real, err := realPath(im.m.Repo.Abs(name))
	if err != nil {
		return "", false, err
	}
	name, inTree := im.m.Repo.Rel(real)
	if !inTree {
		return "", false, errors.New("it is a link to a file outside the work tree")
	}
	tracked, err = im.m.Repo.Tracked(ctx, name)
	return name, tracked, err
}

func (im *importer) holding(name string, note notes.Note) *holding {
	scope := "" // what is outside the repository stays apart, so that no shared record names it
	if !im.inside {
		scope = im.alias
	}
	sum := sha256.Sum256([]byte(scope + "\n" + strings.Join(strings.Fields(note.Text), " ")))
	key := fmt.Sprintf("%s%x", index.NotePrefix, sum[:8])
	if im.holdings.byKey[key] == nil {
		im.holdings.byKey[key] = &holding{Note: note, modified: time.Now()}
		im.holdings.keys = append(im.holdings.keys, key)
		if info, err := fs.Stat(im.tree, name); err == nil {
			im.holdings.byKey[key].modified = info.ModTime()
		}
	}
	return im.holdings.byKey[key]
}

// scopeOf returns the paths that a file's notes apply to: those that its globs start with, or else the directory that it is in.
func (im *importer) scopeOf(name string, globs []string) (scope []string) {
	dir, _, _ := strings.Cut("/"+im.source(name), "/.") // .cursor/rules is about the directory that it is in
	if dir = strings.TrimPrefix(dir, "/"); dir == im.source(name) {
		dir = path.Dir(dir)
	}
	for _, glob := range globs {
		if at := strings.IndexAny(glob, "*?{"); at >= 0 {
			glob = path.Dir(glob[:at] + "x")
		}
		scope = append(scope, path.Join(dir, glob))
	}
	if scope == nil {
		scope = []string{dir}
	}
	return slices.DeleteFunc(scope, func(p string) bool { return !im.paths[p] })
}

// filesNamedIn leaves out the directories at the root, since a note that mentions src/ is not about all that is in it.
func (im *importer) filesNamedIn(note notes.Note, name string) []string {
	return slices.DeleteFunc(im.pathsNamedIn(note.Text+"\n"+note.Reason, path.Dir(name)), func(found string) bool {
		return !strings.ContainsAny(strings.TrimPrefix(found, "."), "./") || isInstructions(found, false)
	})
}
