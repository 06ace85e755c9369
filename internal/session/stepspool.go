package session

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/erased"
	"github.com/git-know/git-know/internal/redact"
	"github.com/git-know/git-know/internal/safefile"
)

// Steps have a spool of their own, one for each session. Turning them into
// records means reading the whole transcript, which no snapshot has the time for.

// AddSteps spools what a hook heard. Of a subagent it keeps what changes the
// code, since the rest is summed up in its report.
func (j *Journal) AddSteps(steps ...Step) error {
	var kept []Step
	for _, s := range steps {
		s.Sub = j.Agent.Sub != "" && s.Report == ""
		if !s.Sub {
			s.Tree = j.repo.Root()
		}
		if !s.IsEmpty() && (!s.Sub || s.ChangesCode()) {
			kept = append(kept, s)
		}
	}
	if j.Agent.Sub != "" && len(kept) > 0 {
		defer j.Agent.main().markRecent(j.repo)
	}
	return spool(j.Agent.main().file(j.repo, stepsExt), kept, j.Agent.filter(j.repo))
}

// ChangesCode reports whether a step is an edit or a commit.
func (s Step) ChangesCode() bool { return s.Edit != nil || (s.Ran != nil && s.Ran.Commit != "") }

func (a Agent) main() Agent { return Agent{Session: a.Session} }

// HasSteps reports whether the hooks have heard steps of a session that no record holds yet.
func (a Agent) HasSteps(repo *gitstore.Repo) bool {
	return safefile.Stat(a.file(repo, stepsExt)).Exists() || safefile.Stat(a.file(repo, takenExt)).Exists()
}

// WithSteps lists the sessions of which that is so.
func WithSteps(repo *gitstore.Repo) (sessions []Agent) {
	for _, name := range RecentNames(repo) {
		if who := ParseAgent(name).main(); !slices.Contains(sessions, who) && who.HasSteps(repo) {
			sessions = append(sessions, who)
		}
	}
	return sessions
}

// Kept returns how far the session's transcript has been read for its turns, as far as this machine remembers.
func (a Agent) Kept(repo *gitstore.Repo) agent.Cursor {
	cursor, _ := safefile.Load[agent.Cursor](a.file(repo, keptExt))
	return cursor
}

// Taken is the steps that one process is turning into records.
type Taken struct {
	Steps  []Step
	Digest string // "" if there are none
	// Unlock lets the next process take steps.
	Unlock func()

	who  Agent
	repo *gitstore.Repo
	size int
}

// TakeSteps sets a session's steps aside, so that hooks can spool more meanwhile.
// If the last process to take some was killed, it returns those again.
func (a Agent) TakeSteps(ctx context.Context, repo *gitstore.Repo) (*Taken, error) {
	unlock, err := safefile.Lock(ctx, filepath.Join(repo.StateDir(), "turns.lock"))
	if err != nil {
		return nil, err
	}
	path := a.file(repo, takenExt)
	if _, err = os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		err = safefile.Rename(a.file(repo, stepsExt), path)
	}
	var data []byte
	if err == nil {
		data, err = os.ReadFile(path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		unlock()
		return nil, err
	}
	t := &Taken{Steps: unspool[Step](data), Unlock: unlock, who: a, repo: repo, size: len(data)}
	if len(t.Steps) > 0 {
		t.Digest = digest(string(data))
	}
	return t, nil
}

// Done drops the steps once records hold them, and notes how far the transcript has been read.
func (t *Taken) Done(cursor agent.Cursor) error {
	path := t.who.file(t.repo, takenExt)
	data, err := safefile.Read(path)
	if err == nil && len(data) > t.size { // a hook had the file open as it was set aside
		err = safefile.Append(t.who.file(t.repo, stepsExt), data[t.size:])
	}
	if err != nil {
		return err
	}
	if err := safefile.Remove(path); err != nil {
		return err
	}
	if _, hooked := t.who.State(t.repo); !hooked { // only an import reads it, which goes by the records
		return nil
	}
	return safefile.Save(t.who.file(t.repo, keptExt), cursor)
}

// PeekSteps returns the steps that no record holds yet, without taking them.
func (a Agent) PeekSteps(repo *gitstore.Repo) []Step {
	taken, _ := os.ReadFile(a.file(repo, takenExt)) // usually absent
	spooled, _ := os.ReadFile(a.file(repo, stepsExt))
	return unspool[Step](append(taken, spooled...))
}

// unspool passes over a line that a full disk or a kill left unfinished.
func unspool[T any](data []byte) (items []T) {
	for line := range bytes.Lines(data) {
		var item T
		if len(line) > 1 && json.Unmarshal(line, &item) == nil {
			items = append(items, item)
		}
	}
	return items
}

// spool appends items to a file in one write, redacted and without erased text.
func spool[T any](path string, items []T, filter erased.Filter) error {
	if len(items) == 0 {
		return nil
	}
	lines := []byte("\n") // which ends an unfinished line
	for _, item := range items {
		line, err := json.Marshal(item)
		if err != nil {
			return err
		}
		lines = append(lines, filter.JSON(redact.JSON(line))...)
		lines = append(lines, '\n')
	}
	return safefile.Append(path, lines)
}
