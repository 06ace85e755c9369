package ways

import (
	"path"
	"testing"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/dev/scratch"
)

// A site is a scratch repository that is set up, with a home of its own.
type site struct {
	*scratch.World
	Place
	t *testing.T
}

func newSite(t *testing.T) site {
	w := scratch.New(t, t.TempDir(), "")
	w.Adopt(t.Setenv)
	w.Write(".git/know/enabled", "")
	repo, err := gitstore.Find(t.Context(), w.Repo)
	w.Check(err)
	return site{w, PlaceOf(repo, ""), t}
}

func (s site) file(id string) string {
	return s.Path(path.Join(".claude/ways", id, path.Base(id)+".md"))
}

func (s site) way(id, frontMatter string) { s.Write(s.file(id), "---\n"+frontMatter+"\n---\nText.\n") }

func (s site) load() (*Catalog, []Problem) {
	s.t.Helper()
	c, problems, err := Load(s.t.Context(), s.Place)
	s.Check(err)
	return c, problems
}

func firing(matches []Match) (ids []string) {
	for _, m := range matches {
		if m.Missed == "" {
			ids = append(ids, m.ID)
		}
	}
	return ids
}

// fires returns what a prompt fires in a new session, best first.
func (s site) fires(c *Catalog, prompt string) []string {
	s.t.Helper()
	matches, err := c.Try(s.t.Context(), Trial{Prompt: prompt, Scope: Agent})
	s.Check(err)
	return firing(matches)
}
