package hooks_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/hooks"
	"github.com/git-know/git-know/internal/dev/scratch"
)

// This test binary stands for any program that is not git-know.
func TestAnotherProgramInstallsTheGitKnowOnPath(t *testing.T) {
	w := scratch.New(t, t.TempDir(), "")
	w.Adopt(t.Setenv)
	repo, err := gitstore.Find(t.Context(), w.Repo)
	w.Check(err)
	if _, err := hooks.Install(t.Context(), repo, hooks.Local); err == nil || !strings.Contains(err.Error(), "PATH") || repo.Enabled() {
		t.Fatalf("with no git-know on PATH: %v; set up: %v", err, repo.Enabled())
	}

	w.Link("git-know", w.Bin+"/cat") // it is never run
	_, err = hooks.Install(t.Context(), repo, hooks.Local)
	w.Check(err)
	found, err := hooks.Inspect(t.Context(), repo)
	w.Check(err)
	if !slices.Equal(found[0].Programs, []string{w.Bin + "/git-know"}) || !repo.Enabled() {
		t.Errorf("the hooks run %q; set up: %v", found[0].Programs, repo.Enabled())
	}
}
