//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/dev/scratch"
)

// The means of 40 published sessions: 6 requests, and for each of them 5 answers and 10 calls.
const (
	requestsPerSession = 6
	callsPerRequest    = 10
	answersPerRequest  = 5
	answerWords        = 45
)

const (
	historySpan = 90 * 24 * time.Hour // know.retention's default
	journalSpan = 30 * 24 * time.Hour // for which the hooks' files of a session are kept
)

// prose returns sentences in which every other word is one of the commonest in English.
func (a author) prose(words int) string {
	glue := strings.Fields("the the to a and is in of it that for we with this not when should can now but")
	var text strings.Builder
	for n := 1; n <= words/2; n++ {
		fmt.Fprint(&text, glue[a.random.IntN(len(glue))], " ", a.words(1))
		if n%7 == 0 {
			text.WriteString(".")
		}
		text.WriteString(" ")
	}
	return strings.TrimSpace(text.String())
}

// request is mostly a line or two, and now and then a pasted plan.
func (a author) request() string {
	if a.random.IntN(requestsPerSession) == 0 {
		return a.prose(700)
	}
	return a.prose(6 + a.random.IntN(40))
}

// A call is one use of a tool.
type call struct {
	tool   string
	input  json.RawMessage
	output string
}

// call is a command, a read, an edit or a search, about as often each.
func (a author) call(w *scratch.World) call {
	file := sourceFile(a.random.IntN(files))
	switch a.random.IntN(10) {
	case 0:
		return call{"Bash", scratch.Object("command", "go test ./"+filepath.Dir(file)+" -run "+a.words(1)+" 2>&1 | tail -40"), "ok\n"}
	case 1, 2:
		return call{"Bash", scratch.Object("command", "grep -rn '"+a.words(10)+"' "+filepath.Dir(file)), a.words(30)}
	case 3, 4, 5:
		return call{"Read", scratch.Object("file_path", w.Path(file)), a.words(30)}
	case 6, 7:
		return call{"Edit", scratch.Object("file_path", w.Path(file), "old_string", a.words(20), "new_string", a.words(30)), "The file has been updated."}
	}
	return call{"Grep", scratch.Object("pattern", a.words(2)), a.words(30)}
}

// resultBytes is about 70 lines of code. Claude Code writes each result twice, and little of it is kept.
const resultBytes = 3000

// fillSessions gives the repository a history.
func fillSessions(w *scratch.World, count int) {
	ended := writeTranscripts(w, count, 0)
	w.Know("import", "--sessions")
	copyJournals(w, ended)
	w.Know("worker")
}

func transcriptsOf(w *scratch.World) string {
	return filepath.Join(w.Home, ".claude", "projects", "billing")
}

// writeTranscripts spreads sessions evenly over the last 90 days, and returns when each ended. Each result of a tool has bulk more bytes.
func writeTranscripts(w *scratch.World, count, bulk int) (ended map[string]time.Time) {
	w.Check(os.MkdirAll(transcriptsOf(w), 0o755))
	a := newAuthor(4)
	ended = map[string]time.Time{}
	for n := range count {
		id := fmt.Sprintf("%08x-0000-4000-8000-%012d", a.random.Uint32(), n)
		start := time.Now().Add(-time.Hour - historySpan/time.Duration(count)*time.Duration(count-n-1))
		stream(w, filepath.Join(transcriptsOf(w), id+".jsonl"), os.O_TRUNC, func(out *bufio.Writer) {
			t := transcript{World: w, out: out, session: id, branch: fmt.Sprint("work-", n/4), clock: start, bulk: bulk}
			t.writeSession(a)
			ended[id] = t.clock
		})
	}
	return ended
}

// copyJournals gives each session of the last month the files that the hooks leave of one.
func copyJournals(w *scratch.World, ended map[string]time.Time) {
	model := w.Session("model-of-a-journal")
	model.Start("startup")
	model.Prompt("Where is the ledger?")
	model.Hook(scratch.Event{Name: "SessionEnd"})
	w.Settle()
	paths, _ := filepath.Glob(w.Path(".git/know/sessions/" + model.ID + ".*")) // the pattern is valid
	for _, path := range paths {
		content, err := os.ReadFile(path)
		w.Check(err)
		for id, end := range ended {
			if time.Since(end) < journalSpan {
				copied := strings.ReplaceAll(path, model.ID, id)
				w.Check(os.WriteFile(copied, bytes.ReplaceAll(content, []byte(model.ID), []byte(id)), 0o600))
				w.Check(os.Chtimes(copied, end, end))
			}
		}
	}
}

// A transcript is being written, in Claude Code's shapes.
type transcript struct {
	*scratch.World
	out             *bufio.Writer
	session, branch string
	clock           time.Time
	lines           int
	bulk            int // bytes, in each result
}

type object = map[string]any

func (t *transcript) writeSession(a author) {
	for range 1 + a.random.IntN(2*requestsPerSession-1) {
		t.write("user", a.request())
		for n := range callsPerRequest {
			c, id := a.call(t.World), fmt.Sprint("toolu_", t.lines)
			t.write("assistant", []object{{"type": "tool_use", "id": id, "name": c.tool, "input": c.input}})
			output := t.outputOf(c)
			t.writeLine("user", []object{{"type": "tool_result", "tool_use_id": id, "content": output}}, object{"toolUseResult": object{"stdout": output}})
			if n%2 == 1 {
				t.write("assistant", []object{{"type": "text", "text": a.prose(10 + a.random.IntN(2*(answerWords-10)))}})
			}
		}
	}
}

// outputOf adds the bulk: lines of code, or of tests that pass.
func (t *transcript) outputOf(c call) string {
	line := "\tif err := store.Put(ctx, \"invoice\"); err != nil {\n"
	if bytes.Contains(c.input, []byte("go test")) {
		line = "ok  \texample.com/billing/pkg\t0.012s\n"
	}
	return strings.Repeat(line, t.bulk/len(line)) + c.output
}

func (t *transcript) write(role string, content any) { t.writeLine(role, content, object{}) }

func (t *transcript) writeLine(role string, content any, line object) {
	t.lines++
	t.clock = t.clock.Add(5 * time.Second)
	maps.Copy(line, object{
		"type": role, "sessionId": t.session, "cwd": t.Repo, "gitBranch": t.branch, "timestamp": t.clock.UTC(),
		"uuid": fmt.Sprint(t.session, "-", t.lines), "parentUuid": fmt.Sprint(t.session, "-", t.lines-1),
		"message": object{"role": role, "content": content},
	})
	t.Check(json.NewEncoder(t.out).Encode(line))
}
