package knowledge

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/memory"
)

// A rig is a repository, its knowledge base and a scripted model.
type rig struct {
	*scratch.World
	t     *testing.T
	repo  *gitstore.Repo
	model *scratch.Model
	day   time.Time // of the last log that a test added
}

func newRig(t *testing.T) *rig {
	r := &rig{World: scratch.New(t, t.TempDir(), ""), t: t, day: time.Date(2026, 4, 1, 12, 0, 0, 0, time.Local)}
	r.Adopt(t.Setenv)
	r.model = r.Model()
	t.Cleanup(r.model.Close)
	r.repo = must(gitstore.Find(t.Context(), r.Repo))
	r.Check(r.repo.Enable(t.Context(), nil))
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// open reads the configuration afresh, as a new process would.
func (r *rig) open(mode Mode) *Base {
	m := must(memory.Open(r.t.Context(), must(gitstore.Find(r.t.Context(), r.Repo)), memory.Actor{Origin: gitstore.Person}))
	r.t.Cleanup(func() { r.Check(m.Close()) })
	return Open(m, mode)
}

func (r *rig) add(record gitstore.Record, private bool, replaces ...index.Entry) index.Entry {
	r.t.Helper()
	m := r.open(NoModel).m
	r.Check(m.Write(r.t.Context(), func(d *memory.Draft) (err error) {
		record, err = d.Add(record, private, replaces...)
		return err
	}))
	return m.Entry(r.t.Context(), record, private)
}

// log adds an entry, on a day of its own.
func (r *rig) log(text string) {
	r.t.Helper()
	r.day = r.day.AddDate(0, 0, 1)
	r.add(gitstore.Record{Kind: gitstore.LogEntry, Key: dailyFolder + dayOf(r.day), Time: r.day, Text: "Session (12:00) - Work\n\n" + text}, true)
}

// shared adds an article as a fetch would.
func (r *rig) shared(path, body string, replaces ...index.Entry) index.Entry {
	r.t.Helper()
	return r.add(gitstore.Record{Kind: gitstore.Article, Key: path, Text: body}, false, replaces...)
}

func (r *rig) compile(replies ...string) Compiled {
	r.t.Helper()
	r.model.Say(replies...)
	result, err := r.open(Typed).Compile(r.t.Context(), CompileOptions{})
	r.Check(err)
	return result
}

func (r *rig) article(path string) Article {
	r.t.Helper()
	page, err := r.open(NoModel).Page(r.t.Context(), path)
	r.Check(err)
	return *page.Article
}

func (r *rig) problems(check string, structuralOnly bool) (found []string) {
	r.t.Helper()
	report, err := r.open(Typed).Lint(r.t.Context(), structuralOnly)
	r.Check(err)
	for _, p := range report.Problems {
		if p.Check == check {
			found = append(found, p.File+": "+p.Detail)
		}
	}
	return found
}

func (r *rig) holds(text string, wanted ...string) {
	r.t.Helper()
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			r.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (r *rig) lacks(text string, unwanted ...string) {
	r.t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			r.t.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}

func (r *rig) wantCalls(n int) string {
	r.t.Helper()
	prompts := r.model.Prompts()
	if len(prompts) != n {
		r.t.Fatalf("the model had %d calls, want %d", len(prompts), n)
	}
	return strings.Join(prompts, "\n")
}

const noEdits = `{"articles": []}`

func editOf(path, details string) string {
	return fmt.Sprintf(`{"articles": [{"path": %q, "sections": [{"heading": "Details", "text": %q}]}]}`, path, details)
}
