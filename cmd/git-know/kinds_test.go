package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-know/git-know/internal/dev/scratch"
)

// TestEachKindOfRepository runs the whole loop: install, a session with a
// compaction, a commit, a push, a teammate's record, and taking it all out again.
func TestEachKindOfRepository(t *testing.T) {
	clone := func(options ...string) func(*testing.T, crew) *scratch.World {
		return func(_ *testing.T, team crew) *scratch.World { return team.clone("work", options...) }
	}
	for name, open := range map[string]func(*testing.T, crew) *scratch.World{
		"shallow":  clone("--depth=1"),
		"blobless": clone("--filter=blob:none"),
		"sparse":   clone("--sparse"),
		"SHA-256":  clone(),
		"reftable": func(t *testing.T, team crew) *scratch.World {
			if team.Command("git", "init", "--ref-format=reftable", filepath.Join(team.Root, "probe")).Run() != nil {
				t.Skip("this git has no reftable")
			}
			return team.clone("work", "--ref-format=reftable")
		},
		"reference": func(_ *testing.T, team crew) *scratch.World { return team.clone("work", "--reference", team.Repo) },
		"signing": func(_ *testing.T, team crew) *scratch.World {
			signer := filepath.Join(team.Root, "signer")
			team.Check(os.WriteFile(signer, []byte(standInSigner), 0o755))
			return team.clone("work", "-c", "commit.gpgSign=true", "-c", "push.gpgSign=if-asked", "-c", "gpg.program="+signer, "-c", "log.showSignature=true")
		},
		"linked work tree": func(_ *testing.T, team crew) *scratch.World {
			w := team.clone("work")
			w.Git("checkout", "-q", "--detach")
			w.Git("worktree", "add", "-q", "../linked", "main")
			w.Repo = filepath.Join(team.Root, "linked")
			return w
		},
		"submodule": func(_ *testing.T, team crew) *scratch.World {
			w := team.clone("outer")
			w.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", team.remote, "inner")
			w.Repo = w.Path("inner")
			w.Git("config", "user.email", "work@example.com")
			return w
		},
		"includeIf": func(_ *testing.T, team crew) *scratch.World {
			w := team.clone("work")
			w.Git("config", "--unset", "user.email")
			w.Write(filepath.Join(w.Home, "work.inc"), "[user]\n\temail = work@example.com\n")
			w.Git("config", "--global", "includeIf.gitdir:**/work/.path", "~/work.inc")
			return w
		},
		"GIT_DIR": func(_ *testing.T, team crew) *scratch.World {
			w := team.clone("work")
			w.Check(os.Rename(w.Path(".git"), filepath.Join(w.Root, "apart.git")))
			w.Env = append(w.Env[:len(w.Env):len(w.Env)], "GIT_DIR=../apart.git", "GIT_WORK_TREE=.")
			return w
		},
		"symbolic link": func(_ *testing.T, team crew) *scratch.World {
			w := team.clone("work")
			w.Check(os.Symlink(w.Repo, filepath.Join(w.Root, "link")))
			w.Repo = filepath.Join(w.Root, "link")
			return w
		},
		"spaces and accents": func(_ *testing.T, team crew) *scratch.World {
			w := team.clone("work")
			moved := filepath.Join(w.Root, "dépôt d'été #1 100%")
			w.Check(os.Rename(w.Repo, moved))
			w.Repo = moved
			return w
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var env []string
			if name == "SHA-256" {
				env = []string{"GIT_DEFAULT_HASH=sha256"}
			}
			team := newTeam(t, env...)
			team.Know("decide", "Dates are UTC")
			team.Know("push")
			wholeLoop(t, team, open(t, team))
		})
	}
}

func wholeLoop(t *testing.T, team crew, w *scratch.World) {
	holds := func(what, text string, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if !strings.Contains(text, part) {
				t.Errorf("%s lacks %q:\n%s", what, part, text)
			}
		}
	}
	w.Know("claude", "install")
	s := w.Session("one")
	holds("the first briefing", s.Start("startup"), "Dates are UTC (dev@example.com)")
	w.Git("checkout", "-q", "-b", "feat/csv")
	s.Prompt("Add a CSV export, and never change the public API.")
	s.Edit("Write", "csv.go", source("csv", 5)+"func all() { ledger0() }\n")
	s.Agent("decide", "Stream the rows", "--file", "csv.go")
	holds("the briefing", s.Compact("Nothing."), "never change the public API", "Stream the rows (agent)", "csv.go (write)", "csv.go -> ledger.go")
	w.Git("add", "csv.go")
	w.Git("commit", "-q", "--no-gpg-sign", "-m", "Add CSV export")
	holds("why", w.Know("why", "csv.go:3"), "Behind", "Stream the rows", "work@example.com")
	s.Hook(scratch.Event{Name: "SessionEnd"})
	w.Git("push", "-q", "origin", "feat/csv")
	w.Know("push")

	team.Git("fetch", "-q")
	team.Git("merge", "-q", "--squash", "origin/feat/csv")
	team.Git("commit", "-q", "-m", "Export invoices (#1)")
	holds("the teammate's notes", team.Know("restore")+team.Git("log", "-1", "--notes=know"), "Stream the rows (work@example.com's agent)", "decision: Stream the rows")
	team.Know("learn", "The tests need UTC")
	team.Know("push")
	w.Git("fetch", "-q")
	holds("the next briefing", w.Session("two").Start("startup"), "dev@example.com added lesson")
	holds("search", w.Know("search", "public", "API"), "never change")

	w.Settle()
	if failures, _ := os.ReadFile(w.Path(strings.TrimSpace(w.Git("rev-parse", "--git-common-dir"))) + "/know/log"); len(failures) > 0 {
		t.Errorf("hooks failed:\n%s", failures)
	}
	if status := w.Git("status", "--porcelain"); status != "" {
		t.Errorf("git status is not clean:\n%s", status)
	}
	w.Git("fsck", "--no-dangling")
	w.Know("deinit")
	if left := w.Git("status", "--porcelain", "--ignored"); left != "" {
		t.Errorf("deinit left files:\n%s", left)
	}
}

// standInSigner signs as gpg does, and is as talkative when it is asked to verify.
const standInSigner = `#!/bin/sh
cat >/dev/null
printf 'gpg: a stand-in\n[GNUPG:] SIG_CREATED D\n' >&2
printf -- '-----BEGIN PGP SIGNATURE-----\n\nAAAA\n-----END PGP SIGNATURE-----\n'
`
