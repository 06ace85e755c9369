package session

import (
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/safefile"
)

// Unsifted is how many of the latest messages a sifting leaves alone.
const Unsifted = 30

// A Sifting says which of a long session's older messages a briefing may still quote, so that no hook reads the rest.
// The zero Sifting leaves none out.
type Sifting struct {
	Through time.Time     `json:"through"` // the time of the last message that was sifted
	Lasting []gitstore.ID `json:"lasting"`
}

// Sifting returns the agent's.
func (a Agent) Sifting(repo *gitstore.Repo) Sifting {
	sifting, _ := safefile.Load[Sifting](a.file(repo, siftedExt))
	return sifting
}

// KeepSifting replaces the agent's.
func (j *Journal) KeepSifting(s Sifting) error { return safefile.Save(j.file(siftedExt), s) }
