package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-know/git-know/internal/dev/scratch"
)

type scriptFailer struct{ *testscript.TestScript }

func (scriptFailer) Helper()             {}
func (s scriptFailer) Fatal(args ...any) { s.Fatalf("%v", args) }

// holds TEXT [PLACE]... fails unless the current directory has the text: in exactly those places, if any are given.
func holdsCmd(ts *testscript.TestScript, negated bool, args []string) {
	places := scratch.Traces(scriptFailer{ts}, ts.MkAbs("."), args[0])
	if negated == (len(places) > 0) || len(args) > 1 && !slices.Equal(places, args[1:]) {
		ts.Fatalf("%q is in %v", args[0], places)
	}
}

const leaked = "hunter2xyz"

func reachableFrom(w *scratch.World, gitDir string) string {
	cmd := w.Command("git", "--git-dir", gitDir, "cat-file", "--batch")
	cmd.Stdin = strings.NewReader(w.Git("--git-dir", gitDir, "rev-list", "--objects", "--all", "--no-object-names"))
	return w.Output(cmd)
}

// Whatever git has done to the object store, the text leaves it, and all of the user's objects stay.
func TestErasingKeepsTheUsersObjects(t *testing.T) {
	for name, layout := range map[string][][]string{
		"as written":       nil,
		"one pack":         {{"repack", "-adkq"}, {"commit-graph", "write", "--reachable"}},
		"bitmaps":          {{"repack", "-adq", "--write-bitmap-index"}},
		"multi-pack index": {{"multi-pack-index", "write"}},
		"cruft pack":       {{"update-ref", "refs/notes/know", "refs/notes/know~"}, {"reflog", "expire", "--expire=all", "--all"}, {"gc", "-q", "--cruft"}},
		"loose":            {{"update-ref", "refs/notes/know", "refs/notes/know~"}, {"reflog", "expire", "--expire=all", "--all"}, {"gc", "-q", "--no-cruft"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newTeam(t)
			w.Git("config", "core.logAllRefUpdates", "always")
			w.Know("decide", "Dates are UTC")
			id := strings.TrimSuffix(strings.Fields(w.Know("decide", "Staging takes "+leaked))[2], ":")
			w.Know("push")
			w.Write("pasted.txt", id+" decision: pasted here\nby the user\n")
			dangling := strings.TrimSpace(w.Git("hash-object", "-w", "pasted.txt"))
			w.Git("commit", "-q", "--allow-empty", "-m", "Only in the reflog")
			dropped := strings.TrimSpace(w.Git("rev-parse", "HEAD"))
			w.Git("reset", "-q", "--hard", "HEAD~")
			w.Git("repack", "-dq")
			pack := w.Command("git", "pack-objects", "-q", ".git/objects/pack/pack")
			pack.Stdin = strings.NewReader(dangling + "\n")
			usersPack := strings.TrimSpace(w.Output(pack))
			for _, args := range layout {
				w.Git(args...)
			}
			w.Git("hash-object", "-w", "pasted.txt") // which some of those drop

			if out := w.Know("erase", id, "--yes"); strings.Contains(out, "remains") {
				t.Errorf("it says that some remains:\n%s", out)
			}
			if places := scratch.Traces(t, w.Repo, leaked); len(places) > 0 {
				t.Errorf("the text is in %v", places)
			}
			w.Git("cat-file", "-e", dangling)
			w.Git("cat-file", "-e", dropped)
			if _, err := os.Stat(w.Path(".git/objects/pack/pack-" + usersPack + ".pack")); err != nil && layout == nil {
				t.Errorf("a pack with none of the text was touched: %v", err)
			}
			w.Git("fsck", "--full", "--no-dangling")
			w.Git("gc", "-q")
			w.Know("push")
			if log := w.Know("log"); !strings.Contains(log, "Dates are UTC") || strings.Contains(reachableFrom(w.World, w.remote), leaked) {
				t.Errorf("a record is lost, or the remote has the text:\n%s", log)
			}
		})
	}
}

func TestErasingSaysWhereTextRemains(t *testing.T) {
	w := newTeam(t)
	w.Know("decide", "Staging takes "+leaked)
	w.Git("repack", "-adq")
	packs, err := filepath.Glob(w.Path(".git/objects/pack/*.pack"))
	w.Check(err)
	w.Write(strings.TrimSuffix(packs[0], ".pack")+".keep", "mine\n")
	if out := w.Know("erase", "--text", leaked, "--yes"); !strings.Contains(out, filepath.Base(packs[0])+", which a .keep file protects") {
		t.Errorf("it does not name the pack:\n%s", out)
	}

	w.Know("decide", "Production takes swordfish9")
	w.Git("branch", "backup", "refs/know/main")
	if out := w.Know("erase", "--text", "swordfish9", "--yes"); !strings.Contains(out, "a ref or a reflog of your own") {
		t.Errorf("it does not tell of the branch:\n%s", out)
	}
	w.Git("fsck", "--full", "--no-dangling")
}
