package history

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/session"
	"github.com/git-know/git-know/internal/turn"
)

// A transcript is stored in rounds of this many bytes of it, which bounds the memory that it takes.
const roundSize = 8 << 20

// A reading takes one session from where its records end to where it is now.
type reading struct {
	*writer
	who    session.Agent
	client agent.Client
	path   string // of the transcript, which may be missing
	// The work tree and the branch, until a step says otherwise.
	tree, branch string
	// imported says that no hook has heard from the session, so its messages and activity come from here too.
	imported bool
	activity session.Activity

	cursor agent.Cursor
	merger *merger
	clock  time.Time // of the entry before
	copied bool      // the turn under way is a fork's copy of another session's

	// What this round has read.
	steps  []session.Step
	events []session.Event

	added bool // anything new was found
}

func (r *reading) run(ctx context.Context) error {
	taken, err := r.who.TakeSteps(ctx, r.m.Repo)
	if err != nil {
		return err
	}
	defer taken.Unlock()
	if err := r.resume(ctx, taken); err != nil {
		return err
	}
	if err := r.readTranscript(ctx); err != nil {
		return err
	}
	r.merger.progress.Spool = cmp.Or(taken.Digest, r.merger.progress.Spool)
	if err := r.endRound(ctx, true); err != nil {
		return err
	}
	if r.imported && taken.Digest == "" && r.size < batchSize { // the importer commits it with the next sessions
		return nil
	}
	if err := r.commit(ctx); err != nil {
		return err
	}
	return taken.Done(r.cursor)
}

// resume finds out from the session's last turn how much of it is stored.
func (r *reading) resume(ctx context.Context, taken *session.Taken) error {
	if err := r.m.Index.CatchUp(ctx); err != nil {
		return err
	}
	q := recordsOf(r.who, gitstore.Turn)
	q.Ended = true // a forgotten turn must not come back
	q.Limit = 20   // the records that forget turns are among them
	stored, err := r.m.Index.Find(ctx, q)
	if err != nil {
		return err
	}
	var progress turn.Progress
	for _, e := range stored {
		if detail := turn.Of(e.Record); detail.Progress != nil {
			progress = *detail.Progress
			r.clock = endOf(e.Record, detail)
			r.branch = cmp.Or(e.Branch, r.branch)
			break
		}
	}
	r.cursor = r.who.Kept(r.m.Repo)
	if r.cursor.Path != r.path || r.cursor.Offset < progress.Transcript || len(stored) == 0 {
		r.cursor = agent.Cursor{Path: r.path, Offset: progress.Transcript}
	}
	if taken.Digest == progress.Spool { // the process that stored them was killed before it could drop them
		taken.Steps = nil
	}
	r.merger = newMerger(taken.Steps, progress, r.clock)
	if r.imported {
		r.activity, err = Activity(ctx, r.m, r.who)
	}
	return err
}

func endOf(r gitstore.Record, detail turn.Detail) time.Time {
	if len(detail.Steps) == 0 {
		return r.Time
	}
	return detail.Steps[len(detail.Steps)-1].Time
}

func (r *reading) readTranscript(ctx context.Context) error {
	extent, err := r.client.Transcripts.Measure(r.path)
	if errors.Is(err, fs.ErrNotExist) { // the hooks have told most of it
		return nil
	} else if err != nil {
		return err
	}
	if extent.Size < r.cursor.Offset { // it was replaced, and what it held is stored
		r.cursor = agent.Cursor{Path: r.path, Offset: extent.Size}
	}
	roundStart := r.cursor.Offset
	lineEnd := roundStart
	for entry, err := range r.client.Transcripts.Read(ctx, &r.cursor, agent.Wanted{Replies: true}) {
		if err != nil {
			return err
		}
		// A round ends between two lines, so that the next reading can start there.
		if lineEnd-roundStart > roundSize && entry.End > lineEnd {
			r.merger.progress.Transcript = lineEnd
			if err := r.endRound(ctx, false); err != nil {
				return err
			}
			roundStart = lineEnd
		}
		lineEnd = entry.End
		entry.Time = r.timeOf(entry, extent.Modified)
		if err := r.take(ctx, entry); err != nil {
			return err
		}
	}
	r.merger.progress.Transcript = r.cursor.Offset
	return nil
}

