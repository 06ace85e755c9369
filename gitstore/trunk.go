package gitstore

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/safefile"
)

// trunkHints stand in for refs/remotes/NAME/HEAD, which only a clone has.
type trunkHints struct {
	Remote string `json:"remote,omitempty"` // what the remote said
	First  string `json:"first,omitempty"`  // the branch that this repository began on
}

func (r *Repo) hintsPath() string { return filepath.Join(r.StateDir(), "default-branch.json") }

// DefaultBranch returns the branch that the remote calls its HEAD, or else the
// first usual name that exists, or the branch that the repository began on. It
// returns "" if it cannot tell.
func (r *Repo) DefaultBranch(ctx context.Context, config Config) (string, error) {
	if name, err := r.remoteHead(ctx, r.CodeRemote(ctx, config)); name != "" || err != nil {
		return name, err
	}
	hints, _ := safefile.Load[trunkHints](r.hintsPath())
	for _, name := range []string{hints.Remote, config.Get("init.defaultBranch"), "main", "master", "trunk", hints.First} {
		if name == "" {
			continue
		}
		if tip, err := r.refs().tip(ctx, "refs/heads/"+name); tip != "" || err != nil {
			return name, err
		}
	}
	return "", nil
}

// IsPublicBranch reports whether a branch is the default one, or one whose name the remote had at the last fetch or push.
// If the default branch cannot be told, every branch counts as public.
func (r *Repo) IsPublicBranch(ctx context.Context, config Config, branch string) (bool, error) {
	trunk, err := r.DefaultBranch(ctx, config)
	if trunk == branch || trunk == "" || err != nil {
		return err == nil, err
	}
	tip, err := r.refs().tip(ctx, "refs/remotes/"+r.CodeRemote(ctx, config)+"/"+branch)
	return tip != "", err
}

func (r *Repo) remoteHead(ctx context.Context, remote string) (string, error) {
	if remote == "" {
		return "", nil
	}
	refs, prefix := r.refs(), "refs/remotes/"+remote+"/"
	target, err := refs.target(ctx, prefix+"HEAD", refs.inProcess())
	return strings.TrimPrefix(target, prefix), err
}

func (r *Repo) noteFirstBranch(ctx context.Context) error {
	hints, _ := safefile.Load[trunkHints](r.hintsPath())
	at, err := r.Position(ctx)
	if hints.First != "" || err != nil {
		return err
	}
	hints.First = at.Branch
	if moves, _ := r.Moves(ctx, ""); len(moves) > 0 && moves[0].Branch != "" { // with no reflog, this one must do
		hints.First = moves[0].Branch
	}
	return safefile.Save(r.hintsPath(), hints)
}

// AskDefaultBranch asks the remote for its HEAD, unless this clone knows it.
func (remote Remote) AskDefaultBranch(ctx context.Context) error {
	r := remote.repo
	hints, _ := safefile.Load[trunkHints](r.hintsPath())
	if name, err := r.remoteHead(ctx, remote.Name); name != "" || hints.Remote != "" || err != nil {
		return err
	}
	out, err := remote.git().run(ctx, "ls-remote", "--symref", "--", remote.Name, "HEAD")
	line, _, _ := strings.Cut(out, "\t")
	if name, ok := strings.CutPrefix(line, "ref: refs/heads/"); ok && !strings.Contains(name, "..") {
		hints.Remote = name
		return safefile.Save(r.hintsPath(), hints)
	}
	return err
}
