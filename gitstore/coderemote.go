package gitstore

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-know/git-know/internal/safefile"
)

// CodeRemote names the remote whose branches say which work is published. That is the team's, unless
// know.remote names one that holds only records, as a private one beside a public repository does.
// It starts no process while no branch has moved.
func (r *Repo) CodeRemote(ctx context.Context, config Config) string {
	team, other := config.Remote(), config.otherRemote()
	if team == "" || other == "" {
		return team
	}
	type answer struct {
		Question string `json:"question"`
		Name     string `json:"name"`
	}
	cache := filepath.Join(r.TreeStateDir(), "cache", "code-remote.json")
	now := answer{Question: strings.Join([]string{team, other, r.RefsStamp()}, " "), Name: team}
	if known, _ := safefile.Load[answer](cache); known.Question == now.Question {
		return known.Name
	}
	related, err := r.sharesHistory(ctx, team)
	if err != nil {
		return team // which can only hold more back
	}
	if !related {
		now.Name = other
	}
	_ = safefile.Save(cache, now) // without it, git is asked again
	return now.Name
}

// otherRemote is where the code would be, if not on the remote that know.remote names: origin, or the only other.
func (c Config) otherRemote() string {
	team := c.Remote()
	others := slices.DeleteFunc(slices.Clone(c.settings.Remotes), func(name string) bool { return name == team })
	switch {
	case c.Get("know.remote") == "":
		return ""
	case slices.Contains(others, "origin"):
		return "origin"
	case len(others) == 1:
		return others[0]
	}
	return ""
}

// sharesHistory reports whether a remote has any of HEAD's history. A branch with only the README that a host wrote has none.
func (r *Repo) sharesHistory(ctx context.Context, remote string) (bool, error) {
	at, err := r.Position(ctx)
	if at.Head == "" || err != nil {
		return false, err
	}
	tips, err := r.git.run(ctx, "for-each-ref", "--count=100", "--format=%(objectname)", "refs/remotes/"+remote+"/")
	if err != nil {
		return false, err
	}
	common, err := r.ForkPoint(ctx, at.Head, strings.Fields(tips))
	return common != "", err
}
