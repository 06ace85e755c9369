// Package memory says what the records mean: the project and its task,
// decisions and dead ends, what replaces what, and what was known when. Every
// write to either store goes through [Memory.Write].
package memory

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/background"
	"github.com/git-know/git-know/internal/contextfile"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/safefile"
)

// An Actor is whoever is reading and writing.
type Actor struct {
	Origin gitstore.Origin
	// The rest is for an agent: its client, its session, and when and where that began.
	Client  string
	Session string
	Started time.Time
	Branch  string
	// Overlaps reports whether another session has been at work since this one began.
	Overlaps func(session string) bool
}

// A Memory is one actor's access to a repository's records.
type Memory struct {
	Repo  *gitstore.Repo
	Index *index.Index
	Actor Actor
	At    gitstore.Position

	// It is read at once, in the background, since nearly every caller needs it.
	Config func() (gitstore.Config, error)

	overlay *contextfile.Content // what a tracked .context.yaml says
	future  map[gitstore.ID]bool // in a view of the past, the later records that still count

	rehearsed func([]index.Entry) // in a rehearsal, it is given each write in place of the stores
}

// Open returns the repository's memory, with its index up to date.
func Open(ctx context.Context, repo *gitstore.Repo, actor Actor) (*Memory, error) {
	return With(ctx, repo, actor, func() (*index.Index, error) { return index.Open(ctx, repo) })
}

// With is Open for a caller who opens the index in its own way.
func With(ctx context.Context, repo *gitstore.Repo, actor Actor, openIndex func() (*index.Index, error)) (*Memory, error) {
	m := &Memory{Repo: repo, Actor: actor, Config: background.Start(func() (gitstore.Config, error) { return repo.Config(ctx) })}
	var err error
	if m.At, err = repo.Position(ctx); err != nil {
		return nil, err
	}
	if m.Index, err = openIndex(); err != nil {
		return nil, err
	}
	return m, nil
}

// Close releases the memory.
func (m *Memory) Close() error { return m.Index.Close() }

// UnlessReadOnly returns nil for the error of a write that could not have worked, since all is read-only here.
// It is for catching up, which a command can do without, and which the hooks do outside any sandbox.
func (m *Memory) UnlessReadOnly(err error) error {
	if m.Index.InMemory() && safefile.Refused(err) {
		return nil
	}
	return err
}

// As returns the same memory as another actor sees it.
func (m *Memory) As(actor Actor) *Memory {
	view := *m
	view.Actor = actor
	return &view
}

// Author returns the user's identity.
func (m *Memory) Author() (gitstore.Author, error) {
	config, err := m.Config()
	if err != nil {
		return gitstore.Author{}, err
	}
	return config.Author()
}

// ErrUnknownID means that no record's id starts with a prefix.
var ErrUnknownID = errors.New("no record has the id")

// Resolve returns the one record whose id starts with prefix.
func (m *Memory) Resolve(ctx context.Context, prefix string) (index.Entry, error) {
	const shown = 8
	var found []index.Entry
	id := strings.Trim(prefix, "[] ")
	if id != "" {
		var err error
		id = strings.ToUpper(id[:1]) + strings.ToLower(id[1:])
		if found, err = m.Index.Find(ctx, index.Query{Prefix: id, Ended: true, Limit: shown + 1}); err != nil {
			return index.Entry{}, err
		}
	}
	switch len(found) {
	case 0:
		return index.Entry{}, m.explainUnknown(ctx, id, prefix)
	case 1:
		return found[0], nil
	}
	var candidates strings.Builder
	for _, e := range found[:min(shown, len(found))] {
		fmt.Fprintf(&candidates, "\n  %s %s: %s", e.Short, e.Kind, OneLine(Shown(e), "", 70))
	}
	return index.Entry{}, fmt.Errorf("the id %q is ambiguous; give more of it. Among those that match:%s", prefix, &candidates)
}

// Shown returns the text to display for a record, which for a forgotten one is not its own.
func Shown(e index.Entry) string {
	switch {
	case e.Forgotten:
		return "(forgotten)"
	case e.Erases() != "":
		return "(erases " + e.Erases().Short() + ")"
	case e.Text == "":
		return "(forgets " + e.Replaces[0].Short() + ")"
	}
	return e.Text
}

// SkippedNotice describes the stored files that this version cannot use, and
// is "" if there are none.
func (m *Memory) SkippedNotice(ctx context.Context) (string, error) {
	skipped, err := m.Index.Skipped(ctx)
	if len(skipped) == 0 {
		return "", err
	}
	first := plain.Clip(plain.Line(skipped[0].Path+": "+skipped[0].Reason), 160)
	return fmt.Sprintf("%s kept but skipped (%s)", plain.Count(len(skipped), "record"), first), nil
}
