package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/safefile"
	"github.com/git-know/git-know/internal/session"
)

// CatchUp stores what the hooks have heard of any session, and what the transcripts of the recent ones have gained.
// Whoever reads history calls it first. With nothing new it reads no record and starts no process.
func CatchUp(ctx context.Context, m *memory.Memory) error {
	return catchUp(ctx, m, slices.DeleteFunc(session.Recent(m.Repo), func(seen session.Known) bool { return isAtRest(m.Repo, seen) }))
}

// isAtRest tells, without reading its state, that an agent has nothing new or has long been silent.
func isAtRest(repo *gitstore.Repo, seen session.Known) bool {
	if seen.Spooled || seen.HasSteps(repo) {
		return false
	}
	if time.Since(seen.Time) >= session.Abandoned {
		return true
	}
	read := seen.Kept(repo)
	return read.Path != "" && safefile.Stat(read.Path).Size == read.Offset
}

// CatchUpAll also looks at the transcripts of the sessions that have long been silent, which an earlier release may have captured.
func CatchUpAll(ctx context.Context, m *memory.Memory) error {
	err := catchUp(ctx, m, session.Agents(m.Repo))
	return errors.Join(err, session.ListRecent(m.Repo))
}

func catchUp(ctx context.Context, m *memory.Memory, agents []session.Known) (err error) {
	for _, seen := range slices.Backward(agents) { // oldest first, so that a fork's copies stay its parent's
		state, _ := seen.State(m.Repo)
		isCollected := seen.SpoolSize == state.Collected && isLive(state, seen.Time)
		if (seen.Spooled && !isCollected) || (state.Ended.IsZero() && !state.Transcripts().Finished(state.Transcript)) {
			err = errors.Join(err, Collect(ctx, m, seen.Agent))
		}
		if seen.HasSteps(m.Repo) || (seen.Sub == "" && state.Worked && hasUnread(m.Repo, seen.Agent, state)) {
			err = errors.Join(err, keepTurns(ctx, m, seen.Agent, state))
		}
	}
	return m.UnlessReadOnly(err)
}

func hasUnread(repo *gitstore.Repo, who session.Agent, state session.State) bool {
	cursor := who.Kept(repo)
	cursor.Path = state.Transcript.Path
	return !state.Transcripts().Finished(cursor)
}

// Behind reports whether the hooks have heard of steps that no record holds yet, in any session but one.
func Behind(repo *gitstore.Repo, except session.Agent) bool {
	return slices.ContainsFunc(session.WithSteps(repo), func(who session.Agent) bool { return who.Session != except.Session })
}

// Collect moves an agent's spooled activity and messages into the private store. It takes no snapshot, and shares nothing.
func Collect(ctx context.Context, m *memory.Memory, who session.Agent) (err error) {
	j, err := session.Open(ctx, m.Repo, who)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, j.Close()) }()
	if err := j.ReadTranscript(ctx); err != nil || !j.Spooled() {
		return err
	}
	if err := m.Index.CatchUp(ctx); err != nil {
		return err
	}
	stored, err := SiftedActivity(ctx, m, who)
	if err != nil {
		return err
	}
	events, err := j.Events()
	if err != nil {
		return err
	}
	activity := stored.Fold(events)
	// The spool of a live agent stays, because its next snapshot needs the times of its commands.
	live := isLive(j.State, j.LastHeard())
	if live && !slices.ContainsFunc(activity.Said, func(said session.Said) bool { return !said.Stored }) {
		j.MarkCollected()
		return nil
	}
	err = m.Write(ctx, func(d *memory.Draft) error {
		if branch := lastBranch(activity, j.State); branch != d.At.Branch { // this process may be anywhere
			d.At = gitstore.Position{Branch: branch}
		}
		return AddActivity(d, who, ActivityDetail{Activity: activity})
	})
	switch {
	case err != nil:
		return err
	case live:
		j.MarkCollected()
		return nil
	}
	return j.Trim()
}

func isLive(state session.State, lastHeard time.Time) bool {
	return state.Owed || (state.Ended.IsZero() && time.Since(lastHeard) < session.Abandoned)
}

func lastBranch(activity session.Activity, state session.State) string {
	for _, said := range slices.Backward(activity.Said) {
		if said.Branch != "" {
			return said.Branch
		}
	}
	return state.Branch
}

// keepTurns stores the turns of a session that the hooks have heard from.
func keepTurns(ctx context.Context, m *memory.Memory, who session.Agent, state session.State) error {
	w := newWriter(m)
	r := &reading{writer: w, who: who, client: clients.Named(state.Client), path: state.Transcript.Path, tree: state.Tree, branch: state.Branch}
	if err := r.run(ctx); err != nil {
		return fmt.Errorf("keeping the turns of session %s: %w", who, err)
	}
	return nil
}
