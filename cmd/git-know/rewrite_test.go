package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/dev/scratch"
)

// A crew is a bare repository, and clones of it.
type crew struct {
	*scratch.World // the first clone
	remote         string
}

func newTeam(t *testing.T, env ...string) crew {
	w := scratch.New(t, t.TempDir(), program(t))
	if w.Env = append(w.Env, env...); len(env) > 0 {
		w.Check(os.RemoveAll(w.Path(".git")))
		w.Git("init", "-q")
	}
	remote := filepath.Join(w.Root, "team.git")
	w.Git("init", "-q", "--bare", remote)
	w.Git("-C", remote, "config", "uploadpack.allowFilter", "true")
	w.Git("remote", "add", "origin", remote)
	commit(w, "Add a ledger", "ledger.go", source("ledger", 8))
	w.Git("push", "-q", "-u", "origin", "main")
	w.Know("init")
	return crew{w, remote}
}

// clone returns a clone with an author of its own, in which git know is not set up.
func (t crew) clone(name string, options ...string) *scratch.World {
	w := *t.World
	w.Repo = filepath.Join(t.Root, name)
	t.Git(append([]string{"clone", "-q", "-c", "user.email=" + name + "@example.com", "-c", "user.name=" + name, "file://" + t.remote, w.Repo}, options...)...)
	return &w
}

func source(topic string, lines int) string {
	text := "package billing\n\n"
	for n := range lines {
		text += fmt.Sprintf("func %s%d() { record(%[1]q, %[2]d) }\n", topic, n)
	}
	return text
}

func commit(w *scratch.World, subject, file, content string) {
	w.Write(file, content)
	w.Git("add", "-A")
	w.Git("commit", "-q", "-m", subject)
}

// onBranch makes two commits on feat/csv, the first with an anchored decision and the second with a plain one.
func (t crew) onBranch() {
	t.Git("checkout", "-q", "-b", "feat/csv")
	t.Know("update", "--task", "CSV export")
	t.Know("decide", "Stream the rows", "--file", "csv.go")
	commit(t.World, "Add CSV export", "csv.go", source("csv", 10))
	t.Know("decide", "Keep it behind a flag")
	commit(t.World, "Add the flag", "flag.go", source("flag", 4))
}

// published is onBranch and both pushes. It returns a clone that plays the server, on a main that has moved on.
func (t crew) published() *scratch.World {
	t.onBranch()
	t.Git("push", "-q", "-u", "origin", "feat/csv")
	t.Know("push")
	server := t.clone("server")
	commit(server, "Unrelated work", "tax.go", source("tax", 5))
	return server
}

func mergeOnServer(server *scratch.World) {
	server.Git("push", "-q", "origin", "main", ":feat/csv")
}

func squash(server *scratch.World, branch, subject string) {
	server.Git("merge", "-q", "--squash", branch)
	server.Git("commit", "-q", "-m", subject)
	mergeOnServer(server)
}

// expect checks whether a decision is in force, and whether it is noted on the last commit to its file.
func expect(t *testing.T, w *scratch.World, linked bool, decision, file string) {
	t.Helper()
	briefing := w.Know("restore")
	if strings.Contains(briefing, decision) != linked || linked && !strings.Contains(briefing, decision+"\n") && !strings.Contains(briefing, decision+" (dev@example.com)\n") {
		t.Errorf("in %s, want %q in force: %t; got\n%s", filepath.Base(w.Repo), decision, linked, briefing)
	}
	if log := w.Git("log", "-1", "--notes=know", "--", file); strings.Contains(log, "decision: "+decision) != linked {
		t.Errorf("in %s, want %q noted: %t; got\n%s", filepath.Base(w.Repo), decision, linked, log)
	}
	if why := w.Know("why", file+":4"); linked && (!strings.HasPrefix(why, "Behind ") || !strings.Contains(why, decision)) {
		t.Errorf("in %s, why lacks %q:\n%s", filepath.Base(w.Repo), decision, why)
	}
}

