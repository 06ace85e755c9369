// Package knowhook reads the files that knowhook keeps in a project's .know directory. It stores nothing.
package knowhook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// The names of its directory, and of what is in it.
const (
	Dir           = ".know"
	DecisionsFile = "decisions.json"
	SessionFile   = "session.json"
	MapFile       = "map.json"
	SnapshotsDir  = "snapshots"
)

// The statuses of a decision.
const (
	Active     = "active"
	Superseded = "superseded"
	Rejected   = "rejected"
)

// A Decision is one entry of the decisions file.
type Decision struct {
	ID, Description, Reasoning, Status string
	Timestamp                          Time
}

// Time is a timestamp as Python writes it. One with no zone is taken as UTC, which knowhook uses.
type Time struct{ time.Time }

// UnmarshalText reads a timestamp, or a date.
func (t *Time) UnmarshalText(text []byte) (err error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateOnly, ""} {
		if t.Time, err = time.Parse(layout, string(text)); err == nil && len(text) == 0 {
			t.Time = time.Time{}
		}
		if err == nil {
			return nil
		}
	}
	return fmt.Errorf("the time %.40q is not like 2026-05-06T07:08:09Z", text)
}

// Decisions reads the decisions file.
func Decisions(text string) (decisions []Decision, err error) {
	if err := decode(text, &decisions); err != nil {
		return nil, err
	}
	for i, d := range decisions {
		decisions[i].Status = cmp.Or(strings.ToLower(strings.TrimSpace(d.Status)), Active)
		decisions[i].Description = strings.TrimSpace(d.Description)
		switch decisions[i].Status {
		case Active, Superseded, Rejected:
		default:
			return nil, fmt.Errorf("entry %d has the status %.40q, and not active, superseded or rejected", i+1, d.Status)
		}
	}
	return decisions, nil
}

// A Snapshot is a file of the snapshots directory, or the session file, which has only a time and files.
type Snapshot struct {
	Timestamp Time
	Started   Time `json:"started_at"`
	Trigger   string
	Task      struct{ Description string } `json:"current_task"`
	Touched   []struct{ Path string }      `json:"files_touched"`
	Done      []string                     `json:"completed_work"`
	Pending   []string                     `json:"pending_work"`
	Rejected  []string                     `json:"rejected_approaches"`
}

// ReadSnapshot reads a snapshot, or the session file.
func ReadSnapshot(text string) (s Snapshot, err error) {
	if err := decode(text, &s); err != nil {
		return s, err
	}
	if s.Timestamp.IsZero() {
		s.Timestamp = s.Started
	}
	if s.Timestamp.IsZero() {
		return s, errors.New("it has no timestamp")
	}
	return s, nil
}

func decode(text string, into any) error {
	err := json.Unmarshal([]byte(text), into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not JSON: %w", 1+strings.Count(text[:syntax.Offset], "\n"), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("it is not as knowhook writes it: %s is a JSON %s", cmp.Or(wrong.Field, "the whole"), wrong.Value)
	}
	return err
}
