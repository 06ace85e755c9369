package gitstore

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

const trackingRefs = "refs/know-remotes/"

// A Remote is the team's remote.
type Remote struct {
	Name string
	// Interactive lets git ask for a password. Without it, git fails instead.
	Interactive bool

	repo     *Repo
	allHeads bool
	tracking string // the name under trackingRefs, which is an older one after `git remote rename`
	prefix   string // of the branches that hold the records, if know.branchPrefix is set
	leases   Tips   // see Under
}

// ErrNoRemote means that there is no remote to exchange records with.
var ErrNoRemote = errors.New("there is no team remote")

// Remote returns the team's remote.
func (r *Repo) Remote(config Config) (Remote, error) {
	name := config.Remote()
	switch wanted := config.Get("know.remote"); {
	case name != "":
		prefix, err := config.branchPrefix()
		return Remote{Name: name, repo: r, allHeads: config.settings.AllHeads[name], tracking: config.settings.Tracking[name], prefix: prefix}, err
	case wanted != "":
		return Remote{}, fmt.Errorf("%w: know.remote names %q, which `git remote` does not list", ErrNoRemote, wanted)
	case len(config.settings.Remotes) > 0:
		return Remote{}, fmt.Errorf("%w: choose one of %s with `git config know.remote NAME`", ErrNoRemote, strings.Join(config.settings.Remotes, ", "))
	}
	return Remote{}, fmt.Errorf("%w: add one with `git remote add origin URL`", ErrNoRemote)
}

// Code returns the remote that [Repo.CodeRemote] names. It is good only for [Remote.UnfetchedHeads] and [Remote.AskDefaultBranch].
func (remote Remote) Code(ctx context.Context, config Config) Remote {
	name := remote.repo.CodeRemote(ctx, config)
	return Remote{Name: name, Interactive: remote.Interactive, repo: remote.repo, allHeads: config.settings.AllHeads[name]}
}

// refspecs uses globs, because an exact refspec makes `git fetch` fail while
// the remote lacks the ref. It fetches into a namespace of its own, because
// `fetch --prune` would delete unpushed records from refs/know.
func (remote Remote) refspecs() []string {
	return []string{
		"+refs/know/*:" + trackingRefs + remote.Name + "/know/*",
		"+refs/notes/know*:" + trackingRefs + remote.Name + "/notes/know*",
	}
}

// Tracked reports whether a plain `git fetch` brings the remote's records to the right place.
func (remote Remote) Tracked() bool { return remote.tracking == remote.Name }

// Track gives the remote our refspecs, and takes them from any other, so that a fork's records never arrive.
func (remote *Remote) Track(ctx context.Context) error {
	if remote.Tracked() {
		return nil
	}
	r := remote.repo
	writer, err := r.Lock(ctx)
	if err != nil {
		return err
	}
	defer writer.Unlock()
	if config, err := r.Config(ctx); err != nil || config.settings.Tracking[remote.Name] == remote.Name {
		remote.tracking = remote.Name // another process has just done it
		return err
	}
	fetched, err := r.git.run(ctx, "for-each-ref", "--format=%(refname) %(objectname)", trackingRefs)
	if err != nil {
		return err
	}
	updates := map[string]string{}
	for line := range strings.Lines(fetched) {
		ref, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		if updates[ref] == "" {
			updates[ref] = "delete " + ref + "\n"
		}
		if rest, ok := strings.CutPrefix(ref, trackingRefs+remote.tracking+"/"); ok {
			renamed := trackingRefs + remote.Name + "/" + rest
			updates[renamed] = "update " + renamed + " " + commit + "\n"
		}
	}
	var script strings.Builder
	for _, update := range updates {
		script.WriteString(update)
	}
	if _, err := r.git.feed(ctx, script.String(), "update-ref", "--stdin"); err != nil {
		return err
	}
	if err := r.removeRefspecs(ctx); err != nil {
		return err
	}
	// The one for records goes last, since it is the sign that both are there.
	for _, spec := range slices.Backward(remote.refspecs()) {
		if _, err := r.git.run(ctx, "config", "--local", "--add", "remote."+remote.Name+".fetch", spec); err != nil {
			return err
		}
	}
	remote.tracking = remote.Name
	return nil
}

func (r *Repo) removeRefspecs(ctx context.Context) error {
	ours := `^\+refs/(know/|notes/know)\*:` + trackingRefs
	out, err := r.git.lookUp(ctx, "config", "--local", "-z", "--name-only", "--get-regexp", `^remote\..*\.fetch$`, ours)
	for _, key := range slices.Compact(fields(out)) {
		if _, err := r.git.run(ctx, "config", "--local", "--unset-all", key, ours); err != nil {
			return err
		}
	}
	return err
}

// Tips are the commits of a remote's records and notes. Either is "" if there is no such ref.
type Tips struct{ Records, Notes string }

