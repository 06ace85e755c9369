// Package session captures what one agent does, from its hook events and its
// transcript. Events are appended to a spool, and folded into an [Activity]
// when a snapshot or a briefing needs them.
//
// The main agent of a session and each of its subagents have a [Journal] of
// their own, so that none is ever told of another's work as its own.
package session

import (
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/safefile"
)

// An Agent is the main agent of a session, or one of its subagents.
type Agent struct {
	Session string `json:"session"`
	Sub     string `json:"sub,omitempty"`
}

// NewAgent makes the client's ids safe to use as file names.
func NewAgent(session, sub string) Agent { return Agent{safeName(session), safeName(sub)} }

func safeName(id string) string {
	if len(id) <= 80 && !strings.ContainsFunc(id, func(r rune) bool {
		return r != '-' && r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	}) {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:16])
}

// String names the agent in records and file names.
func (a Agent) String() string {
	if a.Sub == "" {
		return a.Session
	}
	return a.Session + "+" + a.Sub
}

// ParseAgent is the inverse of [Agent.String].
func ParseAgent(name string) Agent {
	session, sub, _ := strings.Cut(name, "+")
	return NewAgent(session, sub)
}

// The files of an agent.
const (
	spoolExt      = ".jsonl"
	stateExt      = ".json"
	lockExt       = ".lock"
	compactingExt = ".compacting"
	summaryExt    = ".summary"
	ledgerExt     = ".ledger"
	stepsExt      = ".steps"
	takenExt      = ".taken"
	keptExt       = ".kept"
	siftedExt     = ".sifted"
	lookExt       = ".look"
)

func dir(repo *gitstore.Repo) string { return filepath.Join(repo.StateDir(), "sessions") }

func (a Agent) file(repo *gitstore.Repo, ext string) string {
	return filepath.Join(dir(repo), a.String()+ext)
}

// State returns what is known of the agent here, and whether anything is.
func (a Agent) State(repo *gitstore.Repo) (State, bool) {
	return safefile.Load[State](a.file(repo, stateExt))
}

// ActiveAfter reports whether the agent went on working after a time. Ending
// just after it does not count, since that is how /clear hands over.
func (a Agent) ActiveAfter(repo *gitstore.Repo, when time.Time) bool {
	if _, heard := stat(a.file(repo, spoolExt)); !heard.After(when) {
		return false
	}
	state, _ := a.State(repo)
	return state.Ended.IsZero() || state.Ended.After(when.Add(slack))
}

// A Known agent is one that a hook has heard from, with its last sign of life.
type Known struct {
	Agent
	Time      time.Time
	Spooled   bool  // it has events that no snapshot holds yet
	SpoolSize int64 // in bytes
}

// Agents lists those that have worked in a repository, the latest first.
func Agents(repo *gitstore.Repo) []Known { return known(repo, allNames(repo)) }

func known(repo *gitstore.Repo, names []string) (seen []Known) {
	for _, name := range names {
		who := ParseAgent(name)
		if info, err := os.Stat(who.file(repo, spoolExt)); err == nil {
			seen = append(seen, Known{who, info.ModTime(), info.Size() > 0, info.Size()})
		}
	}
	slices.SortFunc(seen, func(a, b Known) int { return b.Time.Compare(a.Time) })
	return seen
}

func allNames(repo *gitstore.Repo) (names []string) {
	entries, _ := os.ReadDir(dir(repo)) // absent until the first hook
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), spoolExt); ok {
			names = append(names, name)
		}
	}
	return names
}

// HeardSince is [Agents] for those that were heard from after a time.
func HeardSince(repo *gitstore.Repo, since time.Time) []Known {
	list := Agents
	if time.Since(since) < Abandoned {
		list = Recent
	}
	return slices.DeleteFunc(list(repo), func(seen Known) bool { return seen.Time.Before(since) })
}

// InTree yields the sessions, other than except, that last did something in this work tree, the latest first.
func InTree(repo *gitstore.Repo, except Agent) iter.Seq2[Known, State] {
	return func(yield func(Known, State) bool) {
		latestFirst(repo, func(seen Known) (more bool) {
			if seen.Sub != "" || seen.Agent == except {
				return true
			}
			state, _ := seen.State(repo)
			return !state.Worked || !repo.IsRoot(state.Tree) || yield(seen, state)
		})
	}
}

// Last returns the first of [InTree], trivial or not.
func Last(repo *gitstore.Repo, except Agent) (Known, State, bool) {
	for seen, state := range InTree(repo, except) {
		return seen, state, true
	}
	return Known{}, State{}, false
}

// Discard deletes an agent's local files. Its records stay.
func (a Agent) Discard(repo *gitstore.Repo) error {
	for _, ext := range []string{stateExt, compactingExt, summaryExt, ledgerExt, stepsExt, takenExt, keptExt, siftedExt, lookExt, lockExt, spoolExt} {
		if err := safefile.Remove(a.file(repo, ext)); err != nil {
			return err
		}
	}
	return safefile.Remove(a.recentMark(repo))
}
