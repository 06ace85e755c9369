package gitstore

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Hunk is some adjacent lines of a file that one commit last changed.
type Hunk struct {
	First, Last int       // as the file is now, from 1
	Commit      string    // "" if they are not committed
	Committed   time.Time // to the second
	Path        string    // the file's name in that commit
}

// Hunks blames a file, whatever has since been done to its white space. With
// first above 0 it looks only from that line to last. The newest hunks come first.
func (r *Repo) Hunks(ctx context.Context, path string, first, last int) ([]Hunk, error) {
	args := []string{"blame", "--incremental", "-w"}
	if first > 0 {
		args = append(args, fmt.Sprintf("-L%d,%d", first, last))
	}
	out, err := r.git.run(ctx, append(args, "--", path)...)
	if err != nil { // people set blame.ignoreRevsFile for all their repositories, and git fails in one without the file
		out, err = r.git.run(ctx, append(args, "--no-ignore-revs-file", "--", path)...)
	}
	var hunks []Hunk
	var hunk Hunk
	committed := map[string]time.Time{} // git describes each commit once
	for line := range strings.SplitSeq(out, "\n") {
		switch key, value, _ := strings.Cut(line, " "); {
		case IsObjectName(key):
			hunk = parseHunk(key, value)
		case key == "committer-time" && hunk.Commit != "":
			seconds, _ := strconv.ParseInt(value, 10, 64) // a commit may have any date, or none
			committed[hunk.Commit] = time.Unix(seconds, 0)
		case key == "filename": // the last line of each hunk
			hunk.Committed = committed[hunk.Commit]
			hunk.Path = value
			if unquoted, err := strconv.Unquote(value); err == nil && value[0] == '"' {
				hunk.Path = unquoted
			}
			hunks = append(hunks, hunk)
		}
	}
	return hunks, err
}

// parseHunk reads the numbers after a commit: the line there, the line here, and the count.
func parseHunk(commit, numbers string) Hunk {
	var there, here, count int
	_, _ = fmt.Sscan(numbers, &there, &here, &count) // without them the hunk has no lines
	if strings.Trim(commit, "0") == "" {
		commit = ""
	}
	return Hunk{First: here, Last: here + count - 1, Commit: commit}
}

// Blame returns the commits behind the lines of a file, those with the most
// lines first. With first above 0 it looks only from that line to last.
func (r *Repo) Blame(ctx context.Context, path string, first, last int) ([]string, error) {
	hunks, err := r.Hunks(ctx, path, first, last)
	var commits []string
	lines := map[string]int{}
	for _, hunk := range hunks {
		if hunk.Commit != "" && lines[hunk.Commit] == 0 {
			commits = append(commits, hunk.Commit)
		}
		lines[hunk.Commit] += hunk.Last - hunk.First + 1
	}
	slices.SortStableFunc(commits, func(a, b string) int { return lines[b] - lines[a] })
	return commits, err
}

// LastChange returns the newest commit, up to the one with this hash, that changed
// a file or anything in a directory, and when it was committed. With a time it looks no
// further back than that. With no such commit it returns "".
func (r *Repo) LastChange(ctx context.Context, hash, path string, since time.Time) (string, time.Time, error) {
	if !IsObjectName(hash) {
		return "", time.Time{}, nil
	}
	args := []string{"rev-list", "-1", "--timestamp"}
	if since.Unix() > 0 {
		args = append(args, fmt.Sprintf("--max-age=%d", since.Unix()))
	}
	out, err := r.git.offline().run(ctx, append(args, hash, "--", path)...)
	timestamp, commit, found := strings.Cut(out, " ")
	if !found {
		return "", time.Time{}, err
	}
	seconds, _ := strconv.ParseInt(timestamp, 10, 64) // a commit may have any date, or none
	return commit, time.Unix(seconds, 0), err
}
