// Package team exchanges records with the team's remote. A merge is set union,
// so it cannot conflict. A push builds on the remote's tip with the records
// that it lacks and may have, so this clone's own history never leaves.
package team

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/trace"
)

// CatchUp takes in what the last fetch brought, if that is no more than limit
// records, and then follows the code. It makes no connection, except for the
// objects that a partial clone lacks, and with nothing new it starts no process.
func CatchUp(ctx context.Context, m *memory.Memory, limit int) (merged Merged, err error) {
	if err := m.RecoverErasures(ctx); err != nil {
		return merged, fmt.Errorf("putting lost erasures back: %w", err)
	}
	remote, err := remoteOf(m)
	if errors.Is(err, gitstore.ErrNoRemote) {
		err = nil
	} else if err == nil {
		merged, err = merge(ctx, m, remote, limit, false)
	}
	return merged, errors.Join(err, trace.Follow(ctx, m))
}

// Track makes sure that a plain fetch brings the team's records, also from a remote that was added or renamed after init.
func Track(ctx context.Context, m *memory.Memory) error {
	remote, err := remoteOf(m)
	if errors.Is(err, gitstore.ErrNoRemote) {
		return nil
	} else if err != nil {
		return err
	}
	return remote.Track(ctx)
}

func remoteOf(m *memory.Memory) (gitstore.Remote, error) {
	config, err := m.Config()
	if err != nil {
		return gitstore.Remote{}, err
	}
	return m.Repo.Remote(config)
}

const unlimited = 24 * time.Hour

// A Connection reaches the team's remote.
type Connection struct {
	memory *memory.Memory
	remote gitstore.Remote
	code   gitstore.Remote // the same, unless that holds only records
}

// Connect prepares to reach the remote. Interactive lets git ask for a password.
func Connect(ctx context.Context, m *memory.Memory, interactive bool) (*Connection, error) {
	config, err := m.Repo.Config(ctx) // not the memory's, which Track may have outdated
	if err != nil {
		return nil, err
	}
	remote, err := m.Repo.Remote(config)
	if err != nil {
		return nil, err
	}
	remote.Interactive = interactive
	err = remote.Track(ctx)
	return &Connection{m, remote, remote.Code(ctx, config)}, err
}

// Remote returns the remote's name.
func (c *Connection) Remote() string { return c.remote.Name }

// Pull fetches the team's records and merges them.
func (c *Connection) Pull(ctx context.Context) (Merged, error) {
	return c.PullWithin(ctx, unlimited)
}

// PullWithin is Pull that gives up if the fetch takes longer than limit.
func (c *Connection) PullWithin(ctx context.Context, limit time.Duration) (Merged, error) {
	return c.pull(ctx, limit, true)
}

func (c *Connection) pull(ctx context.Context, limit time.Duration, again bool) (Merged, error) {
	patience, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := c.remote.Fetch(patience); err != nil {
		return Merged{}, unreachable(c.remote, err)
	}
	if again {
		_ = c.code.AskDefaultBranch(patience) // without an answer, the usual names decide
	}
	merged, err := merge(ctx, c.memory, c.remote, gitstore.MaxIncoming, again)
	if err != nil {
		return merged, err
	}
	merged.hint = c.hintOfBranches(ctx)
	if err := c.followErasures(ctx, &merged); err != nil { // before anything is sent that quotes what they erase
		return merged, err
	}
	return merged, trace.Follow(ctx, c.memory)
}

// hintOfBranches tells a new clone of a team that publishes on branches, since a setting does not come with a clone.
func (c *Connection) hintOfBranches(ctx context.Context) string {
	const usualPrefix = "know"
	if fetched, err := c.remote.Fetched(ctx); fetched.Records != "" || err != nil {
		return ""
	}
	branches, _ := c.memory.Repo.Branches(ctx, c.remote.Name) // it is only a hint
	if branches[usualPrefix+"/main"].Remote == "" {
		return ""
	}
	return fmt.Sprintf("%s has a branch %s/main; if the team's records are there, run `git config know.branchPrefix %[2]s`", c.remote.Name, usualPrefix)
}

func unreachable(remote gitstore.Remote, err error) error {
	return fmt.Errorf("%w\nYour records are untouched. When `git fetch %s` works (check the network and your login), run this again", err, remote.Name)
}

// Pushed reports whether the remote had a record at the last fetch or push, and names the remote.
func Pushed(ctx context.Context, m *memory.Memory, r gitstore.Record) (remoteName string, pushed bool) {
	remote, err := remoteOf(m)
	if err != nil {
		return "", false
	}
	fetched, _ := remote.Fetched(ctx) // whoever merged has reported a failure
	pushed, _ = m.Repo.Holds(ctx, fetched.Records, r)
	return remote.Name, pushed
}

// Invalid returns the files that the remote had at the last fetch and that are not valid records.
func Invalid(ctx context.Context, m *memory.Memory) ([]gitstore.Skipped, error) {
	remote, err := remoteOf(m)
	if err != nil {
		return nil, err
	}
	merged, err := merge(ctx, m, remote, gitstore.MaxIncoming, true)
	return merged.Skipped, err
}
