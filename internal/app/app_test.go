package app

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/internal/memory"
	"github.com/git-know/git-know/internal/team"
)

// A project is a repository with a remote.
type project struct {
	*scratch.World
	t    *testing.T
	repo *gitstore.Repo
}

func newProject(t *testing.T) project {
	w := scratch.New(t, t.TempDir(), "")
	w.Adopt(t.Setenv)
	remote := filepath.Join(w.Root, "team.git")
	w.Git("clone", "-q", "--bare", ".", remote)
	w.Git("remote", "add", "origin", remote)
	w.Git("fetch", "-q")
	repo, err := gitstore.Find(t.Context(), w.Repo)
	w.Check(err)
	return project{w, t, repo}
}

func (p project) open() *App {
	_, err := Init(p.t.Context(), p.repo)
	p.Check(err)
	a, err := Open(p.t.Context(), p.repo)
	p.Check(err)
	p.t.Cleanup(func() { p.Check(a.Close()) })
	return a
}

func (p project) decide(a *App, f memory.Finding) string {
	f.Kind = gitstore.Decision
	recorded, err := a.Record(p.t.Context(), p.Repo, f)
	p.Check(err)
	return recorded.Entry.Short
}

func TestUseNeedsSetUp(t *testing.T) {
	err := Use(t.Context(), newProject(t).repo, Options{}, func(*App) error { return nil })
	if !errors.Is(err, ErrNotSetUp) {
		t.Errorf("got %v", err)
	}
}

func TestABrokenContextFileStopsOnlyThoseWhoNeedIt(t *testing.T) {
	p := newProject(t)
	p.open()
	p.Write(".context.yaml", "goals: [\n")
	for _, needed := range []bool{false, true} {
		var warnings string
		ran := false
		options := Options{NeedsContextFile: needed, Warn: func(message string) { warnings += message }}
		err := Use(t.Context(), p.repo, options, func(*App) error {
			ran = true
			return nil
		})
		warned := strings.Contains(warnings, ".context.yaml")
		if (err != nil) != needed || ran == needed || warned == needed {
			t.Errorf("needed %v: ran %v, with the error %v and the warnings %q", needed, ran, err, warnings)
		}
	}
}

func TestOnlyTheFirstPushNeedsApproval(t *testing.T) {
	p := newProject(t)
	a := p.open()
	for i, step := range []struct{ dryRun, approves, asked, published bool }{
		{dryRun: true},
		{asked: true},
		{approves: true, asked: true, published: true},
		{published: true},
	} {
		p.decide(a, memory.Finding{Text: "Choice " + strings.Repeat("i", i+1)})
		before := p.Git("ls-remote", "origin", "refs/know/main")
		asked := false
		_, err := a.Push(t.Context(), step.dryRun, func(team.Plan) bool {
			asked = true
			return step.approves
		})
		published := p.Git("ls-remote", "origin", "refs/know/main") != before
		refused := step.asked && !step.approves
		if asked != step.asked || published != step.published || (err != nil) != refused {
			t.Errorf("step %d: asked %v, published %v, error %v", i, asked, published, err)
		}
	}
}

func TestForgetSaysWhatIsLeft(t *testing.T) {
	p := newProject(t)
	a := p.open()
	shared := p.decide(a, memory.Finding{Text: "Dates are local"})
	_, err := a.Push(t.Context(), false, func(team.Plan) bool { return true })
	p.Check(err)
	private := p.decide(a, memory.Finding{Text: "Dates are UTC", Replaces: []string{shared}, Private: true})
	forget := func(id string) Forgotten {
		forgotten, err := a.Forget(t.Context(), []string{id})
		p.Check(err)
		return forgotten[0]
	}

	f := forget(private)
	if f.Already || f.PushedTo != "" || len(f.SharedEarlier) != 1 || f.SharedEarlier[0].Short != shared || !f.SharedEarlier[0].Pushed {
		t.Errorf("the private decision: %+v", f)
	}
	if f = forget(shared); f.Already || f.PushedTo != "origin" || len(f.Successors) > 0 {
		t.Errorf("the pushed decision: %+v", f)
	}
	if f = forget(shared); !f.Already {
		t.Errorf("the second time: %+v", f)
	}
}
