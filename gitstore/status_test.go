package gitstore

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-know/git-know/internal/safefile"
)

func TestStatusHashesAFilteredFileOnce(t *testing.T) {
	w, repo := newRepo(t)
	runs := filepath.ToSlash(filepath.Join(w.Root, "runs"))
	backdate := func(name string, age time.Duration) {
		w.Check(os.Chtimes(w.Path(name), time.Time{}, time.Now().Add(-age)))
	}
	w.Git("config", "filter.big.clean", "echo ran >> '"+runs+"'; cat")
	w.Git("config", "core.splitIndex", "true")
	w.Write(".gitattributes", "*.bin filter=big\n")
	w.Write("model.bin", "weights")
	backdate("model.bin", time.Hour)
	w.Git("add", "-A")
	w.Git("commit", "-q", "-m", "Add the model")
	w.Write(".git/hooks/post-index-change", "#!/bin/sh\necho hook >> '"+runs+"'\n")
	w.Check(os.Chmod(w.Path(".git/hooks/post-index-change"), 0o755))
	backdate("model.bin", time.Minute)
	backdate(".git/index", 10*time.Second)
	w.Write(runs, "")
	index := safefile.Stat(w.Path(".git/index"))
	gitFiles, _ := filepath.Glob(w.Path(".git/*index*"))

	wantDirty := func(want ...string) {
		t.Helper()
		if status, err := repo.Status(t.Context()); err != nil || !slices.Equal(status.Dirty, want) {
			t.Fatalf("dirty: %q, %v; want %q", status.Dirty, err, want)
		}
	}
	for range 3 {
		wantDirty()
	}
	if ran, _ := os.ReadFile(runs); string(ran) != "ran\n" {
		t.Errorf("three of them ran %q; want the filter once", strings.Fields(string(ran)))
	}
	if now, _ := filepath.Glob(w.Path(".git/*index*")); !slices.Equal(now, gitFiles) || safefile.Stat(w.Path(".git/index")) != index {
		t.Errorf("the user's index was written: %q, then %q", gitFiles, now)
	}

	// The copy hides no change, to a file or to the user's index.
	w.Write("model.bin", "WEIGHTS")
	wantDirty("model.bin")
	w.Git("commit", "-q", "-a", "-m", "Train")
	wantDirty()
	w.Git("rm", "-q", "--cached", ".gitattributes")
	wantDirty(".gitattributes", ".gitattributes")
	if copies, _ := filepath.Glob(w.Path(".git/know/cache/status/*")); len(copies) > 1 {
		t.Errorf("old copies stay: %q", copies)
	}
}

func TestStatusRemembersDirectoriesAndMissesNoNewFile(t *testing.T) {
	w, repo := newRepo(t)
	backdate := func(name string) { w.Check(os.Chtimes(w.Path(name), time.Time{}, time.Now().Add(-time.Minute))) }
	w.Write("docs/old.md", "a")
	backdate("docs")
	backdate(".git/index")
	wantUntracked := func(want ...string) {
		t.Helper()
		if status, err := repo.Status(t.Context()); err != nil || !slices.Equal(status.Untracked, want) {
			t.Fatalf("untracked: %q, %v; want %q", status.Untracked, err, want)
		}
	}
	wantUntracked("docs/old.md")
	copies, _ := filepath.Glob(w.Path(".git/know/cache/status/*"))
	const untrackedCache = "UNTR" // the name of that part of an index
	if len(copies) != 1 || !holds(copies[0], untrackedCache) || holds(w.Path(".git/index"), untrackedCache) {
		t.Fatalf("want an untracked cache in our copy, and none in the user's index; the copies are %q", copies)
	}
	w.Write("docs/new.md", "b")
	wantUntracked("docs/new.md", "docs/old.md")
	w.Write("docs/newer.md", "c") // within the same tick, as a rule
	w.Write(".git/info/exclude", "old.md\n")
	wantUntracked("docs/new.md", "docs/newer.md")
}

func holds(path, text string) bool {
	content, _ := os.ReadFile(path)
	return strings.Contains(string(content), text)
}

func TestADamagedCopyOfTheIndexHarmsNothing(t *testing.T) {
	w, repo := newRepo(t)
	w.Git("config", "core.untrackedCache", "false") // or git always has something to note
	w.Write("a.txt", "a")
	w.Check(os.Chtimes(w.Path("a.txt"), time.Time{}, time.Now().Add(-time.Hour)))
	w.Git("add", "a.txt")
	w.Check(os.Chtimes(w.Path(".git/index"), time.Time{}, time.Now().Add(-time.Minute)))
	damageAndAsk := func() (damaged int) {
		t.Helper()
		_, err := repo.Status(t.Context())
		w.Check(err)
		copies, _ := filepath.Glob(w.Path(".git/know/cache/status/*"))
		for _, path := range copies {
			w.Write(path, "rubbish")
		}
		if status, err := repo.Status(t.Context()); err != nil || !slices.Equal(status.Dirty, []string{"a.txt"}) {
			t.Fatalf("dirty: %q, %v", status.Dirty, err)
		}
		return len(copies)
	}
	if kept := damageAndAsk(); kept != 0 {
		t.Error("a link to the user's index was kept")
	}
	w.Check(os.Chtimes(w.Path("a.txt"), time.Time{}, time.Now().Add(-2*time.Hour))) // so that git has something to note
	if kept := damageAndAsk(); kept != 1 {
		t.Errorf("%d copies were kept, want 1", kept)
	}
}
