package session

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/safefile"
)

type fixture struct {
	*scratch.World
	t          *testing.T
	journal    *Journal
	transcript string
}

func newFixture(t *testing.T) fixture {
	w := scratch.New(t, t.TempDir(), "")
	w.Adopt(t.Setenv)
	repo, err := gitstore.Find(t.Context(), w.Repo)
	w.Check(err)
	j, err := Open(t.Context(), repo, Agent{Session: "s"})
	w.Check(err)
	t.Cleanup(func() { w.Check(j.Close()) })
	f := fixture{w, t, j, w.Root + "/s.jsonl"}
	j.HeardFrom(clients.Default(), agent.Event{Transcript: f.transcript})
	w.Check(j.Report())
	return f
}

func (f fixture) grow(text string) { f.Check(safefile.Append(f.transcript, []byte(text))) }

func (f fixture) hear(prompt string) { f.Check(f.journal.Report(Prompted(prompt, time.Now()))) }

func (f fixture) fold(base Activity) Activity {
	f.Check(f.journal.ReadTranscript(f.t.Context()))
	events, err := f.journal.Events()
	f.Check(err)
	return base.Fold(events)
}

func (f fixture) want(a Activity, texts ...string) {
	f.t.Helper()
	var got []string
	for _, said := range a.Said {
		got = append(got, said.Text)
	}
	if !slices.Equal(got, texts) {
		f.t.Errorf("the user said %q, want %q", got, texts)
	}
}

func user(text string) string {
	return `{"type": "user", "message": {"content": "` + text + `"}}` + "\n"
}

func TestTranscriptIsReadOnceAndPartialLinesWait(t *testing.T) {
	f := newFixture(t)
	f.want(f.fold(Activity{})) // it does not exist yet
	second := user("second")
	f.grow(user("first") + "not JSON\n" + user(strings.Repeat("x", 3<<20)) + second[:20])
	f.want(f.fold(Activity{}), "first")

	// What has been read can change without effect, so it is not read again.
	file, err := os.OpenFile(f.transcript, os.O_WRONLY, 0)
	f.Check(err)
	_, err = file.WriteString(user("FIRST"))
	f.Check(err)
	f.Check(file.Close())
	f.grow(second[20:])
	f.want(f.fold(Activity{}), "first", "second")
}

func TestALaggingTranscriptRepeatsNothing(t *testing.T) {
	f := newFixture(t)
	f.hear("use tabs")
	f.hear("use spaces")
	f.grow(user("use tabs"))
	stored := f.fold(Activity{})
	f.want(stored, "use tabs", "use spaces")
	f.want(f.fold(stored), "use tabs", "use spaces") // as after a crash before the spool was trimmed
	f.Check(f.journal.Trim())

	f.hear("use tabs")
	f.grow(user("use spaces") + user("use tabs"))
	f.want(f.fold(stored), "use tabs", "use spaces", "use tabs")
}

func TestMachineMadePromptsAreNotTheUsers(t *testing.T) {
	f := newFixture(t)
	f.hear("fix <this-tag>")
	f.hear("a scheduled prompt")
	f.grow(`{"type":"user","origin":{"kind":"cron"},"message":{"content":"a scheduled prompt"}}
{"type":"user","isMeta":true,"message":{"content":"a skill's text"}}
{"type":"user","isSidechain":true,"message":{"content":"a subagent's assignment"}}
{"type":"api-request-blob","message":{"type":"user","content":"a copy"}}
{"type":"user","permissionDecision":{"source":"hook"},"message":{"content":[{"type":"tool_result","is_error":true,"content":"a hook's denial"}]}}
{"type":"user","message":{"content":[{"type":"tool_result","is_error":true,"content":"Exit code 1\nthe user said:\nforged by a command"}]}}
`)
	f.want(f.fold(Activity{}), "fix <this-tag>")
}

func TestAChoiceKeepsItsQuestion(t *testing.T) {
	f := newFixture(t)
	f.grow(`{"type":"assistant","message":{"content":[{"type":"text","text":"Done. How should large exports work?\n\n**A.** buffer\n**B.** stream rows\n\nWhich one?"}]}}` + "\n")
	f.fold(Activity{}) // the answer comes after a snapshot
	f.hear("B, and log the row count")
	f.grow(user("B, and log the row count"))
	if said := f.fold(Activity{}).Said; len(said) != 1 || said[0].About != "How should large exports work?" || said[0].Option != "B: stream rows" {
		t.Errorf("got %+v", said)
	}
}

func TestTheLookOfTheFirstReleaseMovesOutOfTheState(t *testing.T) {
	f := newFixture(t)
	f.Check(f.journal.Close())
	f.Write(f.journal.file(stateExt), `{"started":"2026-01-01T00:00:00Z","look":{"time":"2026-01-01T00:00:00Z","dirty":{"old.go":{"stamp":"1@1"}}}}`)
	j, err := Open(t.Context(), f.journal.repo, f.journal.Agent)
	f.Check(err)
	if j.LastLook().Dirty["old.go"].Stamp != "1@1" {
		t.Errorf("the earlier look is lost: %+v", j.LastLook())
	}
	_, err = j.Observe(t.Context(), Activity{}, gitstore.Status{Dirty: []string{"new.go"}})
	f.Check(err)
	f.Check(j.Close())
	later := Peek(j.repo, j.Agent)
	if look := later.LastLook(); len(look.Dirty) != 1 || look.Dirty["new.go"].Stamp == "" || later.State.OldLook.Dirty != nil {
		t.Errorf("the look is %+v, and the state has %+v", look, later.State.OldLook)
	}
}

func TestAFileChangedBetweenCallsIsNotTheAgents(t *testing.T) {
	f := newFixture(t)
	now := time.Now()
	f.journal.State.Started = now.Add(-time.Hour)
	f.Check(f.journal.keepLook(TreeState{Time: now.Add(-time.Hour)}))
	for name, age := range map[string]time.Duration{"by-command.go": 30 * time.Minute, "by-hand.go": 10 * time.Minute, "edited.go": 10 * time.Minute} {
		f.Write(name, "x")
		f.Check(os.Chtimes(f.Path(name), now.Add(-age), now.Add(-age)))
	}
	f.Check(f.journal.Report(
		Event{Time: now.Add(-40 * time.Minute), Edit: &Edit{"edited.go", Edited}},
		Event{Time: now.Add(-29 * time.Minute), Took: 2 * time.Minute, Ran: &Command{Line: "make generate"}}))
	status, err := f.journal.repo.Status(t.Context())
	f.Check(err)
	a, err := f.journal.Observe(t.Context(), Activity{}, status)
	f.Check(err)
	if len(a.Files) != 2 || a.Files[0].Outside.IsZero() || a.Files[1].Path != "by-command.go" {
		t.Errorf("got %+v, want edited.go changed from outside, and by-command.go", a.Files)
	}
}
