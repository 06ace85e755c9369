package contextfile

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

// An old copy that comes back, from a stash or an editor's buffer, reads just like a file from which the user has
// deleted the newer lines. So each file that we write names its revision, and an edit is measured from that one.

const (
	revisionPrefix = "# git know revision "
	maxRevisions   = 100
)

// NewRevision returns a name for a file that is about to be written.
func NewRevision() string { return strings.ToLower(rand.Text()[:8]) }

// cutRevision returns the revision that a file names, and the file with that line left blank.
func cutRevision(data []byte) (revision string, rest []byte) {
	before, line, found := strings.Cut("\n"+string(data), "\n"+revisionPrefix)
	if !found {
		return "", data
	}
	name, after, _ := strings.Cut(line, "\n")
	return strings.TrimSpace(name), []byte(before + "\n\n" + after)[1:]
}

// A History lists what the latest revisions said, oldest first. It holds only hashes, so no text outlives its record here.
type History []revision

type revision struct {
	Name   string   `json:"name"` // "" for a file that names none
	Hashes []string `json:"hashes"`
}

// With returns the history with this as its latest revision.
func (h History) With(name string, content Content) History {
	h = slices.DeleteFunc(slices.Clone(h), func(r revision) bool { return r.Name == name })
	h = append(h, revision{name, content.hashes()})
	return h[max(0, len(h)-maxRevisions):]
}

// Base returns what a file said before the user edited it, as far as that still matters. Latest is what the latest revision said.
func (h History) Base(file *File, latest Content) Content {
	at := slices.IndexFunc(h, func(r revision) bool { return r.Name == file.Revision })
	switch {
	case at == len(h)-1, latest.Equal(Content{}): // the usual edit, or a file to adopt
		return latest
	case file.Revision == "" && (at < 0 || !slices.Equal(h[at].Hashes, file.hashes())): // the user has written it anew
		return latest
	case at < 0: // a copy from elsewhere, or from long ago, may add but not take away
		return Content{Project: file.Project, Task: file.Task}
	}
	return h[at].recall(file.Content, latest)
}

// recall picks out of two contents what this revision had.
func (r revision) recall(file, latest Content) Content {
	had := func(key string, texts ...string) bool { return slices.Contains(r.Hashes, hash(key, texts...)) }
	list := func(key string, items ...[]string) []string {
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(items...))))
		return slices.DeleteFunc(all, func(item string) bool { return !had(key, item) })
	}
	base := Content{
		Goals: list("goals", file.Goals, latest.Goals),
		Stack: list("tech_stack", file.Stack, latest.Stack),
		Rules: list("rules", file.Rules, latest.Rules),
	}
	for _, c := range []Content{latest, file} {
		if had("project_name", c.Project) {
			base.Project = c.Project
		}
		if had("current_task", c.Task.ID, c.Task.Description, c.Task.Status) {
			base.Task = c.Task
		}
	}
	return base
}

func (c Content) hashes() []string {
	hashes := []string{hash("project_name", c.Project), hash("current_task", c.Task.ID, c.Task.Description, c.Task.Status)}
	for key, items := range map[string][]string{"goals": c.Goals, "tech_stack": c.Stack, "rules": c.Rules} {
		for _, item := range items {
			hashes = append(hashes, hash(key, item))
		}
	}
	slices.Sort(hashes)
	return hashes
}

func hash(key string, texts ...string) string {
	sum := sha256.Sum256([]byte(key + "\x00" + strings.Join(texts, "\x00")))
	return hex.EncodeToString(sum[:4])
}
