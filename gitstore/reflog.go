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
func (r *Repo) Moves(ctx context.Context, branch string) ([]Move, error) {
	at, err := r.Position(ctx)
	ref := "refs/heads/" + branch
	if branch == "" {
		ref = "HEAD"
	} else {
		at.Branch = branch
		at.Head, err = r.refs().tip(ctx, ref)
	}
	if at.Head == "" {
		return nil, err
	}
	out, err := r.git.run(ctx, "log", "--walk-reflogs", "-z", "-n", strconv.Itoa(maxMoves), "--date=unix", "--format=%H%x00%gd%x00%gs",
		"--no-notes", "--no-show-signature", ref, "--")
	var moves []Move
	// Only a switch names a branch, so the names are worked out backwards from the present one.
	for rest := fields(out); len(rest) >= 3; rest = rest[3:] {
		seconds, _ := strconv.ParseInt(strings.TrimSuffix(rest[1][strings.LastIndexByte(rest[1], '{')+1:], "}"), 10, 64)
		move := Move{Position: Position{at.Branch, rest[0]}, Time: time.Unix(min(seconds, time.Now().Unix()), 0)}
		if move.Action, move.From = actionOf(rest[2]); move.Action == Switched || move.Action == Renamed {
			if at.Branch = move.From; IsObjectName(at.Branch) {
				at.Branch = ""
			}
		}
		if move.Action == Created && len(rest) >= 6 && rest[3] == move.Head {
			move.Action = Jumped // it was made again where it stood
		}
		if moves = append(moves, move); move.Action == Created && branch != "" {
			break
		}
	}
	slices.Reverse(moves)
	return moves, err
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
