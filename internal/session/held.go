package session

import (
	"errors"
	"path/filepath"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/safefile"
)

// A heldPrompt is the latest request of a session that was started in the folder around a repository, and has not touched it.
// It is no part of the memory unless the session does. A repository holds one at most; a transcript has the earlier ones.
type heldPrompt struct {
	Session string `json:"session"`
	Event   Event  `json:"event"`
	Step    Step   `json:"step"`
}

func heldPath(repo *gitstore.Repo) string { return filepath.Join(repo.StateDir(), "held.json") }

// HoldPrompt keeps the user's words, redacted, in case the agent comes to work in a repository.
func (a Agent) HoldPrompt(repo *gitstore.Repo, words string) error {
	now := time.Now()
	words = a.filter(repo).Text(words)
	return safefile.Save(heldPath(repo), heldPrompt{a.Session, Prompted(words, now), Requested(words, now)})
}

// DropHeldPrompt forgets the prompt that a repository holds.
func DropHeldPrompt(repo *gitstore.Repo) error { return safefile.Remove(heldPath(repo)) }

// TakeHeldPrompt spools the prompt that was held for this session, if there is one.
func (j *Journal) TakeHeldPrompt() error {
	held, found := safefile.Load[heldPrompt](heldPath(j.repo))
	if !found || held.Session != j.Agent.Session || held.Event.Said == nil {
		return nil
	}
	held.Event.Said.Branch = j.State.Branch
	held.Step.Branch = j.State.Branch
	j.State.Started = held.Event.Time
	return errors.Join(j.Report(held.Event), j.AddSteps(held.Step), DropHeldPrompt(j.repo))
}
