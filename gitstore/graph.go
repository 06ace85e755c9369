package gitstore

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Branch is what this clone knows under one branch name.
type Branch struct {
	Local  string // its commit here, or ""
	Remote string // its commit on the team's remote at the last fetch or push, or ""
	// Follows means that the local branch has the remote one as its upstream.
	Follows bool
}

// Branches returns the local branches and those of a remote, which may be "".
func (r *Repo) Branches(ctx context.Context, remote string) (map[string]Branch, error) {
	tracking := "refs/remotes/" + remote + "/"
	out, err := r.git.run(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(upstream)", "refs/heads/", tracking)
	branches := map[string]Branch{}
	for line := range strings.Lines(out) {
		words := append(strings.Fields(line), "")
		if name, ok := strings.CutPrefix(words[1], "refs/heads/"); ok { // these are listed first
			branches[name] = Branch{Local: words[0], Follows: words[2] == tracking+name}
		} else if name := strings.TrimPrefix(words[1], tracking); name != "HEAD" {
			branch := branches[name]
			branch.Remote = words[0]
			branches[name] = branch
		}
	}
	return branches, err
}

// Ahead reports whether HEAD is the current branch's own work: no other local
// branch has it, nor does the remote's default branch.
func (r *Repo) Ahead(ctx context.Context, at Position, remote, defaultBranch string) (bool, error) {
	if at.Head == "" {
		return false, nil
	}
	out, err := r.git.run(ctx, "rev-list", "-1", "--ignore-missing", at.Head, "--not", "--exclude="+at.Branch, "--branches",
		"refs/remotes/"+remote+"/"+defaultBranch, "--")
	return out != "", err
}

// Shallow reports whether the clone lacks the older part of its history.
func (r *Repo) Shallow() bool { return exists(filepath.Join(r.commonDir, "shallow")) }

func (r *Repo) partial() bool { return len(r.Shared().packs(".promisor")) > 0 }

// missing returns the objects that are not here, and does not fetch them.
func (r *Repo) missing(ctx context.Context, objects []string) (missing []string, err error) {
	if len(objects) == 0 {
		return nil, nil
	}
	input := strings.Join(objects, "\n") + "\n"
	if r.partial() {
		// Here cat-file would fetch each, or die, and rev-list lists those that it has.
		out, err := r.git.offline().feed(ctx, input, "rev-list", "--ignore-missing", "--missing=allow-any", "--no-walk", "--objects", "--filter=tree:0", "--stdin")
		here := setOf(strings.Fields(out))
		return slices.DeleteFunc(slices.Clone(objects), func(object string) bool { return here[object] }), err
	}
	out, err := r.git.feed(ctx, input, "cat-file", "--batch-check=%(objectname)", "--buffer")
	for line := range strings.Lines(out) {
		if object, ok := strings.CutSuffix(strings.TrimSpace(line), " missing"); ok {
			missing = append(missing, object)
		}
	}
	return missing, err
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// Reached says of each commit whether one of the tips is it or descends from
// it. A commit that this clone lacks is left out of the answer.
func (r *Repo) Reached(ctx context.Context, tips, commits []string) (map[string]bool, error) {
	commits = slices.Compact(slices.Sorted(slices.Values(objectNames(commits))))
	missing, err := r.missing(ctx, commits)
	lacked := setOf(missing)
	commits, tips = slices.DeleteFunc(commits, func(commit string) bool { return lacked[commit] }), objectNames(tips)
	var out string
	if err == nil && len(commits) > 0 && len(tips) > 0 {
		out, err = r.git.offline().feed(ctx, span(commits, tips), "rev-list", "--ignore-missing", "--stdin")
	}
	beyond, reached := setOf(strings.Fields(out)), map[string]bool{}
	for _, commit := range commits {
		reached[commit] = len(tips) > 0 && !beyond[commit]
	}
	return reached, err
}

// objectNames keeps only what git cannot take for an option or a ref.
func objectNames(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !IsObjectName(name) })
}

// span is the input that names the commits that tips have and others lack.
func span(tips, others []string) string {
	var input strings.Builder
	for _, tip := range objectNames(tips) {
		input.WriteString(tip + "\n")
	}
	for _, other := range objectNames(others) {
		input.WriteString("^" + other + "\n")
	}
	return input.String()
}

// A Revision is a commit, with what tells it from a rewritten copy.
type Revision struct {
	Hash     string
	Parents  []string
	Author   Author
	Authored time.Time // which a rebase, a cherry-pick and an amend all keep
	Subject  string
	Body     string
}

// History returns up to limit commits that tips have and others lack, newest
// first, and with a time only those made since. Missing commits are passed over.
func (r *Repo) History(ctx context.Context, tips, others []string, since time.Time, limit int) ([]Revision, error) {
	args := []string{"-n", strconv.Itoa(limit)}
	if since.Unix() > 0 {
		args = append(args, fmt.Sprintf("--max-age=%d", since.Unix()))
	}
	return r.revisions(ctx, tips, others, args...)
}

// Revisions returns those of the commits that this clone has.
func (r *Repo) Revisions(ctx context.Context, commits []string) ([]Revision, error) {
	return r.revisions(ctx, commits, nil, "--no-walk=unsorted")
}

func (r *Repo) revisions(ctx context.Context, tips, others []string, args ...string) (revisions []Revision, err error) {
	if len(objectNames(tips)) == 0 {
		return nil, nil
	}
	args = append([]string{"rev-list", "--ignore-missing", "--missing=allow-any", "--no-commit-header", "--encoding=UTF-8",
		"--format=%H%x00%P%x00%an%x00%ae%x00%at%x00%s%x00%b%x00"}, args...)
	out, err := r.git.offline().feed(ctx, span(tips, others), append(args, "--stdin")...)
	for rest := fields(out); len(rest) >= 7; rest = rest[7:] {
		seconds, _ := strconv.ParseInt(rest[4], 10, 64) // a commit may have any date, or none
		revisions = append(revisions, Revision{strings.TrimSpace(rest[0]), strings.Fields(rest[1]), Author{rest[2], rest[3]}, time.Unix(seconds, 0), rest[5], rest[6]})
	}
	return revisions, err
}

// ForkPoint returns the newest commit that tip shares with any of the others, or "".
func (r *Repo) ForkPoint(ctx context.Context, tip string, others []string) (string, error) {
	if others = objectNames(others); len(others) == 0 {
		return "", nil
	}
	return r.git.lookUp(ctx, append([]string{"merge-base", tip}, others...)...)
}

// CommonAncestor returns a commit behind all of those that this clone has, or "".
func (r *Repo) CommonAncestor(ctx context.Context, commits []string) (string, error) {
	here, err := r.Reached(ctx, nil, commits)
	if len(here) == 0 || len(here) > 200 { // more would not fit a command line everywhere
		return "", err
	}
	return r.git.lookUp(ctx, append([]string{"merge-base", "--octopus"}, slices.Sorted(maps.Keys(here))...)...)
}