// Fetched returns where the remote's refs stood at the last fetch or push.
func (remote Remote) Fetched(ctx context.Context) (tips Tips, err error) {
	if remote.tracking == "" && remote.prefix == "" {
		return tips, nil
	}
	refs, names := remote.repo.refs(), remote.fetchedRefs()
	if tips.Records, err = refs.tip(ctx, names.records); err != nil {
		return tips, err
	}
	tips.Notes, err = refs.tip(ctx, names.notes)
	return tips, err
}

// URL returns where a push goes.
func (remote Remote) URL(ctx context.Context) (string, error) {
	return remote.repo.git.run(ctx, "remote", "get-url", "--push", "--", remote.Name)
}

func (remote Remote) git() runner {
	if remote.Interactive {
		return remote.repo.git
	}
	return remote.repo.git.unattended()
}

// Fetch brings the remote's records and notes, and nothing else.
func (remote Remote) Fetch(ctx context.Context) error {
	refs := remote.fetchedRefs()
	for _, ref := range []string{refs.records, refs.notes} { // a killed fetch or erasure leaves these locked
		awaitOrBreak(filepath.Join(remote.repo.Shared().dir, ref+".lock"))
	}
	_, err := remote.git().run(ctx, append([]string{"fetch", "--quiet", "--no-write-fetch-head", "--no-tags", "--no-recurse-submodules",
		"--no-auto-maintenance", "--no-write-commit-graph", "--no-filter", "--prune", "--no-prune-tags", "--refmap=", "--", remote.Name}, remote.fetchSpecs()...)...)
	return err
}

// UnfetchedHeads asks the remote for its branches, if this clone does not keep
// track of them all. In a single-branch clone, a push leaves no trace.
func (remote Remote) UnfetchedHeads(ctx context.Context) (map[string]string, error) {
	if remote.allHeads {
		return nil, nil
	}
	out, err := remote.git().run(ctx, "ls-remote", "--heads", "--", remote.Name)
	heads := map[string]string{}
	for line := range strings.Lines(out) {
		if commit, name, ok := strings.Cut(strings.TrimSpace(line), "\trefs/heads/"); ok {
			heads[name] = commit
		}
	}
	return heads, err
}

// fetchObjects brings in one go what a partial clone would otherwise fetch one by one.
func (remote Remote) fetchObjects(ctx context.Context, objects []string) error {
	missing, err := remote.repo.missing(ctx, objects)
	if len(missing) == 0 {
		return err
	}
	_, err = remote.git().feed(ctx, strings.Join(missing, "\n")+"\n", "-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet",
		"--no-write-fetch-head", "--no-tags", "--no-recurse-submodules", "--no-auto-maintenance", "--filter=blob:none", "--stdin", "--", remote.Name)
	return err
}

// The ways in which a push can be turned down. Any other error is a failure to reach the remote.
var (
	ErrOvertaken = errors.New("someone else pushed first")
	ErrRefused   = errors.New("the remote refused the refs")
)

// Push moves the remote's refs forward to these commits. It leaves alone a ref whose commit is "".
func (remote Remote) Push(ctx context.Context, to Tips) error {
	// The user's pre-push hook is for their code, and a mirror setting would send every ref.
	// A thin pack would save a few kilobytes, and cost both ends more time the larger the store.
	args := []string{"-c", "remote." + remote.Name + ".mirror=false", "push", "--porcelain", "--no-thin", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"}
	specs := append(remote.leaseFlags(), "--", remote.Name)
	if to.Records != "" {
		specs = append(specs, to.Records+":"+remote.published().records)
	}
	if to.Notes != "" {
		specs = append(specs, to.Notes+":"+remote.published().notes)
	}
	git := remote.git().with("LC_ALL=C")
	out, err := git.run(ctx, slices.Concat(args, []string{"--atomic"}, specs)...)
	if err != nil && strings.Contains(err.Error(), "does not support --atomic") {
		out, err = git.run(ctx, slices.Concat(args, specs)...)
	}
	if err == nil {
		return remote.notePushed(ctx, to)
	}
	var reasons []string
	for line := range strings.Lines(out) { // flag TAB from:to TAB summary
		if parts := strings.Split(strings.TrimSpace(line), "\t"); len(parts) == 3 && parts[0] == "!" {
			reasons = append(reasons, parts[1][strings.IndexByte(parts[1], ':')+1:]+" "+parts[2])
		}
	}
	if len(reasons) == 0 {
		return err
	}
	said, cause := strings.Join(reasons, "\n")+"\n"+err.Error(), ErrRefused
	for _, sign := range []string{"fetch first", "stale info", "non-fast-forward", "cannot lock ref", "failed to lock", "incorrect old value", "reference already exists"} {
		if strings.Contains(said, sign) {
			cause = ErrOvertaken
		}
	}
	return fmt.Errorf("%w:\n%s", cause, said)
}
