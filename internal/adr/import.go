package adr

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
)

// A briefing has little room, and the file has the rest.
const maxText, maxReason = 500, 600

// An Outcome counts what an import did.
type Outcome struct {
	Files     int      `json:"files"`
	Added     int      `json:"imported"`   // records, like the next four
	Updated   int      `json:"updated"`    // their file has changed
	Known     int      `json:"duplicates"` // already there
	Ended     int      `json:"ended"`      // they were live, and their file no longer stands by them
	Overruled int      `json:"overruled"`  // someone has forgotten or replaced them, so they stay out
	Undecided int      `json:"undecided"`  // files: proposed, draft or on hold
	Obsolete  int      `json:"obsolete"`   // files: deprecated or superseded
	Skipped   []string `json:"skipped"`    // each file that could not be used, and why
}

// An importer turns one directory's files into records.
type importer struct {
	dir       string               // from the repository's root; for one outside it, only its name
	inside    bool                 // of the repository
	paths     map[string]bool      // the repository's files and directories
	added     map[string]time.Time // when each file was first committed
	before    map[*file][]*file
	revisions *revisions
	visited   map[*file]bool
}

// Import brings the records up to date with the files, in one write.
func (d *Directory) Import(ctx context.Context, m *memory.Memory) (Outcome, error) {
	abs, err := filepath.Abs(d.path)
	if err != nil {
		return Outcome{}, err
	}
	im := importer{before: d.predecessors(), visited: map[*file]bool{}}
	if im.paths, err = pathsOf(ctx, m.Repo); err != nil {
		return Outcome{}, err
	}
	if im.dir, im.inside = m.Repo.Rel(abs); !im.inside {
		im.dir = "../" + filepath.Base(abs)
	} else if im.added, err = m.Repo.FirstAdded(ctx, m.At.Head, im.dir); err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Files: len(d.files), Skipped: append([]string{}, d.skipped...)}
	sources := map[string]bool{}
	for _, f := range d.files {
		switch sources[im.source(f)] = f.status != unknown; f.status {
		case undecided:
			outcome.Undecided++
		case ended:
			outcome.Obsolete++
		case unknown:
			outcome.Skipped = append(outcome.Skipped, fmt.Sprintf("%s: the status %q is not one of accepted, rejected, proposed, deprecated and superseded", f.name, plain.Clip(f.statusText, 40)))
		}
	}
	err = m.Write(ctx, func(draft *memory.Draft) (err error) {
		if im.revisions, err = loadRevisions(ctx, m, draft, sources, im.paths, &outcome); err != nil {
			return err
		}
		for _, f := range d.files {
			if f.status == accepted || f.status == rejected {
				im.write(f)
			}
		}
		return im.revisions.finish()
	})
	return outcome, err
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

func (im *importer) source(f *file) string { return path.Join(im.dir, f.name) }

// write records a file, after those that it supersedes.
func (im *importer) write(f *file) {
	if im.visited[f] {
		return
	}
	im.visited[f] = true
	var supersedes []string
	for _, earlier := range im.before[f] {
		im.write(earlier)
		supersedes = append(supersedes, keyPrefix+im.source(earlier))
	}
	r := gitstore.Record{Kind: gitstore.Decision, Global: true, Imported: true, Key: keyPrefix + im.source(f),
		Author: gitstore.Author{Name: "ADR", Email: "ADR"}, Origin: gitstore.Person,
		Time: cmp.Or(f.date, im.added[im.source(f)], time.Now()),
		Text: plain.Clip(f.statement(), maxText), Reason: plain.Clip(f.reason, maxReason), Files: im.anchors(f)}
	if f.status == ended {
		im.revisions.putSuperseded(r, supersedes)
		return
	}
	if f.status == rejected {
		r.Kind = gitstore.Rejection
	}
	if im.revisions.put(r, supersedes); f.status == rejected {
		return
	}
	for _, o := range f.turnedDown {
		rejection := r
		rejection.Kind, rejection.Key = gitstore.Rejection, r.Key+optionMark+plain.Clip(foldedName(o.name), 80)
		rejection.Text = fmt.Sprintf("%s (an option in “%s”)", plain.Clip(o.name, maxText/2), plain.Clip(f.title, maxText/2))
		rejection.Reason = plain.Clip(cmp.Or(o.against, "in favour of "+f.chosen), maxReason)
		im.revisions.put(rejection, nil)
	}
}

// statement gives the decision its title, since a chosen option alone seldom says what it is about.
func (r record) statement() string {
	switch title, decision := " "+foldedName(r.title)+" ", " "+foldedName(r.decision)+" "; {
	case strings.Contains(title, decision) || r.decision == "":
		return r.title
	case strings.Contains(decision, title):
		return r.decision
	}
	return r.title + ": " + r.decision
}

// anchors returns the file itself, and the paths that it names, except for those beside it: other records and their pictures.
func (im *importer) anchors(f *file) (anchors []string) {
	own := im.source(f)
	if im.inside {
		anchors = append(anchors, own)
	}
	for _, mention := range f.mentions {
		if unescaped, err := url.PathUnescape(mention); err == nil {
			mention = unescaped
		}
		mention, _, _ = strings.Cut(strings.ReplaceAll(mention, `\`, "/"), ":") // a line number
		candidates := []string{path.Join(".", mention), path.Join(path.Dir(own), mention)}
		i := slices.IndexFunc(candidates, func(candidate string) bool { return im.paths[candidate] })
		if i < 0 || len(anchors) == maxAnchors || slices.Contains(anchors, candidates[i]) {
			continue
		}
		if found := candidates[i] + "/"; !strings.HasPrefix(found, im.dir+"/") && !strings.HasPrefix(own, found) {
			anchors = append(anchors, candidates[i])
		}
	}
	slices.Sort(anchors)
	return anchors
}
