//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"strings"

	"github.com/git-know/git-know/internal/scratch"
)

const (
	yearSessions  = 1000
	yearSnapshots = 5 // in each session
	maxYearBytes  = 20e6
)

func init() { suites["year"] = measureYear }

// measureYear plays a year of heavy use through the hooks, with nothing expiring, and weighs both stores.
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
	for n := range yearSessions {
		s := w.Session(fmt.Sprint("session-", n))
		for snapshot := range yearSnapshots {
			s.Prompt(a.words(10 + random.IntN(40)))
			file := random.IntN(sources)
			s.Edit("Edit", sourceFile(file), sourceText(file, s.ID))
			s.Hook(scratch.Event{Name: "PostToolUse", Tool: "Bash", Input: scratch.Object("command", "grep -rn "+a.words(8))})
			if snapshot == 0 {
				s.Agent("decide", a.words(10), "-r", a.words(10), "--file", sourceFile(file))
			}
			s.Hook(scratch.Event{Name: map[bool]string{false: "PreCompact", true: "SessionEnd"}[snapshot == yearSnapshots-1]})
		}
		w.Git("commit", "-q", "-a", "-m", a.words(6))
	}
	w.Settle()
	if n := strings.Count(w.Know("log", "--kind", "snapshot", "-n", "0"), "\n"); n != yearSessions*yearSnapshots {
		w.Check(fmt.Errorf("%d snapshots were taken", n))
	}
	weigh := func() (total int64) {
		for _, dir := range []string{".git/objects", ".git/know/private.git/objects"} {
			w.Check(filepath.Walk(w.Path(dir), func(_ string, info fs.FileInfo, err error) error {
				if err == nil && !info.IsDir() {
					total += info.Size()
				}
				return err
			}))
		}
		return total
	}
	left := weigh()
	w.Git("gc", "--quiet")
	w.Git("--git-dir", ".git/know/private.git", "gc", "--quiet")
	packed := weigh()
	fmt.Printf("\n%d snapshots, with the code's own commits: %.1f MB as the worker leaves them, %.1f MB after git gc%s\n",
		yearSessions*yearSnapshots, float64(left)/1e6, float64(packed)/1e6, missed(packed < maxYearBytes))
	return packed < maxYearBytes
}
