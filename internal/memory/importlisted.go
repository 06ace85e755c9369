package memory

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/plain"
)

// A listing is what `log --json` says of a record, besides its content.
type listing struct {
	ID       gitstore.ID     `json:"id"`
	Author   string          `json:"author"`
	Origin   gitstore.Origin `json:"origin"`
	Time     time.Time       `json:"time"`
	InForce  bool            `json:"in_force"`
	Inferred bool            `json:"inferred"`
	Fetched  bool            `json:"fetched"`
}

// isPortable reports whether a kind means the same without its branch, session and commit.
func isPortable(kind gitstore.Kind) bool {
	return slices.Contains(append(FindingKinds(), gitstore.Goal, gitstore.Stack, gitstore.Rule), kind)
}

// parseList reads an array a record at a time, since most of a long listing is not kept.
func (m *Memory) parseList(list io.Reader) (lines []importLine, err error) {
	decoder := json.NewDecoder(list)
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	for number := 1; decoder.More(); number++ {
		var object json.RawMessage
		if err := decoder.Decode(&object); err != nil {
			return nil, fmt.Errorf("record %d is cut short or is not JSON: %w", number, err)
		}
		line, err := m.parseLine(object)
		if err != nil {
			return nil, fmt.Errorf("record %d: %w", number, err)
		}
		lines = append(lines, line)
	}
	if _, err := decoder.Token(); err != nil {
		return nil, errors.New("the list is cut short")
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is more after the list")
	}
	return lines, nil
}

// sealListed keeps a record's author and time. What an agent imports is an agent's word, whatever the file says.
func (d *Draft) sealListed(r gitstore.Record, line importLine) (gitstore.Record, error) {
	me, err := d.memory.Author()
	if err != nil {
		return r, err
	}
	r.Author = gitstore.Author{Email: plain.Clip(line.listed.Author, 200)}
	if d.memory.Mine(r) {
		r.Author = me
	}
	r.Origin = gitstore.Agent
	if line.listed.Origin == gitstore.Person {
		r.Origin = d.memory.Actor.Origin
	}
	r.Time = cmp.Or(line.listed.Time, d.clock)
	r.Inferred = line.listed.Inferred
	return d.stores[line.private].Seal(r)
}

// needsMark is true of every rule, since a file that anyone may have edited must not give orders.
func (d *Draft) needsMark(r gitstore.Record, listed *listing) bool {
	return listed.Fetched || r.Kind == gitstore.Rule || !d.memory.Mine(r)
}
