package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/team"
)

// A Project lets a Go program do what the commands do, in a repository where `git know init` has run.
// It holds nothing open. Each call first takes in what was fetched, and any hand edit of .context.yaml.
type Project struct {
	Dir    string          // any directory of the work tree; "" is the current one
	Origin gitstore.Origin // who is speaking; "" is [gitstore.Agent]
	Warn   func(error)     // if set, it is told of the failures that a call can do without
}

// A Decision is what [Project.Decide] records.
type Decision struct {
	Text    string
	Reason  string
	Files   []string // what it is about: absolute, or relative to the work tree's root
	Private bool     // keep it on this machine
}

// Decide records a decision, as `git know decide` does.
func (p Project) Decide(ctx context.Context, d Decision) (record gitstore.Record, err error) {
	err = p.withMemory(ctx, func(m *memory.Memory) error {
		finding := memory.Finding{Kind: gitstore.Decision, Text: d.Text, Reason: d.Reason, Private: d.Private}
		for _, file := range d.Files {
			anchor, err := m.AnchorOfFile(m.Repo.Root(), file)
			if err != nil {
				return err
			}
			finding.Files = append(finding.Files, anchor)
		}
		recorded, err := m.Record(ctx, finding)
		record = recorded.Entry.Record
		return err
	})
	return record, err
}

// Snapshot captures this moment, as `git know snapshot` does, and returns the half that can be shared. The note may be "".
func (p Project) Snapshot(ctx context.Context, note string) (record gitstore.Record, err error) {
	err = p.withMemory(ctx, func(m *memory.Memory) error {
		taken, err := TakeNow(ctx, m, note)
		record = taken.Record
		return err
	})
	return record, err
}

// Restore returns the briefing, as `git know restore` does.
func (p Project) Restore(ctx context.Context, opts RestoreOptions) (briefing Briefing, err error) {
	err = p.withMemory(ctx, func(m *memory.Memory) error {
		briefing, err = Restore(ctx, m, opts)
		return err
	})
	return briefing, err
}

func (p Project) withMemory(ctx context.Context, work func(*memory.Memory) error) (err error) {
	origin := cmp.Or(p.Origin, gitstore.Agent)
	if origin != gitstore.Agent && origin != gitstore.Person {
		return fmt.Errorf("the origin %q is neither agent nor person", origin)
	}
	repo, err := gitstore.Find(ctx, p.Dir)
	if err != nil {
		return err
	}
	if !repo.Enabled() {
		return fmt.Errorf("%s is not set up; run `git know init` there", repo.Root())
	}
	m, err := memory.Open(ctx, repo, memory.Actor{Origin: origin})
	if err != nil {
		return fmt.Errorf("opening the memory: %w", err)
	}
	defer func() { err = errors.Join(err, m.Close()) }()
	_, err = team.CatchUp(ctx, m, gitstore.MaxIncoming)
	p.warn("catching up", err)
	p.warn("tracking the remote", team.Track(ctx, m))
	p.warn("taking in .context.yaml", m.SyncView(ctx))
	for _, store := range []*gitstore.Store{repo.Shared(), repo.Private()} {
		if store.Fragmented() { // each write leaves a small pack, and this program has no worker to join them
			p.warn("joining packs", store.Consolidate(ctx))
		}
	}
	return work(m)
}

func (p Project) warn(step string, err error) {
	if err != nil && p.Warn != nil {
		p.Warn(fmt.Errorf("%s: %w", step, err))
	}
}