func TestLinksFollowLocalRewrites(t *testing.T) {
	onMain := func(w *scratch.World) {
		w.Git("checkout", "-q", "main")
		commit(w, "Unrelated work", "tax.go", source("tax", 5))
	}
	for name, rewrite := range map[string]func(w *scratch.World){
		"amend": func(w *scratch.World) {
			w.Write("flag.go", source("toggle", 6))
			w.Git("commit", "-q", "-a", "--amend", "-m", "Add a toggle")
			w.Git("commit", "-q", "--amend", "-m", "Add the toggle")
			w.Git("checkout", "-q", "main")
			w.Git("merge", "-q", "feat/csv")
		},
		"rebase": func(w *scratch.World) {
			onMain(w)
			w.Git("rebase", "-q", "main", "feat/csv")
			w.Git("checkout", "-q", "main")
			w.Git("merge", "-q", "feat/csv")
		},
		"rebase with a conflict": func(w *scratch.World) {
			w.Git("checkout", "-q", "main")
			commit(w, "Rival flag", "flag.go", source("rival", 4))
			_ = w.Command("git", "rebase", "-q", "main", "feat/csv").Run() // it stops at the conflict
			w.Write("flag.go", source("resolved", 4))
			w.Git("add", "-A")
			w.Git("-c", "core.editor=:", "rebase", "--continue")
			w.Git("checkout", "-q", "main")
			w.Git("merge", "-q", "feat/csv")
		},
		"cherry-pick": func(w *scratch.World) {
			onMain(w)
			w.Git("cherry-pick", "feat/csv~", "feat/csv")
		},
		"merge --squash": func(w *scratch.World) {
			onMain(w)
			w.Git("merge", "-q", "--squash", "feat/csv")
			w.Git("commit", "-q", "-m", "Export invoices")
		},
		"reset --soft": func(w *scratch.World) {
			w.Git("reset", "-q", "--soft", "main")
			w.Git("commit", "-q", "-m", "Export invoices")
			w.Git("checkout", "-q", "main")
			w.Git("merge", "-q", "feat/csv")
		},
	} {
		// Git know may see the commits before they are rewritten, or only after their branch is gone.
		for _, seen := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", seen ", seen), func(t *testing.T) {
				t.Parallel()
				team := newTeam(t)
				if team.onBranch(); seen {
					team.Know("show")
				}
				rewrite(team.World)
				team.Git("branch", "-q", "-D", "feat/csv")
				expect(t, team.World, true, "Stream the rows", "csv.go")
				expect(t, team.World, true, "Keep it behind a flag", "flag.go")
			})
		}
	}
}

func TestAPickBringsOnlyItsOwnDecisions(t *testing.T) {
	t.Parallel()
	team := newTeam(t)
	team.onBranch()
	team.Git("checkout", "-q", "main")
	commit(team.World, "Unrelated work", "tax.go", source("tax", 5))
	team.Git("cherry-pick", "feat/csv~")
	expect(t, team.World, true, "Stream the rows", "csv.go")
	expect(t, team.World, false, "Keep it behind a flag", "csv.go")
	if team.Git("checkout", "-q", "feat/csv"); !strings.Contains(team.Know("restore"), "CSV export") {
		t.Error("the task ended with half of its branch")
	}
}

func TestLinksFollowTheServer(t *testing.T) {
	reviewFix := func(server *scratch.World, content string) {
		server.Git("checkout", "-q", "feat/csv")
		commit(server, "Address the review", "csv.go", content)
		server.Git("checkout", "-q", "main")
	}
	for name, merge := range map[string]func(server *scratch.World){
		"squash": func(server *scratch.World) { squash(server, "origin/feat/csv", "Export invoices") },
		"rebase": func(server *scratch.World) {
			server.Git("cherry-pick", "origin/feat/csv~", "origin/feat/csv")
			mergeOnServer(server)
		},
		"squash after a review fix": func(server *scratch.World) {
			reviewFix(server, strings.Replace(source("csv", 10), "record", "write", 4)+source("quote", 3))
			squash(server, "feat/csv", "Export invoices (#214)")
		},
		"squash after a heavy review fix": func(server *scratch.World) {
			reviewFix(server, strings.Replace(source("csv", 10), "record", "write", 7))
			squash(server, "feat/csv", "Add CSV export (#214)")
		},
		"squash after an update of the branch": func(server *scratch.World) {
			commit(server, "Start on flags", "flag.go", source("flag", 1))
			server.Git("checkout", "-q", "feat/csv")
			server.Git("merge", "-q", "-X", "ours", "main", "-m", "Merge branch 'main' into feat/csv")
			server.Git("checkout", "-q", "main")
			squash(server, "feat/csv", "Export invoices (#214)")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			team := newTeam(t)
			merge(team.published())
			// The blobless clone has never had the branch, and the author has pushed nothing since.
			for _, w := range []*scratch.World{team.clone("mate"), team.clone("blobless", "--filter=blob:none")} {
				w.Know("init")
				expect(t, w, true, "Stream the rows", "csv.go")
				expect(t, w, true, "Keep it behind a flag", "flag.go")
			}
			if team.Git("fetch", "-q", "--prune"); strings.Contains(team.Know("restore"), "CURRENT TASK") {
				t.Error("the task outlived its branch")
			}
			team.Git("checkout", "-q", "main")
			if strings.Contains(team.Know("restore"), "Stream the rows") {
				t.Error("the decision is in force before its work has been pulled")
			}
			team.Git("pull", "-q")
			expect(t, team.World, true, "Stream the rows", "csv.go")
		})
	}
}

