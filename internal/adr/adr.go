// Package adr reads architecture decision records as projects write them: in
// Markdown, reStructuredText or AsciiDoc, and in many languages. It stores nothing.
package adr

import (
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/plain"
)

const maxOptions = 30

// A Record is what one file says.
type Record struct {
	Name                    string // the file's path, with slashes
	Title, Decision, Reason string
	Chosen                  string   // MADR's "Chosen option"
	TurnedDown              []Option // the other options
	Date                    time.Time
	Status                  Status
	StatusText              string    // as it is written; "" if the file gives none
	Prose                   string    // its text without code, which may name paths
	Supersedes              []*Record // set by Link

	successors, predecessors []string // file names or numbers
}

// An Option is one that a record considered, and what spoke against it.
type Option struct{ Name, Against string }

// The reasons for which a document is not read as a record.
var (
	ErrNotARecord = errors.New("neither a decision record nor instructions for an agent")
	ErrNoDecision = errors.New(`it has no text under a heading such as "Decision" or "Decision Outcome", in a language that import knows`)
	errSeveral    = errors.New("it holds several decision records; give each a file")
)

// toMarkdown has a converter for the extension of each format that is read.
var toMarkdown = map[string]func(string) string{
	".md": asIs, ".markdown": asIs, ".mdx": asIs,
	".rst": fromRestructuredText, ".adoc": fromAsciiDoc, ".asciidoc": fromAsciiDoc, ".asc": fromAsciiDoc,
}

func asIs(text string) string { return text }

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// IsDocument reports whether a file is in a format that Parse reads.
func IsDocument(name string) bool { return toMarkdown[extension(name)] != nil }

var (
	fileNumber   = plain.Pattern(`(?i)^(?:(?:m?adr|dr|ad|dec|decision)[-_ ]?)?0*(\d+)`)
	indexName    = plain.Pattern(`(?i)^_?(?:0+[-_])?(?:index|readme|toc)(?:[-_.][a-z]{2})?\.\w+$`)
	templateName = plain.Pattern(`(?i)^(?:adr|madr|decision|record|[-_.\dxn])*(?:template|plantilla|vorlage|modele)` +
		`(?:[-_](?:adr|bare|minimal|short|long))*\.\w+$`)
	recordFolder = plain.Pattern(`(?i)(?:^|[-_ ])(?:m?adrs?|decisions?)(?:$|[-_ ])`)
)

// IsIndex reports whether a document's name says that it lists the records.
func IsIndex(name string) bool { return indexName().MatchString(path.Base(name)) }

// IsTemplate reports whether a document's name says that it is the form for new records.
func IsTemplate(name string) bool { return templateName().MatchString(path.Base(name)) }

// IsNumbered reports whether a file is named as records are.
func IsNumbered(name string) bool { return number(name) != "" }

// number returns the number that a file's name starts with, without leading zeros, or "".
func number(name string) string {
	if m := fileNumber().FindStringSubmatch(path.Base(name)); m != nil {
		return m[1]
	}
	return ""
}

func folderOf(name string) string { return path.Base(path.Dir(name)) }

// Link gives each record those that it supersedes, whichever of the two says so, and marks those as ended.
func Link(records []*Record) {
	follows := func(later, earlier *Record) {
		if later == nil || earlier == nil || slices.Contains(later.Supersedes, earlier) {
			return
		}
		if later.Status == Accepted || later.Status == Ended {
			later.Supersedes = append(later.Supersedes, earlier)
			earlier.Status, earlier.StatusText = Ended, "superseded by "+path.Base(later.Name)
		}
	}
	for _, r := range records {
		for _, reference := range r.successors {
			follows(r.named(reference, records), r)
		}
		for _, reference := range r.predecessors {
			follows(r, r.named(reference, records))
		}
	}
}

// named returns the other record that a reference in this one means, or nil if that is not clear.
func (r *Record) named(reference string, records []*Record) *Record {
	folder := path.Dir(r.Name)
	for _, fits := range []func(name string) bool{
		func(name string) bool { return name == path.Join(folder, reference) },
		func(name string) bool { return path.Base(name) == path.Base(reference) },
		func(name string) bool { return path.Dir(name) == folder && sameNumber(name, reference) },
		func(name string) bool { return sameNumber(name, reference) },
	} {
		found := slices.DeleteFunc(slices.Clone(records), func(other *Record) bool { return other == r || !fits(other.Name) })
		if len(found) == 1 {
			return found[0]
		}
	}
	return nil
}

// sameNumber reports whether a reference is no file's name, and has the number of one.
func sameNumber(name, reference string) bool {
	return !IsDocument(reference) && number(reference) != "" && number(name) == number(reference)
}

// Statement gives the decision its title, since a chosen option alone seldom says what it is about.
func (r *Record) Statement() string {
	switch title, decision := " "+FoldedName(r.Title)+" ", " "+FoldedName(r.Decision)+" "; {
	case strings.Contains(title, decision) || r.Decision == "":
		return r.Title
	case strings.Contains(decision, title):
		return r.Decision
	}
	return r.Title + ": " + r.Decision
}
