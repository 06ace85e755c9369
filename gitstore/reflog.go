package gitstore

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Move is one entry of a reflog.
type Move struct {
	Position           // where it left HEAD
	Time     time.Time // to the second
	Action   Action
	From     string // the former name of a renamed branch, the start point of a new one, or the branch that was merged
}

// An Action is what moved a ref.
type Action int

// The actions.
const (
	Jumped    Action = iota // to a commit that existed: a reset, a fast-forward
	Committed               // new work
	Amended
	Replayed // a commit made by rebase or cherry-pick
	Merged   // a merge commit
	Switched
	Renamed
	Created
)

const maxMoves = 2000

// Moves returns the latest entries of a branch's reflog since it was last made, or with "" those of
// this work tree's HEAD, oldest first.
func (r *Repo) Moves(ctx context.Context, branch string) (moves []Move, err error) {
	dir, ref := r.commonDir, "refs/heads/"+branch
	if branch == "" {
		at, err := r.Position(ctx)
		if at.Head == "" {
			return nil, err
		}
		dir, ref, branch = r.gitDir, "HEAD", at.Branch
	}
	entries, err := r.reflog(ctx, dir, ref)
	// Only a switch names a branch, so the names are worked out backwards from the present one.
	for i, entry := range entries {
		seconds, _ := strconv.ParseInt(entry.seconds, 10, 64)
		move := Move{Position: Position{branch, entry.commit}, Time: time.Unix(min(seconds, time.Now().Unix()), 0)}
		if move.Action, move.From = actionOf(entry.message); move.Action == Switched || move.Action == Renamed {
			if branch = move.From; IsObjectName(branch) {
				branch = ""
			}
		}
		if move.Action == Created && i+1 < len(entries) && entries[i+1].commit == move.Head {
			move.Action = Jumped // it was made again where it stood
		}
		if moves = append(moves, move); move.Action == Created && ref != "HEAD" {
			break
		}
	}
	slices.Reverse(moves)
	return moves, err
}

type reflogEntry struct{ commit, seconds, message string }

// reflog returns a ref's latest entries, newest first. It reads git's file, since a process for each of hundreds of branches takes seconds.
func (r *Repo) reflog(ctx context.Context, dir, ref string) ([]reflogEntry, error) {
	if exists(filepath.Join(r.commonDir, "reftable")) {
		return r.askReflog(ctx, ref)
	}
	file, _ := os.ReadFile(filepath.Join(dir, "logs", ref)) // like git, we take one that cannot be read for empty
	var entries []reflogEntry
	for _, line := range slices.Backward(strings.Split(string(file), "\n")) {
		// OLD NEW NAME <ADDRESS> SECONDS ZONE, and after a tab the message.
		facts, message, _ := strings.Cut(line, "\t")
		words := strings.Fields(facts)
		if len(words) < 5 || !IsObjectName(words[1]) || strings.Trim(words[1], "0") == "" {
			continue
		}
		if entries = append(entries, reflogEntry{words[1], words[len(words)-2], message}); len(entries) == maxMoves {
			break
		}
	}
	return entries, nil
}

func (r *Repo) askReflog(ctx context.Context, ref string) (entries []reflogEntry, err error) {
	out, err := r.git.run(ctx, "log", "--walk-reflogs", "-z", "-n", strconv.Itoa(maxMoves), "--date=unix", "--format=%H%x00%gd%x00%gs",
		"--no-notes", "--no-show-signature", "--ignore-missing", ref, "--")
	for rest := fields(out); len(rest) >= 3; rest = rest[3:] {
		seconds := strings.TrimSuffix(rest[1][strings.LastIndexByte(rest[1], '{')+1:], "}")
		entries = append(entries, reflogEntry{rest[0], seconds, rest[2]})
	}
	return entries, err
}

func actionOf(message string) (action Action, from string) {
	verb, rest, _ := strings.Cut(message, ": ")
	words := strings.Fields(rest)
	_, step, _ := strings.Cut(strings.TrimSuffix(verb, ")"), " (")
	switch {
	case verb == "checkout" && len(words) > 2: // moving from A to B
		return Switched, words[2]
	case verb == "Branch" && len(words) > 1 && words[0] == "renamed":
		return Renamed, strings.TrimPrefix(words[1], "refs/heads/")
	case verb == "branch" && len(words) > 2 && (words[0] == "Created" || words[0] == "Reset"): // the second is checkout -B
		return Created, words[2]
	case verb == "commit" || step == "initial":
		return Committed, ""
	case step == "amend":
		return Amended, ""
	case step == "merge" || strings.HasPrefix(rest, "Merge made by"):
		return Merged, strings.TrimPrefix(verb, "merge ")
	case strings.HasPrefix(verb, "merge "):
		return Jumped, strings.TrimPrefix(verb, "merge ")
	case rest != "fast-forward" && (verb == "cherry-pick" || slices.Contains([]string{"cherry-pick", "pick", "reword", "edit", "squash", "fixup", "continue"}, step)):
		return Replayed, ""
	}
	return Jumped, ""
}

// Made returns a time by which a branch was made, more exactly than its reflog
// says and whatever GIT_COMMITTER_DATE was. It is zero if that cannot be told.
// Exact means that it is when the reflog's file was created, which `git gc` does afresh.
func (r *Repo) Made(branch string) (by time.Time, exact bool) {
	path := filepath.Join(r.commonDir, "logs", "refs", "heads", branch)
	if by, exact = born(path); !exact {
		if info, err := os.Stat(path); err == nil {
			by = info.ModTime()
		}
	}
	return by, exact
}
