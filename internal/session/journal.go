package session

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/safefile"
)

// State is an agent's local bookkeeping. Losing it loses no record.
type State struct {
	Tree    string    `json:"tree"`             // the work tree that it was last in
	Branch  string    `json:"branch,omitempty"` // the one that it started on
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	Worked  bool      `json:"worked,omitempty"` // it has had a prompt or made a tool call
	Hooked  Hooked    `json:"hooked,omitzero"`
	Window  int       `json:"window,omitempty"` // of its context, in tokens, if an event has said

	TookUp Agent `json:"took_up,omitzero"` // the ended session whose briefing it asked for

	Client     string       `json:"client,omitempty"`
	Transcript agent.Cursor `json:"transcript"`
	OldLook    TreeState    `json:"look,omitzero"` // where the first release kept the last look
	Briefed    Mark         `json:"briefed,omitzero"`
	Owed       bool         `json:"owed,omitempty"`      // it has ended, and its last snapshot is still to be taken
	Collected  int64        `json:"collected,omitempty"` // the size of the spool when records last took its messages
	Saved      string       `json:"saved,omitempty"`     // a digest of what its last snapshot, or its start, saw
}

// Hooked is the first tool call that a hook reported. Those before it are known only from the transcript.
type Hooked struct {
	Time time.Time `json:"time"`
	Call string    `json:"call,omitempty"`
}

// A Mark is where the records and the code stood when an agent was briefed.
type Mark struct {
	Time time.Time `json:"time"`
	gitstore.Position
	Tip string `json:"tip,omitempty"`
}

// A Journal is an agent's spool and state, locked against other processes.
type Journal struct {
	Agent Agent
	State State

	repo   *gitstore.Repo
	unlock func()
	stored State // as on disk
	folded int   // how many bytes of the spool the last Events covered

	look     *TreeState // read when first needed
	outgrown bool
}

// Open locks an agent's journal, and starts one if it is new.
func Open(ctx context.Context, repo *gitstore.Repo, who Agent) (*Journal, error) {
	if err := os.MkdirAll(dir(repo), 0o700); err != nil {
		return nil, err
	}
	unlock, err := safefile.Lock(ctx, who.file(repo, lockExt))
	if err != nil {
		return nil, err
	}
	j := Peek(repo, who)
	j.unlock = unlock
	if j.State.Started.IsZero() {
		at, err := repo.Position(ctx)
		if err != nil {
			unlock()
			return nil, err
		}
		j.State.Tree, j.State.Branch, j.State.Started = repo.Root(), at.Branch, time.Now()
	}
	return j, nil
}

// Peek returns a journal without its lock. Its state is not saved, and its spool is not trimmed.
func Peek(repo *gitstore.Repo, who Agent) *Journal {
	state, _ := who.State(repo)
	return &Journal{Agent: who, State: state, stored: state, repo: repo}
}

// Close saves the state and releases the lock.
func (j *Journal) Close() error {
	if j.unlock == nil {
		return nil
	}
	defer j.unlock()
	before, err := json.Marshal(j.stored)
	after, err2 := json.Marshal(j.State)
	if err := errors.Join(err, err2); err != nil || bytes.Equal(before, after) {
		return err
	}
	return safefile.Write(j.file(stateExt), after, safefile.Private)
}

func (j *Journal) file(ext string) string { return j.Agent.file(j.repo, ext) }

// LedgerPath is the file that says what the agent has been told.
func (j *Journal) LedgerPath() string { return j.file(ledgerExt) }

// HeardFrom notes what every event says of the agent: its client, its transcript and its window.
func (j *Journal) HeardFrom(client agent.Client, e agent.Event) {
	j.State.Client = client.Name
	if e.Window > 0 {
		j.State.Window = e.Window
	}
	path := e.Transcript
	if path != "" && j.Agent.Sub != "" {
		path = client.Transcripts.OfSubagent(path, j.Agent.Sub)
	}
	if path != "" && path != j.State.Transcript.Path {
		j.State.Transcript = agent.Cursor{Path: path}
	}
}

// Report notes that the agent is at work here, and spools what it did.
func (j *Journal) Report(events ...Event) error {
	j.State.Tree = j.repo.Root()
	j.State.Ended = time.Time{}
	for _, e := range events {
		if j.State.Hooked.Time.IsZero() && (e.Said == nil || e.Said.How != Prompt) {
			j.State.Hooked = Hooked{e.Time.Add(-e.Took), e.call}
		}
	}
	defer j.Agent.markRecent(j.repo)
	before := j.spoolSize()
	if err := j.append(events); err != nil {
		return err
	}
	j.outgrown = j.outgrown || j.spoolSize()/LongSpool > before/LongSpool
	return j.touch(time.Now())
}

// LongSpool is the size in bytes, about a thousand calls, from which reading a spool would slow down every briefing and search.
const LongSpool = 128 << 10

// IsLong reports whether the spool has passed that size.
func (j *Journal) IsLong() bool { return j.spoolSize() >= LongSpool }

// Outgrown reports whether the spool has just become long, or that much longer again.
func (j *Journal) Outgrown() bool { return j.outgrown }

func (j *Journal) spoolSize() int64 { return safefile.Stat(j.file(spoolExt)).Size }

// Abandoned is how long an agent that never ended may be silent before it is taken for gone.
const Abandoned = 24 * time.Hour

// LastHeard returns when a hook last heard from the agent.
func (j *Journal) LastHeard() time.Time {
	_, modified := stat(j.file(spoolExt))
	return modified
}

// Spooled reports whether there are events that no snapshot holds yet.
func (j *Journal) Spooled() bool { return j.spoolSize() > 0 }

// touch sets the spool's time, which is the agent's last sign of life.
func (j *Journal) touch(when time.Time) error {
	err := os.Chtimes(j.file(spoolExt), when, when)
	if errors.Is(err, fs.ErrNotExist) {
		return safefile.Append(j.file(spoolExt), nil)
	}
	return err
}

// quietly runs a change to the spool that is no sign of the agent's life.
func (j *Journal) quietly(change func() error) error {
	info, statErr := os.Stat(j.file(spoolExt))
	if err := change(); err != nil || statErr != nil {
		return err
	}
	return j.touch(info.ModTime())
}

func (j *Journal) append(events []Event) error {
	for _, e := range events {
		j.State.Worked = j.State.Worked || e.Seen == nil
	}
	return spool(j.file(spoolExt), events, j.Agent.filter(j.repo))
}

// Events returns what has been spooled since the last snapshot.
func (j *Journal) Events() ([]Event, error) {
	data, err := safefile.Read(j.file(spoolExt))
	j.folded = len(data)
	return unspool[Event](data), err
}

// MarkCollected notes that records hold the messages among the events that Events last returned.
func (j *Journal) MarkCollected() { j.State.Collected = int64(j.folded) }

// Trim drops the events that Events last returned, once a snapshot holds them.
// If it never runs they are folded again, which changes nothing.
func (j *Journal) Trim() error {
	if j.unlock == nil || j.folded == 0 {
		return nil
	}
	data, err := safefile.Read(j.file(spoolExt))
	if err != nil {
		return err
	}
	rest := data[min(j.folded, len(data)):]
	j.folded, j.State.Collected = 0, 0
	return j.quietly(func() error { return safefile.Write(j.file(spoolExt), rest, safefile.Private) })
}
