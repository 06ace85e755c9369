package snapshot_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/dev/scratch"
	"github.com/git-know/git-know/snapshot"
)

func setUp(w *scratch.World) {
	repo, err := gitstore.Find(context.Background(), w.Repo)
	w.Check(err)
	w.Check(repo.Enable(context.Background(), []string{".context.yaml"}))
}

// exampleRepository gives the process a HOME and a git configuration of its own, until remove is called.
func exampleRepository() (dir string, remove func()) {
	root, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	w := scratch.New(scratch.Program{}, root, "")
	environment := os.Environ()
	setenv := func(name, value string) { w.Check(os.Setenv(name, value)) }
	w.Adopt(setenv)
	setUp(w)
	return w.Repo, func() {
		os.Clearenv()
		for _, entry := range environment {
			name, value, _ := strings.Cut(entry, "=")
			setenv(name, value)
		}
		w.Check(os.RemoveAll(root))
	}
}

func newWorld(t *testing.T) *scratch.World {
	w := scratch.New(t, t.TempDir(), "")
	w.Adopt(t.Setenv)
	return w
}

func TestProjectTakesInWhatWasFetched(t *testing.T) {
	theirs := newWorld(t)
	setUp(theirs)
	ours := *theirs
	ours.Repo = filepath.Join(theirs.Root, "clone")
	theirs.Git("clone", "-q", ".", ours.Repo)
	setUp(&ours)
	project := snapshot.Project{Dir: ours.Repo, Warn: func(err error) { t.Error(err) }}
	_, err := project.Snapshot(t.Context(), "") // any call makes a plain fetch bring the records
	ours.Check(err)

	_, err = snapshot.Project{Dir: theirs.Repo}.Decide(t.Context(), snapshot.Decision{Text: "Tax is per line"})
	ours.Check(err)
	_, err = snapshot.Project{Dir: theirs.Repo}.Decide(t.Context(), snapshot.Decision{Text: "A private walrus", Private: true})
	ours.Check(err)
	ours.Git("fetch", "-q")
	briefing, err := project.Restore(t.Context(), snapshot.RestoreOptions{})
	ours.Check(err)
	if !strings.Contains(briefing.Text, "Tax is per line") || strings.Contains(briefing.Text, "walrus") {
		t.Errorf("the briefing is:\n%s", briefing.Text)
	}
}

func TestProjectTakesFilesFromTheRootAndOnlyWarnsOfABrokenContextFile(t *testing.T) {
	w := newWorld(t)
	setUp(w)
	w.Write("api/csv.go", "package api\n")
	w.Write(".context.yaml", "goals: [")
	var warnings []error
	project := snapshot.Project{Dir: w.Path("api"), Warn: func(err error) { warnings = append(warnings, err) }}
	record, err := project.Decide(t.Context(), snapshot.Decision{Text: "Stream the rows", Files: []string{"api/csv.go", w.Path("b.go")}})
	w.Check(err)
	if !slices.Equal(record.Files, []string{"api/csv.go", "b.go"}) || len(warnings) != 1 {
		t.Errorf("the files are %q, and the warnings %q", record.Files, warnings)
	}
}

func TestProjectRefuses(t *testing.T) {
	w := newWorld(t)
	refuses := func(project snapshot.Project, decision snapshot.Decision, want string) {
		t.Helper()
		if _, err := project.Decide(t.Context(), decision); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	decision := snapshot.Decision{Text: "Dates are UTC"}
	refuses(snapshot.Project{Dir: w.Repo}, decision, "git know init")
	setUp(w)
	refuses(snapshot.Project{Dir: w.Repo, Origin: "robot"}, decision, "origin")
	refuses(snapshot.Project{Dir: w.Repo}, snapshot.Decision{}, "empty")
	refuses(snapshot.Project{Dir: w.Repo}, snapshot.Decision{Text: "Dates are UTC", Files: []string{"../a"}}, "outside the work tree")
}
