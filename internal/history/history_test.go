package history

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/agent"
	"github.com/git-know/git-know/internal/agent/clients"
	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/safefile"
	"github.com/git-know/git-know/internal/session"
)

type rig struct {
	*scratch.World
	t     *testing.T
	m     *memory.Memory
	lines int
}

func newRig(t *testing.T) *rig {
	w := scratch.New(t, t.TempDir(), "")
	w.Adopt(t.Setenv)
	t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(w.Root, "claude"))
	repo, err := gitstore.Find(t.Context(), w.Repo)
	w.Check(err)
	w.Check(repo.Enable(t.Context(), nil))
	m, err := memory.Open(t.Context(), repo, memory.Actor{Origin: gitstore.Person})
	w.Check(err)
	t.Cleanup(func() { w.Check(m.Close()) })
	w.Check(os.MkdirAll(filepath.Dir(transcriptOf(w, "s")), 0o755))
	return &rig{World: w, t: t, m: m}
}

func transcriptOf(w *scratch.World, name string) string {
	return filepath.Join(w.Root, "claude", "projects", "p", name+".jsonl")
}

// write adds to a session's transcript, in a directory. Each item is "user: TEXT", "agent: TEXT", "run: COMMAND" or "edit: FILE".
func (r *rig) write(name, dir string, items ...string) {
	var text strings.Builder
	line := func(kind, content string) {
		r.lines++
		fmt.Fprintf(&text, `{"type":%q,"uuid":"u%d","cwd":%q,"gitBranch":"main","timestamp":%q,"message":{"content":%s}}`+"\n",
			kind, r.lines, dir, time.Now().Format(time.RFC3339Nano), content)
	}
	call := func(tool, field, value string) {
		line("assistant", fmt.Sprintf(`[{"type":"tool_use","id":"t%d","name":%q,"input":{%q:%q}}]`, r.lines, tool, field, value))
		line("user", fmt.Sprintf(`[{"type":"tool_result","tool_use_id":"t%d","content":"done"}]`, r.lines-1))
	}
	for _, item := range items {
		switch kind, words, _ := strings.Cut(item, ": "); kind {
		case "user":
			line("user", fmt.Sprintf("%q", words))
		case "agent":
			line("assistant", fmt.Sprintf("%q", words))
		case "run":
			call("Bash", "command", words)
		case "edit":
			call("Edit", "file_path", filepath.Join(dir, words))
		}
	}
	r.Check(safefile.Append(transcriptOf(r.World, name), []byte(text.String())))
}

// hear is write for the hooks of session s.
func (r *rig) hear(items ...string) {
	j, err := session.Open(r.t.Context(), r.m.Repo, session.Agent{Session: "s"})
	r.Check(err)
	j.HeardFrom(clients.Default(), agent.Event{Transcript: transcriptOf(r.World, "s")})
	for _, item := range items {
		kind, words, _ := strings.Cut(item, ": ")
		now := time.Now()
		switch kind {
		case "user":
			r.Check(j.Report(session.Prompted(words, now)))
			r.Check(j.AddSteps(session.Requested(words, now)))
		case "agent":
			r.Check(j.AddSteps(session.Replied(words, now)))
		case "run":
			call := agent.Call{Tool: agent.Shell, Command: words, Outcome: agent.Succeeded, Time: now}
			events := session.Called(r.t.Context(), r.m.Repo, call)
			r.Check(j.Report(events...))
			r.Check(j.AddSteps(session.StepsOf(r.m.Repo, call, events)...))
		}
	}
	r.Check(j.Close())
}

func (r *rig) catchUp() { r.Check(CatchUp(r.t.Context(), r.m)) }

func (r *rig) importAll() Imported {
	past, err := FindPast(r.t.Context(), r.m, clients.Default())
	r.Check(err)
	result, err := Import(r.t.Context(), r.m, past, nil)
	r.Check(err)
	return result
}

func (r *rig) want(name string, want ...string) {
	r.t.Helper()
	turns, err := Conversation(r.t.Context(), r.m, name)
	r.Check(err)
	var got []string
	for _, t := range turns {
		got = append(got, "user: "+t.Request)
		for _, s := range t.Steps {
			switch {
			case s.Ran != nil:
				got = append(got, "run: "+s.Ran.Line)
			case s.Edit != nil:
				got = append(got, "edit: "+s.Edit.Path)
			default:
				got = append(got, "agent: "+s.Said)
			}
		}
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("session %s: got %.600q, want %.600q", name, got, want)
	}
}

var twoTurns = []string{"user: fix it", "run: make", "agent: Done.", "user: again", "run: make", "agent: Done."}

