// Package adr imports architecture decision records, in the MADR and Nygard styles.
//
// What it writes depends on the files alone, and not on who imports them, so
// two clones that import one directory write the same records.
package adr

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/plain"
)

const (
	maxFileBytes = 1 << 20
	maxFiles     = 10_000
	maxOptions   = 30
	maxAnchors   = 100
)

// A Directory is the decision records in a directory and those below it.
type Directory struct {
	path    string
	files   []*file
	skipped []string // each file that looks like one and could not be used, and why

	// Unreadable counts the skipped files that could not be read at all.
	Unreadable int
}

type file struct {
	record
	name string // from the directory
}

var (
	fileNumber = plain.Pattern(`(?i)^(?:adr[-_ ]?)?0*(\d+)`)
	notARecord = plain.Pattern(`(?i)^(?:index|readme|toc|(?:adr|madr|decision|record|[-_.\dxn])*template(?:[-_](?:bare|minimal|short|long))*)\.\w+$`)
)

// number returns the number that a file's name starts with, without leading zeros, or "".
func number(name string) string {
	if m := fileNumber().FindStringSubmatch(path.Base(name)); m != nil {
		return m[1]
	}
	return ""
}

// Read returns the records at dir, or nil if that is not a directory that has some.
func Read(dir string) (*Directory, error) {
	isDir := func(name string) bool {
		info, err := os.Stat(name)
		return err == nil && info.IsDir()
	}
	// These mark a tree of notes, whose daily logs have numbers and decisions too.
	if dir == "-" || !isDir(dir) || slices.ContainsFunc([]string{"daily", "knowledge", "concepts"}, func(sub string) bool { return isDir(dir + "/" + sub) }) {
		return nil, nil
	}
	d, tree, seen, unreadable := &Directory{path: dir}, os.DirFS(dir), 0, error(nil)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		base, extension := entry.Name(), strings.ToLower(path.Ext(name))
		if entry.IsDir() && name != "." && (base[0] == '.' || base == "node_modules" || base == "vendor" || base == "templates") {
			return fs.SkipDir
		}
		if !entry.Type().IsRegular() || extension != ".md" && extension != ".markdown" || base[0] == '.' || notARecord().MatchString(base) {
			return nil
		}
		if seen++; seen > maxFiles {
			return fmt.Errorf("it has over %d Markdown files; name the directory of the decision records", maxFiles)
		}
		text, err := plain.ReadText(tree, name, maxFileBytes)
		r, ok := parse(text)
		switch numbered := number(name) != ""; {
		case ok && (numbered || r.hasOwnForm):
			d.files = append(d.files, &file{r, name})
		case numbered && err != nil:
			d.Unreadable++
			unreadable = fmt.Errorf("%s: %w", name, err)
			d.skipped = append(d.skipped, unreadable.Error())
		case numbered:
			d.skipped = append(d.skipped, name+`: it needs a title, and text under "Decision" or "Decision Outcome"`)
		}
		return nil
	})
	if err == nil && len(d.files) > 0 {
		return d, nil
	}
	if err = errors.Join(err, unreadable); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return nil, nil
}

// named returns the other file that a reference in one means, or nil if that is not clear.
func (d *Directory) named(from *file, reference string) *file {
	for _, fits := range []func(f *file) bool{
		func(f *file) bool { return f.name == path.Join(path.Dir(from.name), reference) },
		func(f *file) bool { return path.Base(f.name) == path.Base(reference) },
		func(f *file) bool { return path.Dir(f.name) == path.Dir(from.name) && sameNumber(f.name, reference) },
		func(f *file) bool { return sameNumber(f.name, reference) },
	} {
		if found := slices.DeleteFunc(slices.Clone(d.files), func(f *file) bool { return f == from || !fits(f) }); len(found) == 1 {
			return found[0]
		}
	}
	return nil
}

// sameNumber reports whether a reference is just a number, and that of a file.
func sameNumber(name, reference string) bool {
	return path.Ext(reference) == "" && number(reference) != "" && number(name) == number(reference)
}

// predecessors returns the files that each one supersedes, whichever of the two says so, and marks those as ended.
func (d *Directory) predecessors() map[*file][]*file {
	before := map[*file][]*file{}
	follows := func(later, earlier *file) {
		if later != nil && earlier != nil && (later.status == accepted || later.status == ended) && !slices.Contains(before[later], earlier) {
			before[later], earlier.status = append(before[later], earlier), ended
		}
	}
	for _, f := range d.files {
		for _, reference := range f.successors {
			follows(d.named(f, reference), f)
		}
		for _, reference := range f.supersedes {
			follows(f, d.named(f, reference))
		}
	}
	return before
}
