package imports

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/adr"
	"github.com/git-know/git-know/internal/plain"
)

// A briefing has little room, and the file has the rest.
const maxText, maxReason = 500, 600

// readDecisions reads the ADRs among some documents. It reads the neighbours of a file that
// was asked for too, since one of them may supersede it.
func (im *importer) readDecisions(names []string) {
	listed := map[string]string{}
	for _, name := range names {
		if adr.IsIndex(name) {
			text, _ := im.read(name) // without it, each record's own status decides
			maps.Copy(listed, adr.StatusesInIndex(name, text))
		}
	}
	for _, name := range names {
		switch {
		case adr.IsTemplate(name):
			im.leaveOut(name, "a template")
		case adr.IsIndex(name) && !adr.IsNumbered(path.Dir(name)):
			im.leaveOut(name, "an index or a README")
		default:
			im.readDecision(name, listed[name])
		}
	}
	adr.Link(im.decisions)
	for _, r := range im.decisions {
		if im.isAskedFor(r.Name) {
			im.account(r)
		}
	}
}

func (im *importer) readDecision(name, listed string) {
	text, err := im.read(name)
	if err != nil {
		if adr.IsNumbered(name) || im.only == name {
			im.fail(name, err)
		} else {
			im.leaveOut(name, err.Error())
		}
		return
	}
	askedFor := im.only == name || path.Dir(name) == im.dir
	switch r, err := adr.Parse(name, text, adr.Surroundings{Listed: listed, AskedFor: askedFor}); {
	case errors.Is(err, adr.ErrNotARecord):
		im.leaveOut(name, err.Error())
	case err != nil:
		im.skip(name, err)
	default:
		im.decisions = append(im.decisions, r)
	}
}

// account counts an ADR, and says why if it gives no record that holds.
func (im *importer) account(r *adr.Record) {
	im.took(r.Name)
	im.outcome.ADRs++
	switch r.Status {
	case adr.Undecided:
		im.outcome.Undecided++
		im.leaveOut(r.Name, fmt.Sprintf("not decided yet (%s)", r.StatusText))
	case adr.Ended:
		im.outcome.Obsolete++
		im.leaveOut(r.Name, fmt.Sprintf("no longer holds (%s)", r.StatusText))
	case adr.Unclear:
		delete(im.sources, im.source(r.Name)) // so an earlier import of it stays as it is
		im.skip(r.Name, fmt.Errorf("the status %q is not just one of accepted, rejected, proposed, deprecated and superseded", r.StatusText))
	case adr.Accepted, adr.Rejected:
		if r.StatusText == "" {
			im.outcome.NoStatus = append(im.outcome.NoStatus, im.shown(r.Name))
		}
	}
}

func (im *importer) putDecisions() {
	visited := map[*adr.Record]bool{}
	for _, r := range im.decisions {
		if im.isAskedFor(r.Name) && (r.Status == adr.Accepted || r.Status == adr.Rejected) {
			im.putDecision(r, visited)
		}
	}
}

// putDecision records an ADR, after those that it supersedes.
func (im *importer) putDecision(a *adr.Record, visited map[*adr.Record]bool) {
	if visited[a] {
		return
	}
	visited[a] = true
	var supersedes []string
	for _, earlier := range a.Supersedes {
		im.sources[im.source(earlier.Name)] = true
		im.putDecision(earlier, visited)
		supersedes = append(supersedes, adrPrefix+im.source(earlier.Name))
	}
	r := fromFile(gitstore.Decision, "ADR", adrPrefix+im.source(a.Name), cmp.Or(a.Date, im.added[a.Name], time.Now()))
	r.Text = plain.Clip(a.Statement(), maxText)
	r.Reason = plain.Clip(a.Reason, maxReason)
	r.Files = im.anchorsOfDecision(a)
	switch a.Status {
	case adr.Ended:
		im.revisions.putSuperseded(r, supersedes)
	case adr.Rejected:
		r.Kind = gitstore.Rejection
		im.revisions.put(r, false, supersedes...)
	default:
		im.revisions.put(r, false, supersedes...)
		im.putOptions(a, r)
	}
}

func (im *importer) putOptions(a *adr.Record, decision gitstore.Record) {
	for _, option := range a.TurnedDown {
		r := decision
		r.Kind = gitstore.Rejection
		r.Key += partMark + plain.Clip(adr.FoldedName(option.Name), 80)
		r.Text = fmt.Sprintf("%s (an option in “%s”)", plain.Clip(option.Name, maxText/2), plain.Clip(a.Title, maxText/2))
		r.Reason = plain.Clip(cmp.Or(option.Against, "in favour of "+a.Chosen), maxReason)
		im.revisions.put(r, false)
	}
}

// fromFile starts a record that holds on every branch, and whose author is a kind of file.
func fromFile(kind gitstore.Kind, author, key string, when time.Time) gitstore.Record {
	return gitstore.Record{
		Kind: kind, Key: key, Time: when, Global: true, Imported: true,
		Author: gitstore.Author{Name: author, Email: author}, Origin: gitstore.Person,
	}
}

// anchorsOfDecision returns the file itself, and the paths that it names, except for those beside it: other records and their pictures.
func (im *importer) anchorsOfDecision(a *adr.Record) []string {
	own := im.source(a.Name)
	anchors := slices.DeleteFunc(im.pathsNamedIn(a.Prose, path.Dir(own)), func(found string) bool {
		isBeside := path.Dir(own) != "." && strings.HasPrefix(found, path.Dir(own)+"/") || strings.HasPrefix(found, im.alias+"/")
		return isBeside || strings.HasPrefix(own+"/", found+"/")
	})
	if im.inside {
		anchors = append([]string{own}, anchors...)
	}
	return asAnchors(anchors)
}
