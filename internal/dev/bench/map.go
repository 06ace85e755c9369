//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"

	"github.com/git-know/git-know/internal/safefile"
)

// measureMap maps a repository of Go's own src tree.
func measureMap(program string) (met bool) {
	w, remove := newWorld(program)
	defer remove()
	w.Link("go", filepath.Join(goRoot(w), "bin", "go"))
	w.Check(os.CopyFS(w.Repo, os.DirFS(filepath.Join(goRoot(w), "src"))))
	w.Git("add", "-A")
	w.Git("commit", "-qm", "Go")
	time.Sleep(1100 * time.Millisecond) // see fill
	w.Git("status")

	mapAfter := func(change func(round int)) func(int) *exec.Cmd {
		return func(round int) *exec.Cmd {
			change(round)
			return w.Command("git-know", "map")
		}
	}
	list := &probe{name: "go list std cmd", expect: "cmd/compile", prepare: func(int) *exec.Cmd {
		cmd := w.Command("go", "list", "std", "cmd")
		cmd.Dir = w.Home
		return cmd
	}}
	first := &probe{name: "first map", expect: "fmt/print.go", prepare: mapAfter(func(int) { w.Check(os.RemoveAll(w.Path(".git/know"))) })}
	status := &probe{name: "git status", prepare: func(int) *exec.Cmd { return w.Command("git", "--no-optional-locks", "status", "--porcelain") }}
	again := &probe{name: "map after one edit", expect: "fmt/print.go", prepare: mapAfter(func(round int) {
		// A new declaration is the costly kind of edit, since other files may have been waiting for it.
		w.Check(safefile.Append(w.Path("net/http/server.go"), fmt.Appendf(nil, "\nfunc Added%d() {}\n", round)))
	})}
	for _, group := range []struct {
		rounds int
		probes []*probe
	}{{5, []*probe{list, first}}, {rounds, []*probe{status, again}}} {
		for round := range group.rounds {
			for _, p := range group.probes {
				p.run(w, round)
			}
		}
	}
	fmt.Printf("\nGo's src tree, %d files\n\n", strings.Count(w.Git("ls-files"), "\n"))
	compare := func(p, base *probe, limit float64) bool {
		ratio, megabytes, note := float64(p.median())/float64(base.median()), float64(p.peak)/1e6, ""
		if ratio > limit || megabytes >= 400 {
			note = "  MISSED"
		}
		fmt.Printf("%-24s %7.1f ms\n%-24s %7.1f ms %8.1f %6.0f %5.0f MB%s\n",
			base.name, base.median().Seconds()*1000, p.name, p.median().Seconds()*1000, ratio, limit, megabytes, note)
		return note == ""
	}
	firstMet := compare(first, list, 10)
	return compare(again, status, 5) && firstMet
}

func goRoot(w *scratch.World) string {
	return strings.TrimSpace(w.Output(exec.Command("go", "env", "GOROOT")))
}
