package gitstore

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/safefile"
)

// While a remote has erased text, its tracking refs would keep that text here. So each is moved to a
// stand-in: a fresh start with all else that the remote has. A push builds on the stand-in as on any
// tip, and then replaces the remote's ref, under a lease on the tip that it stands in for.

// A fetchedRef is a tracking ref of ours.
type fetchedRef struct {
	name, tip string
	isNotes   bool
}

// allFetchedRefs lists the tracking refs, those of remotes that are no longer used too.
func (r *Repo) allFetchedRefs(ctx context.Context) (refs []fetchedRef, err error) {
	config, err := r.Config(ctx)
	if err != nil {
		return nil, err
	}
	args := []string{"for-each-ref", "--format=%(refname) %(objectname) %(objecttype)", trackingRefs}
	var branches refNames
	if remote, err := r.Remote(config); err == nil && remote.prefix != "" {
		branches = remote.fetchedRefs()
		args = append(args, branches.records, branches.notes)
	}
	out, err := r.git.run(ctx, args...)
	for line := range strings.Lines(out) {
		words := strings.Fields(line)
		if name, tip, kind := words[0], words[1], words[2]; kind == "commit" {
			isNotes := name == branches.notes || strings.Contains(name, "/notes/know")
			refs = append(refs, fetchedRef{name, tip, isNotes})
		}
	}
	return refs, err
}

// leasesFile has the remote's tip for each stand-in.
func (r *Repo) leasesFile() string { return filepath.Join(r.StateDir(), "leases.json") }

func (r *Repo) leases() map[string]string {
	leases, _ := safefile.Load[map[string]string](r.leasesFile()) // without it, the next fetch starts over
	return leases
}

// CleanFetched takes erased records out of the history of this clone's tracking refs, and reports whether they had any.
// It moves each such ref to a stand-in: a fresh start with all else that the remote has. [Remote.Leases] tells those apart.
// It does not look behind the tips that are known to be clean, which may be zero. It calls beforeMove before each
// ref that it moves, so that the caller can note that [Repo.DropObjects] has work to do.
func (w *Writer) CleanFetched(ctx context.Context, erasedIDs []ID, clean Tips, beforeMove func() error) (cleaned bool, err error) {
	refs, err := w.repo.allFetchedRefs(ctx)
	if err != nil {
		return false, err
	}
	s := w.repo.Shared()
	leases := map[string]string{}
	for standIn, tip := range w.repo.leases() { // those that a fetch has overwritten are dropped
		if slices.ContainsFunc(refs, func(f fetchedRef) bool { return f.tip == standIn }) {
			leases[standIn] = tip
		}
	}
	for _, f := range refs {
		start, needed, err := s.planFreshStart(ctx, f.name, f.isNotes, erasedIDs, clean)
		if err != nil {
			return cleaned, err
		}
		if !needed {
			continue
		}
		start.when = time.Unix(0, 0) // so that a remote that has not moved gets the same stand-in
		standIn, err := s.commitFresh(ctx, start)
		if err != nil {
			return cleaned, err
		}
		leases[standIn] = start.tip
		if tip, wasStandIn := leases[start.tip]; wasStandIn {
			leases[standIn] = tip
		}
		if err := safefile.Save(w.repo.leasesFile(), leases); err != nil {
			return cleaned, err
		}
		if err := beforeMove(); err != nil {
			return cleaned, err
		}
		if err := s.moveTo(ctx, start, standIn); err != nil {
			return cleaned, err
		}
		cleaned = true
	}
	return cleaned, nil
}

// Leases takes the result of [Remote.Fetched]. For each tip that is a stand-in made by [Writer.CleanFetched], it returns
// the remote's own tip, whose history has erased text. For any other it returns "".
func (remote Remote) Leases(fetched Tips) Tips {
	leases := remote.repo.leases()
	return Tips{Records: leases[fetched.Records], Notes: leases[fetched.Notes]}
}

// Under returns a copy of the remote whose [Remote.Push] forces each ref that has one of the [Remote.Leases],
// provided that nobody has moved it from there.
func (remote Remote) Under(leases Tips) Remote {
	remote.leases = leases
	return remote
}

// MirroredRefs asks the remote for the tracking refs that a `git push --mirror` has copied there. No push of ours moves them.
func (remote Remote) MirroredRefs(ctx context.Context) (names []string, err error) {
	out, err := remote.git().run(ctx, "ls-remote", "--refs", "--", remote.Name, strings.TrimSuffix(trackingRefs, "/")+"/*")
	for line := range strings.Lines(out) {
		_, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		names = append(names, name)
	}
	return names, err
}

func (remote Remote) leaseFlags() (flags []string) {
	refs := remote.published()
	if tip := remote.leases.Records; tip != "" {
		flags = append(flags, "--force-with-lease="+refs.records+":"+tip)
	}
	if tip := remote.leases.Notes; tip != "" {
		flags = append(flags, "--force-with-lease="+refs.notes+":"+tip)
	}
	return flags
}

// Recommit returns a new commit with the files of another, to push after an erasure. With parent "" it starts a
// new history. For a remote that refuses that, give its own tip as the parent. It moves no ref, and signs nothing.
func (remote Remote) Recommit(ctx context.Context, commit, parent string, by Author) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", "Start afresh after an erasure", commit + "^{tree}"}
	if parent != "" {
		args = []string{"commit-tree", "--no-gpg-sign", "-m", "Remove what was erased", "-p", parent, commit + "^{tree}"}
	}
	if by.Name == "" {
		by.Name = "git know"
	}
	return remote.repo.git.with("GIT_AUTHOR_NAME="+by.Name, "GIT_AUTHOR_EMAIL="+by.Email,
		"GIT_COMMITTER_NAME="+by.Name, "GIT_COMMITTER_EMAIL="+by.Email).run(ctx, args...)
}