// timeOf gives every entry a time of its own, in the order of the file.
func (r *reading) timeOf(entry agent.Entry, modified time.Time) time.Time {
	when := entry.Time
	if when.IsZero() && r.clock.IsZero() {
		when = modified
	}
	if !when.After(r.clock) {
		when = r.clock.Add(10 * time.Microsecond) // which leaves room for the several events of one call
	}
	r.clock = when
	return when
}

// take turns an entry into steps and, for an imported session, into events.
func (r *reading) take(ctx context.Context, entry agent.Entry) (err error) {
	isRequest := entry.Message != nil && !entry.Message.Machine && entry.Message.Rejected == nil
	if isRequest {
		if r.copied, err = r.isCopy(ctx, entry.ID, r.who); err != nil {
			return err
		}
	}
	if r.copied {
		return nil
	}
	var steps []session.Step
	var events []session.Event
	switch {
	case entry.Message != nil:
		if r.imported {
			events = session.Told(r.m.Repo, r.who, entry)
		}
		if isRequest {
			steps = append(steps, session.Requested(entry.Message.Text, entry.Time))
		}
	case entry.Call != nil:
		steps, events = r.called(ctx, entry)
		delegated := r.subagentsWork(ctx, entry)
		steps = append(delegated, steps...)
		for _, s := range delegated {
			if s.Edit != nil {
				events = append(events, session.Event{Time: s.Time, Edit: &session.Edit{Path: s.Edit.Path, How: session.BySubagent}})
			}
		}
	case entry.Summary != "":
		steps = append(steps, session.Summarised(entry.Summary, entry.Time))
	default:
		steps = append(steps, session.Replied(entry.Reply, entry.Time))
	}
	for _, s := range steps {
		s.Line = entry.ID
		s.Branch = entry.Branch
		if !s.IsEmpty() {
			r.steps = append(r.steps, s)
		}
	}
	if r.imported {
		r.events = append(r.events, events...)
	}
	return nil
}

func (r *reading) called(ctx context.Context, entry agent.Entry) ([]session.Step, []session.Event) {
	call := *entry.Call
	if call.Outcome == agent.Unknown && call.Output == "" && !call.Background && !call.Changes() {
		return nil, nil // it has no result yet, and comes again when it has
	}
	call.Time = entry.Time
	call.Dir = r.here(ctx, call.Dir, r.tree)
	for i, path := range call.Paths {
		call.Paths[i] = r.here(ctx, path, r.tree)
	}
	events := session.Called(ctx, r.m.Repo, call)
	for _, e := range events {
		if e.Ran != nil && e.Ran.Opened != nil {
			e.Ran.Opened.Branch = entry.Branch
		}
	}
	return session.StepsOf(r.m.Repo, call, events), events
}

// subagentsWork returns the edits and commits of the subagent whose report an entry is. Hooks tell of them as they happen.
func (r *reading) subagentsWork(ctx context.Context, report agent.Entry) (steps []session.Step) {
	if !r.imported || report.Call.Sub == "" || report.Call.Output == "" {
		return nil
	}
	cursor := agent.Cursor{Path: r.client.Transcripts.OfSubagent(r.path, session.NewAgent("", report.Call.Sub).Sub)}
	for entry, err := range r.client.Transcripts.Read(ctx, &cursor, agent.Wanted{Subagent: true}) {
		if err != nil || entry.Call == nil { // older clients keep no such transcript
			continue
		}
		called, _ := r.called(ctx, entry)
		for _, s := range called {
			if s.ChangesCode() {
				s.Sub = true
				steps = append(steps, s)
			}
		}
	}
	return steps
}
