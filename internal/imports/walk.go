package imports

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/adr"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/knowhook"
	"github.com/git-know/git-know/internal/plain"
)

const otherFormat = "not Markdown, reStructuredText or AsciiDoc"

// IsOfAKind reports whether the name of a file says that [Import] reads it.
func IsOfAKind(name string) bool {
	return adr.IsDocument(name) || isInstructions(name, true) || knowhookDirOf(name) != ""
}

// readFiles gives each file to the reader of its kind.
func (im *importer) readFiles(ctx context.Context) error {
	names, err := im.list()
	if err != nil {
		return err
	}
	var documents, others []string
	for _, name := range names {
		switch {
		case im.isOwn && adr.IsDocument(name), im.holdsInstructions(name):
			if im.isAskedFor(name) {
				im.readNotes(ctx, name)
			}
		case knowhookDirOf(name) != "":
			if im.isAskedFor(name) {
				im.readKnowhook(name)
			}
		case adr.IsDocument(name) && !im.isInHiddenFolder(name):
			documents = append(documents, name)
		default:
			others = append(others, name)
		}
	}
	if len(documents) > maxDocuments {
		return fmt.Errorf("it has over %d documents; name the directory of those to import", maxDocuments)
	}
	im.readDecisions(documents)
	for _, name := range others {
		im.leaveOutOther(name)
	}
	return nil
}

// leaveOutOther names a file that no reader took. A whole project's code is not named, unless it is among the ADRs.
func (im *importer) leaveOutOther(name string) {
	isAmongADRs := slices.ContainsFunc(im.decisions, func(r *adr.Record) bool { return path.Dir(r.Name) == path.Dir(name) })
	switch {
	case adr.IsDocument(name):
		im.leaveOut(name, "in a hidden folder; name that to import it")
	case path.Base(name) == contextfile.Name && !im.inside:
		im.leaveOut(name, "copy it to the root of this repository, where every command reads it")
	case im.dir != "." || isAmongADRs:
		im.leaveOut(name, otherFormat)
	}
}

func (im *importer) isInHiddenFolder(name string) bool {
	return strings.Contains("/"+im.shown(name), "/.")
}

// list returns the names of the files in the directory. With one file asked for, it does not go below that.
func (im *importer) list() (names []string, err error) {
	err = fs.WalkDir(im.tree, im.dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == im.dir:
			return err
		case err != nil:
			im.fail(name, err)
		case entry.Name() == ".git" && !entry.IsDir():
		case !entry.IsDir():
			names = append(names, name)
		case name == im.dir:
		case im.only != "" || entry.Name() == ".git":
			return fs.SkipDir
		case im.whyNotEnter(name) != "":
			im.leaveOut(name+"/", im.whyNotEnter(name))
			return fs.SkipDir
		}
		return nil
	})
	return names, err
}

// whyNotEnter returns the cause for which a whole folder is left out, or "".
func (im *importer) whyNotEnter(folder string) string {
	base := path.Base(folder)
	_, notRepository := fs.Stat(im.tree, folder+"/.git")
	// Users often have git ignore the folders of their agents.
	mayHoldInstructions := knowhookDirOf(folder+"/x") != "" || isFolderOfInstructions(folder)
	switch {
	case notRepository == nil:
		return "another repository or work tree"
	case base == "node_modules" || base == "vendor":
		return "other projects' files"
	case base == "templates":
		return "templates"
	case mayHoldInstructions:
	case im.inside && !im.paths[folder] && im.isTracked(path.Dir(folder)):
		return "git ignores it, or it is empty"
	case base[0] == '.':
		return "a hidden folder; name it to import it"
	}
	return ""
}

func (im *importer) isTracked(folder string) bool { return folder == "." || im.paths[folder] }

// knowhookDirOf returns knowhook's directory, if a file is in one.
func knowhookDirOf(name string) string {
	if before, _, found := strings.Cut("/"+name, "/"+knowhook.Dir+"/"); found {
		return path.Join(".", before, knowhook.Dir)
	}
	return ""
}

func (im *importer) read(name string) (string, error) {
	return plain.ReadText(im.tree, name, maxFileBytes)
}
