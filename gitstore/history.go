package gitstore

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A Commit is one of the user's commits.
type Commit struct {
	Hash    string    `json:"hash"`
	Author  string    `json:"author"` // an e-mail address
	Time    time.Time `json:"time"`   // when it was committed, to the second
	Subject string    `json:"subject"`
	Files   []string  `json:"files,omitempty"` // none for a merge
}

// Commit returns the commit that a revision names, and whether there is one.
func (r *Repo) Commit(ctx context.Context, rev string) (Commit, bool, error) {
	hash, err := r.git.lookUp(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", rev+"^{commit}")
	if !IsObjectName(hash) {
		return Commit{}, false, err
	}
	commits, err := r.log(ctx, "-1", hash)
	if err != nil {
		return Commit{}, false, err
	}
	return commits[0], true, nil
}

// Commits returns up to limit commits that hash to has and hash from lacks,
// newest first. From may be "", or a commit that no longer exists.
func (r *Repo) Commits(ctx context.Context, from, to string, limit int) ([]Commit, error) {
	if to == "" || from == to {
		return nil, nil
	}
	args := []string{"-n", strconv.Itoa(limit), to}
	if from != "" {
		if _, found, err := r.Commit(ctx, from); !found {
			return nil, err
		}
		args = append(args, "^"+from)
	}
	return r.log(ctx, args...)
}

// CommittedHere returns the commits made in this work tree since a time. It
// reads the reflog, so that a pull or a checkout does not count.
func (r *Repo) CommittedHere(ctx context.Context, since time.Time) ([]Commit, error) {
	return r.log(ctx, "--walk-reflogs", "--grep-reflog=^commit", "-n", "200", fmt.Sprintf("--max-age=%d", since.Unix()), "HEAD")
}

// A Version is a file or a directory at a commit.
type Version struct{ Commit, Path string }

// Versions returns the content of those that exist. One that is longer than limit is cut to limit+1 bytes.
func (r *Repo) Versions(ctx context.Context, versions []Version, limit int) (map[Version][]byte, error) {
	var names []string
	var asked []Version
	seen := map[Version]bool{}
	for _, v := range versions {
		if !seen[v] && !strings.ContainsAny(v.Path, "\n\x00") { // a line is a name, so such a file goes missing
			seen[v], names, asked = true, append(names, v.Commit+":"+v.Path), append(asked, v)
		}
	}
	contents := map[Version][]byte{}
	return contents, r.git.readObjects(ctx, names, limit, func(i int, content []byte) error {
		if content != nil {
			contents[asked[i]] = content
		}
		return nil
	})
}

// FilesAt returns the content of those files that a commit has, if they are no longer than limit.
func (r *Repo) FilesAt(ctx context.Context, commit string, paths []string, limit int) (map[string][]byte, error) {
	versions := make([]Version, len(paths))
	for i, path := range paths {
		versions[i] = Version{commit, path}
	}
	found, err := r.Versions(ctx, versions, limit)
	contents := map[string][]byte{}
	for version, content := range found {
		if len(content) <= limit {
			contents[version.Path] = content
		}
	}
	return contents, err
}

// HeadAt returns the last commit of head's own line that was made by a time, or "".
func (r *Repo) HeadAt(ctx context.Context, head string, when time.Time) (string, error) {
	return r.git.lastBefore(ctx, head, when)
}

func (g runner) lastBefore(ctx context.Context, tip string, when time.Time) (string, error) {
	if tip == "" || when.Unix() <= 0 {
		return "", nil
	}
	return g.run(ctx, "rev-list", "-1", "--first-parent", fmt.Sprintf("--min-age=%d", when.Unix()), tip, "--")
}

// Contains reports whether commit head is commit old or descends from it. A
// commit that is gone contains nothing.
func (r *Repo) Contains(ctx context.Context, head, old string) bool {
	if head == old || head == "" {
		return head == old
	}
	_, err := r.git.offline().run(ctx, "merge-base", "--is-ancestor", "--end-of-options", old, head)
	return err == nil
}

func (r *Repo) log(ctx context.Context, args ...string) ([]Commit, error) {
	// Only the start of a commit has an empty field, and no path is empty.
	args = append([]string{"log", "-z", "--format=%x00%H%x00%ae%x00%ct%x00%s", "--name-only", "--root",
		"--no-renames", "--no-notes", "--no-show-signature", "--no-color"}, args...)
	out, err := r.git.run(ctx, append(args, "--")...)
	var commits []Commit
	for rest := fields(out); len(rest) >= 5; {
		seconds, err := strconv.ParseInt(rest[3], 10, 64)
		if err != nil {
			return nil, fmt.Errorf("git log printed the time %q: %w", rest[3], err)
		}
		commit := Commit{Hash: rest[1], Author: rest[2], Time: time.Unix(seconds, 0), Subject: rest[4]}
		for rest = rest[5:]; len(rest) > 0 && rest[0] != ""; rest = rest[1:] {
			commit.Files = append(commit.Files, strings.TrimPrefix(rest[0], "\n"))
		}
		commits = append(commits, commit)
	}
	return commits, err
}
