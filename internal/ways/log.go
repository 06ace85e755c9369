package ways

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/safefile"
)

// An Outcome is what became of a match.
type Outcome string

// The outcomes, besides each [Miss].
const (
	Fired    Outcome = "fired"
	Refired  Outcome = "refired"
	Gated    Outcome = "gated"
	Staged   Outcome = "staged" // a strategy's later stage
	Checked  Outcome = "checked"
	Expanded Outcome = "expanded" // its macro said something
	Held     Outcome = "held"
	NoRoom   Outcome = "no room"
	Busy     Outcome = "strategy withheld"
)

// An Event is one line of the log. It holds nothing of the prompt or the command.
type Event struct {
	Time    time.Time `json:"time"`
	Agent   string    `json:"agent"`
	Way     string    `json:"way"`
	Outcome Outcome   `json:"outcome"`
	Lane    Lane      `json:"lane,omitempty"`
	Tokens  int       `json:"tokens,omitempty"` // what it cost, at four characters each
	Epoch   int       `json:"epoch"`
	Tree    Tree      `json:"tree,omitzero"`
}

// Tree says where a fire stood among the ways that the agent had already been given.
type Tree struct {
	Parent        string `json:"parent,omitempty"` // the nearest such ancestor
	Depth         int    `json:"depth"`            // how many such ancestors there were
	EpochDistance int    `json:"epoch_distance"`   // prompts, commands and edits since the parent
	SiblingsShown int    `json:"siblings_shown"`   // of the ways in its directory, itself included
	Siblings      int    `json:"siblings"`
}

// TreeOf measures a way that is about to fire. Age says how many epochs ago another was given, if it was.
func (c *Catalog) TreeOf(w *Way, age func(id string) (epochs int, given bool)) (t Tree) {
	for _, id := range w.Ancestors() {
		if epochs, given := age(id); given {
			if t.Depth++; t.Parent == "" {
				t.Parent, t.EpochDistance = id, epochs
			}
		}
	}
	dir, _ := path.Split(w.ID)
	for i := range c.All {
		other := &c.All[i]
		if beside, _ := path.Split(other.ID); beside == dir && !other.IsCheck && other.Off == "" {
			t.Siblings++
			if _, given := age(other.ID); given || other.ID == w.ID {
				t.SiblingsShown++
			}
		}
	}
	return t
}

const maxLogBytes = 2 << 20

func logPath(repo *gitstore.Repo) string { return filepath.Join(repo.StateDir(), "ways.log") }

// Log appends events. When the log is full it becomes ways.log.old, in place of the one before.
func Log(repo *gitstore.Repo, events []Event) error {
	var lines []byte
	for _, e := range events {
		line, err := json.Marshal(e)
		if err != nil {
			return err
		}
		lines = append(append(lines, line...), '\n')
	}
	return safefile.AppendLog(logPath(repo), lines, maxLogBytes)
}

// History returns the logged events, oldest first, of the sessions whose id starts with a prefix.
func History(repo *gitstore.Repo, session string) ([]Event, error) {
	older, err := safefile.Read(logPath(repo) + ".old")
	newer, newErr := safefile.Read(logPath(repo))
	var events []Event
	for line := range bytes.Lines(slices.Concat(older, newer)) {
		var e Event
		if json.Unmarshal(line, &e) == nil && e.Way != "" && strings.HasPrefix(e.Agent, session) {
			events = append(events, e)
		}
	}
	return events, errors.Join(err, newErr)
}

// Stats sums up one way's events.
type Stats struct {
	ID           string       `json:"id"`
	Fires        int          `json:"fires"`
	Refires      int          `json:"refires"` // these and the gates are among the fires
	Gates        int          `json:"gates"`
	Checks       int          `json:"checks"`
	Suppressions int          `json:"suppressions"` // it matched, and was held back or had no room
	NearMisses   int          `json:"near_misses"`
	Tokens       int          `json:"tokens"`
	Lanes        map[Lane]int `json:"lanes"`
	LastFired    time.Time    `json:"last_fired,omitzero"`
	// Of its last fire:
	Tree
	SiblingCoverage float64 `json:"sibling_coverage"`
}

// Summarize returns the stats of each way that has events, the costliest first.
func Summarize(events []Event) []Stats {
	all, at := []Stats{}, map[string]int{}
	for _, e := range events {
		if _, known := at[e.Way]; !known {
			at[e.Way], all = len(all), append(all, Stats{ID: e.Way, Lanes: map[Lane]int{}})
		}
		all[at[e.Way]].add(e)
	}
	slices.SortFunc(all, func(a, b Stats) int { return cmp.Or(b.Tokens-a.Tokens, strings.Compare(a.ID, b.ID)) })
	return all
}

func (s *Stats) add(e Event) {
	s.Tokens += e.Tokens
	switch e.Outcome {
	case Refired:
		s.Refires++
	case Gated:
		s.Gates++
	case Checked:
		s.Checks++
	case Held, NoRoom, Busy:
		s.Suppressions++
	case Outcome(BelowBar), Outcome(Vetoed), Outcome(Outscored):
		s.NearMisses++
	}
	if e.Outcome == Fired || e.Outcome == Refired || e.Outcome == Gated {
		s.Fires, s.LastFired, s.Tree = s.Fires+1, e.Time, e.Tree
		s.Lanes[e.Lane]++
		s.SiblingCoverage = float64(e.Tree.SiblingsShown) / float64(max(1, e.Tree.Siblings))
	}
}
