package snapshot

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/text"
)

// Collect moves what an agent has spooled into the private store, where search
// finds it. It takes no snapshot, and shares nothing.
func Collect(ctx context.Context, m *memory.Memory, agent session.Agent) error {
	return collect(ctx, m, agent, "")
}

func collect(ctx context.Context, m *memory.Memory, agent session.Agent, words string) (err error) {
	j, err := session.Open(ctx, m.Repo, agent)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, j.Close()) }()
	if err := errors.Join(j.ReadTranscript(ctx), m.Index.CatchUp(ctx)); err != nil || !j.Spooled() || words != "" && !mayMention(j, words) {
		return err
	}
	stored, err := storedActivity(ctx, m, agent)
	if err != nil {
		return err
	}
	events, err := j.Events()
	if err != nil {
		return err
	}
	activity := stored.Fold(events)
	// The spool of a live agent stays, because its next snapshot needs the times of its commands.
	live := j.State.Owed || j.State.Ended.IsZero() && time.Since(j.LastHeard()) < session.Abandoned
	if live && !slices.ContainsFunc(activity.Said, func(said session.Said) bool { return !said.Stored }) {
		return nil
	}
	if err := m.Write(ctx, func(d *memory.Draft) error { return addPrivateHalf(d, agent, activityDetail{Activity: activity}) }); err != nil || live {
		return err
	}
	return j.Trim()
}

// CollectAll is Collect for every agent that may have something new.
func CollectAll(ctx context.Context, m *memory.Memory) error { return CollectAbout(ctx, m, "") }

// CollectAbout is CollectAll for a search. It spares the write for an agent none of whose new messages could match.
func CollectAbout(ctx context.Context, m *memory.Memory, words string) (err error) {
	for _, seen := range session.Agents(m.Repo) {
		if !seen.Spooled && time.Since(seen.Time) >= session.Abandoned {
			continue
		}
		state, _ := seen.State(m.Repo)
		if !seen.Spooled && !state.Ended.IsZero() {
			continue
		}
		if words == "" || !state.Transcript.Finished() || mayMention(session.Peek(m.Repo, seen.Agent), words) {
			err = errors.Join(err, collect(ctx, m, seen.Agent, words))
		}
	}
	return err
}

// mayMention errs towards yes: search folds accents, and takes a word for a prefix.
func mayMention(j *session.Journal, words string) bool {
	events, err := j.Events()
	return err != nil || slices.ContainsFunc(events, func(e session.Event) bool {
		if e.Said == nil {
			return false
		}
		said := strings.Join(text.Stemmer{}.Stems(text.Words(e.Said.Text)), " ")
		return plain.Len(said+words) != len(said+words) || slices.ContainsFunc(text.Words(words), func(word string) bool {
			stem := text.Stem(word)
			return strings.Contains(said, stem[:max(1, min(len(stem)-1, 4))])
		})
	})
}
