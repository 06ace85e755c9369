package worker

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/dev/scratch"
)

// This test binary is another program that has linked the package.
func TestAnotherProgramWakesTheGitKnowOnThePath(t *testing.T) {
	w := scratch.New(t, t.TempDir(), "")
	w.Adopt(t.Setenv)
	repo, err := gitstore.Find(t.Context(), w.Repo)
	w.Check(err)
	w.Check(repo.Enable(t.Context(), nil))
	if program, err := findGitKnow(); err == nil {
		t.Fatalf("with no git-know, it would start %s", program)
	}
	if err := Wake(repo); err == nil || !strings.Contains(err.Error(), "put git-know on the PATH") {
		t.Errorf("with no git-know, got %v", err)
	}

	const script = "#!/bin/sh\necho \"$@\" > .git/know/worker.wanted\nmv .git/know/worker.wanted arguments\n"
	w.Check(os.WriteFile(filepath.Join(w.Bin, "git-know"), []byte(script), 0o755))
	w.Check(Wake(repo))
	w.Settle()
	if got, err := os.ReadFile(w.Path("arguments")); string(got) != Command+"\n" {
		t.Errorf("git-know got the arguments %q, %v", got, err)
	}
}
