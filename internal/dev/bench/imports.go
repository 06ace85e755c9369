//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
)

const (
	minTranscriptRate = 20 // MB in a CPU second
	maxOverGzip       = 10
)

func init() {
	suites["import"] = func(program string) (met bool) {
		fmt.Println()
		sessionsMet := measureTranscripts(program, "200 sessions", 200, func(w *scratch.World) { writeTranscripts(w, 200, resultBytes) })
		longMet := measureTranscripts(program, "one long session", 1, writeLongTranscript)
		return measureArticles(program) && sessionsMet && longMet
	}
}

// cpuTime runs a command, and counts its children too.
func cpuTime(w *scratch.World, cmd *exec.Cmd) time.Duration {
	w.Output(cmd)
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

func megabytesIn(w *scratch.World, dirs ...string) (total float64) {
	for _, dir := range dirs {
		w.Check(filepath.Walk(w.Path(dir), func(_ string, info fs.FileInfo, err error) error {
			if err == nil && !info.IsDir() {
				total += float64(info.Size()) / 1e6
			}
			return err
		}))
	}
	return total
}

// writeLongTranscript writes a session that has read files all day.
func writeLongTranscript(w *scratch.World) {
	s := w.Session("long")
	s.Transcript = filepath.Join(transcriptsOf(w), "long.jsonl")
	first, err := json.Marshal(object{"type": "user", "cwd": w.Repo, "message": object{"content": "Read it all."}, "timestamp": time.Now()})
	w.Check(err)
	w.Write(s.Transcript, string(first)+"\n")
	for round := range large.transcript / transcriptBytes {
		appendTranscript(s, round, transcriptBytes)
	}
}

func measureTranscripts(program, name string, sessions int, write func(*scratch.World)) (met bool) {
	w, remove := newWorld(program)
	defer remove()
	w.Know("init")
	write(w)
	size := megabytesIn(w, transcriptsOf(w))
	rate := size / cpuTime(w, w.Command("git-know", "import", "--sessions")).Seconds()
	if listed := w.Know("sessions", "--json", "-n", "0"); strings.Count(listed, `"id":`) != sessions {
		w.Check(fmt.Errorf("not all %d sessions were imported:\n%s", sessions, listed))
	}
	met = rate >= minTranscriptRate
	fmt.Printf("%s, %.0f MB: %.1f MB a CPU second (at least %d)%s\n", name, size, rate, minTranscriptRate, missed(met))
	return met
}

func measureArticles(program string) (met bool) {
	const articles = 1800
	w, remove := newWorld(program)
	defer remove()
	w.Know("init")
	base := filepath.Join(w.Root, "base")
	writeBase(w, base, articles)
	gzip, err := exec.LookPath("gzip")
	w.Check(err)
	packing := cpuTime(w, w.Command("sh", "-c", `cat "$0"/knowledge/concepts/*.md | "$1" > "$0.gz"`, base, gzip))
	importing := cpuTime(w, w.Command("git-know", "import", base))
	if stored := strings.Count(w.Know("log", "--kind", "article", "-n", "0"), "\n"); stored != articles {
		w.Check(fmt.Errorf("%d of %d articles were imported", stored, articles))
	}
	ratio := float64(importing) / float64(packing)
	met = ratio <= maxOverGzip
	fmt.Printf("%d articles, %.1f MB: %.2f CPU s, %.1f times gzip's (limit %d)%s\n",
		articles, megabytesIn(w, base), importing.Seconds(), ratio, maxOverGzip, missed(met))
	return met
}
