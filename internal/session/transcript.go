package session

import (
	"context"
	"errors"
	"io/fs"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/clients"
)

// Transcripts returns the reader of the agent's client.
func (s State) Transcripts() agent.Transcripts { return clients.Named(s.Client).Transcripts }

// Usage says how full the agent's context is.
func (j *Journal) Usage() agent.Usage {
	return j.State.Transcripts().Usage(j.State.Transcript.Path, j.Agent.Sub != "", j.State.Window)
}

// StartedBy returns the id of the call that started a subagent, or "" while that is not known.
func (j *Journal) StartedBy() string {
	if startedBy := j.State.Transcripts().StartedBy; startedBy != nil {
		return startedBy(j.State.Transcript.Path)
	}
	return ""
}

// SameReply reports whether the model asked for two calls at once, so that it
// had not seen the first one's result when it made the second.
func (j *Journal) SameReply(ctx context.Context, first, second string) bool {
	sameReply := j.State.Transcripts().SameReply
	return sameReply != nil && sameReply(ctx, j.State.Transcript.Path, first, second)
}

// ReadTranscript spools what hooks cannot tell, from where the last call
// stopped. If ctx ends first it keeps its place, and returns ctx's error. A
// missing transcript is no error: the hooks have told most of it.
func (j *Journal) ReadTranscript(ctx context.Context) error {
	cursor := j.State.Transcript
	extent, err := j.State.Transcripts().Measure(cursor.Path)
	switch {
	case j.unlock == nil, errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case extent.Size == cursor.Offset:
		return nil
	case extent.Size < cursor.Offset: // it was replaced
		cursor = agent.Cursor{Path: cursor.Path}
	}
	var events []Event
	var readErr error
	for entry, err := range j.State.Transcripts().Read(ctx, &cursor, agent.Wanted{Subagent: j.Agent.Sub != ""}) {
		readErr = err
		cursor.SkipCalls = cursor.SkipCalls || j.State.Hooked.reached(entry)
		if entry.Message != nil {
			events = append(events, Told(j.repo, j.Agent, entry)...)
		} else if entry.Call != nil && !cursor.SkipCalls {
			events = append(events, Called(ctx, j.repo, *entry.Call)...)
		}
	}
	for i := range events {
		events[i].Past = true
	}
	if err := j.quietly(func() error { return j.append(events) }); err != nil {
		return err
	}
	j.State.Transcript = cursor
	return readErr
}

// reached reports whether an entry is from after the hooks began to report
// calls. That is not the transcript's start if they were installed in mid-session.
func (h Hooked) reached(e agent.Entry) bool {
	if h.Time.IsZero() {
		return false
	}
	return e.Time.After(h.Time) || (e.Call != nil && e.Call.ID == h.Call)
}

// Told returns the event for a message in an agent's transcript, if it is worth one.
func Told(repo *gitstore.Repo, who Agent, entry agent.Entry) []Event {
	m := entry.Message
	said := Said{Text: keep(m.Text, maxMessage), How: Prompt, Parent: m.Parent, Branch: entry.Branch, Machine: m.Machine}
	switch {
	case m.Rejected != nil:
		said.How = Feedback
		said.About = describe(repo, *m.Rejected)
	case who.Sub != "" && m.Machine:
		return nil
	case who.Sub != "": // a subagent's prompts are its parent's words, not the user's
		return []Event{{Time: entry.Time, Assignment: keep(m.Text, maxAssignment)}}
	case m.Before != nil && Replies(said.Text):
		said.About, said.Option = askedBefore(m.Before(), said.Text)
	}
	return []Event{{Time: entry.Time, Said: &said}}
}
