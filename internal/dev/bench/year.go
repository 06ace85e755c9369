//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
)

const (
	yearSessions  = 1000
	yearSnapshots = 5 // in each session
	maxYearMB     = 100
)

func init() { suites["year"] = measureYear }

// measureYear plays a year of heavy use through the hooks, and weighs both stores.
func measureYear(program string) (met bool) {
	w, remove := newWorld(program)
	defer remove()
	const sources = 600
	w.Write("go.mod", "module billing\n")
	for n := range sources {
		w.Write(sourceFile(n), sourceText(n, "first"))
	}
	w.Git("add", "-A")
	w.Git("commit", "-q", "-m", "Add the handlers")
	w.Know("claude", "install")
	random, a := rand.New(rand.NewPCG(1, 1)), newAuthor(3)
	var quarterAgo time.Time
	for n := range yearSessions {
		if n == yearSessions*(365-90)/365 {
			quarterAgo = time.Now()
		}
		// By now the worker would have removed the files of the session of a month ago.
		old, _ := filepath.Glob(w.Path(fmt.Sprint(".git/know/sessions/session-", n-yearSessions/12, ".*"))) // the pattern is valid
		for _, file := range old {
			w.Check(os.Remove(file))
		}
		s := w.Session(fmt.Sprint("session-", n))
		for snapshot := range yearSnapshots {
			playRequests(s, a, requestsPerSession*(snapshot+1)/yearSnapshots-requestsPerSession*snapshot/yearSnapshots)
			file := random.IntN(sources)
			s.Edit("Edit", sourceFile(file), sourceText(file, s.ID))
			if snapshot == 0 {
				s.Agent("decide", a.words(10), "-r", a.words(10), "--file", sourceFile(file))
			}
			s.Hook(scratch.Event{Name: map[bool]string{false: "PreCompact", true: "SessionEnd"}[snapshot == yearSnapshots-1]})
		}
		w.Git("commit", "-q", "-a", "-m", a.words(6))
	}
	w.Settle()
	taken := strings.Count(w.Know("log", "--kind", "snapshot", "-n", "0"), "\n")
	turns := strings.Count(w.Know("log", "--kind", "turn", "-n", "0"), "\n")
	pack := func() float64 {
		w.Git("gc", "--quiet")
		w.Git("--git-dir", ".git/know/private.git", "-c", "repack.writeBitmaps=false", "gc", "--quiet")
		return megabytesIn(w, ".git/objects", ".git/know/private.git/objects")
	}
	whole := pack()
	w.Git("config", "know.retention", fmt.Sprint(int(time.Since(quarterAgo).Seconds()), " seconds")) // this year's 90 days
	w.Know("worker")
	packed := pack()
	met = packed < maxYearMB && taken >= yearSessions*yearSnapshots*99/100 && turns >= yearSessions*requestsPerSession
	fmt.Printf("\n%d snapshots and %d turns, with the code's own commits and the packs' indexes: %.1f MB (limit %d), or %.1f MB if nothing expires%s\n",
		taken, turns, packed, maxYearMB, whole, missed(met))
	return met
}