func TestATeammateOnTheBranchNeedNotPullFirst(t *testing.T) {
	t.Parallel()
	team := newTeam(t)
	team.published()
	mate := team.clone("mate", "--branch=feat/csv")
	mate.Know("init")
	team.Know("decide", "Quote every field")
	commit(team.World, "Quote", "quote.go", source("quote", 4))
	team.Git("push", "-q")
	team.Know("push")
	mate.Git("fetch", "-q")
	if got := mate.Know("restore"); !strings.Contains(got, "Quote every field") || !strings.Contains(got, "CSV export") {
		t.Errorf("the branch's decision or task is missing:\n%s", got)
	}
	mate.Git("checkout", "-q", "-B", "feat/csv", "origin/main", "--no-track")
	mate.Git("branch", "--unset-upstream")
	if got := mate.Know("restore"); strings.Contains(got, "DECISIONS") {
		t.Errorf("a branch that was made afresh has the old one's decisions:\n%s", got)
	}
}

func TestAKnownPullRequestIsEnough(t *testing.T) {
	t.Parallel()
	team := newTeam(t)
	team.onBranch()
	team.Git("push", "-q", "-u", "origin", "feat/csv")
	team.Session("one").Hook(scratch.Event{Name: "PostToolUse", Tool: "Bash", Input: scratch.Object("command", "gh pr create --fill"),
		Response: scratch.Object("stdout", "https://example.com/billing/pull/214\n")})
	team.Know("push")
	server := team.clone("server")
	commit(server, "Another's export (#213)", "csv.go", source("other", 10))
	server.Git("push", "-q")
	mate := team.clone("mate")
	mate.Know("init")
	expect(t, mate, false, "Stream the rows", "csv.go")
	commit(server, "Export, rewritten in review (#214)", "csv.go", source("reviewed", 10))
	mergeOnServer(server)
	mate.Git("pull", "-q", "--prune")
	expect(t, mate, true, "Stream the rows", "csv.go")
}

func TestLookAlikesAreNotLinked(t *testing.T) {
	for name, lookAlike := range map[string]func(server *scratch.World){
		"same author, subject and files": func(server *scratch.World) {
			server.Write("csv.go", source("other", 10))
			server.Write("flag.go", source("another", 4))
			server.Git("add", "-A")
			server.Git("commit", "-q", "--author=Dev <dev@example.com>", "-m", "Add CSV export (#215)")
		},
		"same lines in another file": func(server *scratch.World) {
			server.Write("tsv.go", source("csv", 10))
			commit(server, "Add CSV export", "csv.go", "package billing\n\n// See\n// tsv.go.\n")
		},
		"a few of the same lines": func(server *scratch.World) {
			commit(server, "Export differently (#215)", "csv.go", source("csv", 3)+source("other", 10))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			team := newTeam(t)
			server := team.published()
			lookAlike(server)
			mergeOnServer(server)
			mate := team.clone("mate")
			mate.Know("init")
			team.Git("checkout", "-q", "main")
			team.Git("pull", "-q", "--prune")
			for _, w := range []*scratch.World{mate, team.World} {
				expect(t, w, false, "Stream the rows", "csv.go")
			}
		})
	}
}

func TestAShallowCloneStatesItsDoubt(t *testing.T) {
	t.Parallel()
	team := newTeam(t)
	server := team.published()
	squash(server, "origin/feat/csv", "Export invoices")
	commit(server, "Later work", "tax.go", source("tax", 6))
	server.Git("push", "-q")
	shallow := team.clone("shallow", "--depth=1")
	shallow.Know("init")
	if got := shallow.Know("restore"); !strings.Contains(got, "Stream the rows (dev@example.com; made on feat/csv, which is gone") {
		t.Errorf("no doubt is stated:\n%s", got)
	}
	shallow.Git("checkout", "-q", "-b", "fix") // of which a single-branch clone keeps no remote copy
	shallow.Know("learn", "A shallow clone can push")
	commit(shallow, "Fix tax", "tax.go", source("tax", 7))
	shallow.Git("push", "-q", "origin", "fix")
	shallow.Know("push")
	if team.Know("pull"); !strings.Contains(team.Know("log"), "A shallow clone can push") {
		t.Error("the shallow clone's record did not arrive")
	}
	shallow.Git("fetch", "-q", "--unshallow")
	expect(t, shallow, true, "Stream the rows", "csv.go")
}