func TestASessionIsTheSameWhoeverTellsOfIt(t *testing.T) {
	for name, tell := range map[string]func(r *rig, item string){
		"hooks alone":                  func(r *rig, item string) { r.hear(item) },
		"hooks, caught up every time":  func(r *rig, item string) { r.hear(item); r.catchUp() },
		"both":                         func(r *rig, item string) { r.hear(item); r.write("s", r.Repo, item) },
		"a transcript that lags":       func(r *rig, item string) { r.hear(item); r.catchUp(); r.write("s", r.Repo, item) },
		"an import":                    func(r *rig, item string) { r.write("s", r.Repo, item) },
		"an import after every change": func(r *rig, item string) { r.write("s", r.Repo, item); r.importAll() },
		"hooks that lag": func(r *rig, item string) {
			if strings.HasPrefix(item, "user") { // whose hook always comes first
				r.hear(item)
				r.write("s", r.Repo, item)
				return
			}
			r.write("s", r.Repo, item)
			r.catchUp()
			r.hear(item)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			for _, item := range twoTurns {
				tell(r, item)
			}
			r.importAll()
			r.want("s", twoTurns...)
			tips := r.m.Index.Tips()
			if result := r.importAll(); len(result.Sessions) > 0 || r.m.Index.Tips() != tips {
				t.Errorf("a second import added %+v", result)
			}
		})
	}
}

func TestOnlyTheTranscriptHasWhatWasSaidOnTheWay(t *testing.T) {
	r := newRig(t)
	r.hear("user: fix it", "run: make", "agent: Done.")
	r.write("s", r.Repo, "user: fix it", "agent: Building.", "run: make", "agent: Done.")
	r.catchUp()
	r.want("s", "user: fix it", "agent: Building.", "run: make", "agent: Done.")
}

func TestAKillBeforeTheSpoolIsDroppedRepeatsNothing(t *testing.T) {
	r := newRig(t)
	r.hear(twoTurns...)
	spool := filepath.Join(r.m.Repo.StateDir(), "sessions", "s")
	steps, err := os.ReadFile(spool + ".steps")
	r.Check(err)
	r.catchUp()
	r.Check(os.WriteFile(spool+".taken", steps, 0o600))
	r.catchUp()
	r.want("s", twoTurns...)
}

func TestAForgottenTurnStaysForgotten(t *testing.T) {
	r := newRig(t)
	r.write("s", r.Repo, twoTurns...)
	r.importAll()
	turns, err := Conversation(t.Context(), r.m, "s")
	r.Check(err)
	_, err = r.m.Forget(t.Context(), []string{string(turns[1].Steps[0].Record)})
	r.Check(err)
	r.importAll()
	r.want("s", twoTurns[:4]...)
}

func TestAForkKeepsOnlyItsOwnTurns(t *testing.T) {
	r := newRig(t)
	r.write("parent", r.Repo, twoTurns...)
	r.Check(os.Chtimes(transcriptOf(r.World, "parent"), time.Time{}, time.Now().Add(-time.Hour)))
	copied, err := os.ReadFile(transcriptOf(r.World, "parent"))
	r.Check(err)
	r.Check(os.WriteFile(transcriptOf(r.World, "fork"), copied, 0o600))
	r.write("fork", r.Repo, "user: and now this", "agent: Yes.")
	r.importAll()
	r.want("parent", twoTurns...)
	r.want("fork", "user: and now this", "agent: Yes.")
	r.Check(os.WriteFile(transcriptOf(r.World, "later"), copied, 0o600))
	r.importAll()
	r.want("later")
}

func TestSessionsOfRemovedWorkTrees(t *testing.T) {
	r := newRig(t)
	edits := []string{"edit: api/a.go", "edit: api/b.go", "edit: api/c.go"}
	for _, edit := range edits {
		r.Write(strings.TrimPrefix(edit, "edit: "), "package api\n")
	}
	r.Git("add", ".")
	r.write("inside", r.Path(".claude/worktrees/gone"), "user: a", edits[0])
	r.write("beside", r.Repo+"-feature", append([]string{"user: b"}, edits...)...)
	r.write("stranger", r.Repo+"-old", "user: c", edits[0], "edit: web/x.js", "edit: web/y.js")
	r.importAll()
	r.want("inside", "user: a", edits[0])
	r.want("beside", append([]string{"user: b"}, edits...)...)
	r.want("stranger")
}

func TestDamageCostsOnlyItsOwnLines(t *testing.T) {
	r := newRig(t)
	r.write("s", r.Repo, "user: first")
	r.Check(safefile.Append(transcriptOf(r.World, "s"), []byte("\x00\x00junk\n"+`{"type":"user","message":{"content":"cut`+"\n")))
	r.write("s", r.Repo, "agent: Still here.")
	result := r.importAll()
	r.want("s", "user: first", "agent: Still here.")
	if len(result.Damaged) != 1 || !strings.Contains(result.Damaged[0], "s.jsonl: left out 2 lines") {
		t.Errorf("got %q", result.Damaged)
	}
}

func TestALongTranscriptIsStoredInRounds(t *testing.T) {
	r := newRig(t)
	filler := `{"type":"progress","data":"` + strings.Repeat("x", 1<<20) + "\"}\n"
	var want []string
	for i := range 3 {
		items := []string{fmt.Sprint("user: part ", i), "run: make", "agent: Done."}
		r.write("s", r.Repo, items[:2]...)
		r.Check(safefile.Append(transcriptOf(r.World, "s"), []byte(strings.Repeat(filler, roundSize>>20))))
		r.write("s", r.Repo, items[2])
		want = append(want, items...)
	}
	r.importAll()
	r.want("s", want...)
}
