//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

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

// writeRealArticles makes 5 MB of them from the comments in Go's source, and returns how many. On made-up words gzip is slow.
func writeRealArticles(w *scratch.World, dir string) (count int) {
	const articles, size = 2000, 2500
	var body strings.Builder
	w.Check(filepath.WalkDir(filepath.Join(goRoot(w), "src"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || count == articles {
			return err
		}
		source, _ := os.ReadFile(path) // a directory may have such a name
		for line := range strings.Lines(string(source)) {
			if comment, ok := strings.CutPrefix(line, "//"); ok && (comment == "\n" || comment[0] == ' ') && utf8.ValidString(comment) {
				body.WriteString(strings.TrimLeft(comment, " "))
			}
			if body.Len() >= size && count < articles {
				w.Write(filepath.Join(dir, fmt.Sprintf("knowledge/concepts/topic-%d.md", count)),
					fmt.Sprintf("---\ntitle: Topic %d\n---\n\n%s\n## Related Concepts\n\n- [[concepts/topic-%d]]\n", count, &body, count/2))
				body.Reset()
				count++
			}
		}
		return nil
	}))
	return count
}

func measureArticles(program string) (met bool) {
	w, remove := newWorld(program)
	defer remove()
	w.Know("init")
	base := filepath.Join(w.Root, "base")
	articles := writeRealArticles(w, base)
	gzip, err := exec.LookPath("gzip")
	w.Check(err)
	w.Output(w.Command("sh", "-c", `cat "$0"/knowledge/concepts/*.md > "$0.md"`, base))
	packing := cpuTime(w, exec.Command(gzip, base+".md"))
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
